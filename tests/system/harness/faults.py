"""The test's side of ReplyObserver and its subclasses, in tests/java/server."""

from harness import wait_for


class Faults:
    def __init__(self, folder):
        self.folder = folder
        self._armed = set()
        folder.mkdir()

    def create(self, cluster, table, values=None, observer="FaultObserver", **layout):
        values = {"faults.dir": str(self.folder), **(values or {})}
        cluster.create(table, values=values, observers=[observer], **layout)

    def arm(self, name):
        self._armed.add(name)
        (self.folder / name).touch()

    def disarm(self):
        for name in self._armed:
            (self.folder / name).unlink(missing_ok=True)

    def wait_until_used(self, name):
        wait_for(lambda: not (self.folder / name).exists())

    def release(self):
        (self.folder / "held").unlink()
