"""The embedded store, while the commands that write to it are killed. SEED chooses the moments."""

import os
import random
import signal
import time
from collections import Counter

import pytest

from harness.command import finish

ROWS = 20_000


@pytest.mark.parametrize(
    "kills", [20, pytest.param(200, marks=[pytest.mark.long, pytest.mark.chaos])]
)
def test_a_kill_loses_no_acknowledged_write_and_leaves_no_part(store, tmp_path, kills):
    rng = random.Random(int(os.environ.get("SEED", 1)))
    file = tmp_path / "rows.csv"
    store("create", "t", "d")
    held = {}  # The number of rows that each write has in the table.
    lasts = {}  # How long each command took when it last ran to its end.
    killed = Counter()
    for write in range(1, 10**6):
        kind = rng.choice(["append", "replace", "put", "put", "flush", "compact"])
        if kind in ("append", "replace"):
            file.write_text("write\n" + f"{write}\n" * ROWS)
            command = ["load", "t", file, f"--{kind}"]
            after = (held if kind == "append" else {}) | {str(write): ROWS}
        elif kind == "put":
            command, after = ["put", "t", write, "d:write", write], held | {str(write): 1}
        else:
            command, after = [kind, "t"], held
        start = time.monotonic()
        process = store.start(*command)
        if kind in lasts and rng.random() < 0.7:
            time.sleep(rng.uniform(0, lasts[kind]))
            process.kill()
        outcome = finish(process)
        lasted = time.monotonic() - start
        found = dict(store.sql("SELECT CAST(write AS text), count(*) FROM t GROUP BY 1"))
        if outcome.status == -signal.SIGKILL:
            killed[kind] += 1
            assert found in (held, after)
        else:
            lasts[kind] = lasted
            assert (outcome.status, found) == (0, after), outcome.err
        held = found
        if killed.total() >= kills and len(killed) == 5:
            break
    store("compact", "t")
    assert len(list((tmp_path / "store/hfiles").iterdir())) == 1
    print(f"\n{write} commands, and kills: {dict(killed)}")
