"""Watchers of long work. One is called every tenth of a second, and with nothing at the end."""

import sys
import threading
import time

_DELAY_SECONDS = 1.0
_state = threading.local()


def ignore(stage: str = "", rows: int = 0, share: float | None = None) -> None:
    pass


def draw(stage: str = "", rows: int = 0, share: float | None = None) -> None:
    """Keeps one line up to date, on the standard error."""
    width: int = getattr(_state, "width", 0)
    if not stage:
        _state.__dict__.clear()
        line = ""
    elif time.monotonic() < _state.__dict__.setdefault("began", time.monotonic()) + _DELAY_SECONDS:
        return
    else:
        line = f"{stage} {rows:,} rows" + ("" if share is None else f", {min(share, 1):.0%}")
        _state.width = len(line)
    if line or width:
        print(f"\r{line:{width}}", end="" if line else "\r", file=sys.stderr, flush=True)


def is_seen() -> bool:
    """Whether the standard error is a terminal or a notebook."""
    return "ipykernel" in sys.modules or (sys.stderr is not None and sys.stderr.isatty())
