"""Runs the `harrow` command on a pseudo-terminal."""

import fcntl
import os
import select
import struct
import subprocess
import termios
from contextlib import suppress

from harness import HARROW, wait_for


class Terminal:
    """It has the standard error, and the input and output unless those are given."""

    def __init__(self, harrow, *arguments, home, **streams):
        self.master, slave = os.openpty()
        fcntl.ioctl(slave, termios.TIOCSWINSZ, struct.pack("4H", 24, 100, 0, 0))
        command = [HARROW, *harrow.options, *arguments]
        self.process = subprocess.Popen(
            [str(word) for word in command],
            **dict.fromkeys(("stdin", "stdout", "stderr"), slave) | streams,
            env=harrow.env | {"HOME": str(home), "TERM": "xterm"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(2, termios.TIOCSCTTY, 0),
        )
        os.close(slave)
        self.unread = b""

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.communicate()
        os.close(self.master)

    def shows(self, text):
        with suppress(OSError):  # The process has ended.
            while select.select([self.master], [], [], 0)[0]:
                self.unread += os.read(self.master, 1 << 16)
        return text.encode() in self.unread

    def until(self, text):
        """All that is new, up to the end of that text."""
        try:
            wait_for(lambda: self.shows(text))
        except AssertionError:
            raise AssertionError(f"no {text!r} in {self.unread[-500:]}") from None
        before, found, self.unread = self.unread.partition(text.encode())
        return (before + found).decode().replace("\r\n", "\n")

    def type(self, keys):
        """Waits for the editor first, or the terminal itself would take some of the keys."""
        wait_for(lambda: not termios.tcgetattr(self.master)[3] & termios.ICANON)
        os.write(self.master, keys.encode())

    def enter(self, keys):
        """What is shown between the end of the line and the next prompt."""
        self.type(keys + "\r")
        self.until("\n")
        return self.until("harrow> ").removesuffix("harrow> ")
