"""Runs `harrow serve`, and talks to it."""

import socket
import struct
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg

from harness.command import finish


class Server:
    def __init__(self, process):
        self.process = process
        self.url = process.stdout.readline().strip()
        assert self.url, process.stderr.read()
        self.said = process.stderr.readline()
        self.parts = urlsplit(self.url)

    def connect(self, **options):
        return psycopg.connect(self.url, **{"autocommit": True} | options)

    def psql(self, *commands):
        words = ["psql", "-XAt", self.url, *(f"--command={it}" for it in commands)]
        done = subprocess.run(words, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def dial(self):
        return socket.create_connection((self.parts.hostname, self.parts.port), timeout=60)


@contextmanager
def serving(harrow, *options):
    process = harrow.start("serve", "--listen=127.0.0.1:0", *options)
    try:
        yield Server(process)
    finally:
        process.terminate()
        outcome = finish(process, patience=60)
    assert outcome.status == 0, outcome.err


class Wire:
    """A connection that libpq has logged in, and on which a test sends its own messages."""

    def __init__(self, server):
        self.connection = server.connect()
        self.socket = socket.fromfd(self.connection.fileno(), socket.AF_INET, socket.SOCK_STREAM)
        self.socket.settimeout(60)
        self.input = self.socket.makefile("rb")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.input.close()
        self.socket.close()
        self.connection.close()

    def send(self, kind, body=b""):
        self.socket.sendall(kind + struct.pack(">I", len(body) + 4) + body)

    def replies(self):
        """All up to ReadyForQuery, or to the end."""
        replies = []
        while head := self.input.read(5):
            replies.append((head[:1].decode(), self.input.read(int.from_bytes(head[1:]) - 4)))
            if head.startswith(b"Z"):
                break
        return replies
