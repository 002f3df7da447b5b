import os
import signal

from harness import wait_for
from harness.cluster import FAST, has_input
from harness.stock import put


class Pool:
    """A table of 1,000 ones, with workers of its own."""

    def __init__(self, hbase, table, folder, settings):
        self.hbase = hbase
        self.folder = folder
        self.sql = f"SELECT sum(v) FROM {table}"
        values = {"work.dir": folder, "shared.dir": folder, "worker.timeout.ms": 600_000} | settings
        values = {f"harrow.{name}": str(value) for name, value in values.items()}
        hbase.create(table, {"d": {"BLOCKSIZE": "1024"}}, values=values)
        hbase.stock.write(table, changes=[put(f"{n:04}", "d:v", 1) for n in range(1000)])
        hbase.stock.flush(table)

    def check(self):
        outcome = self.hbase.harrow.query(self.sql)
        assert (outcome.rows, outcome.paths) == ([(1000,)], {FAST})

    def worker(self):
        self.check()
        [worker] = self.hbase.workers(self.folder)
        return worker

    def stick(self, start):
        """Returns once the shim has handed what `start` asks to a worker that is stopped."""
        worker = self.worker()
        os.kill(worker, signal.SIGSTOP)
        started = start()
        wait_for(lambda: has_input(worker))
        return started, worker

    def start_stuck_query(self, *options):
        return self.stick(lambda: self.hbase.harrow.start_query(self.sql, *options))
