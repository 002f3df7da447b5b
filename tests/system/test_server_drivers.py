"""`harrow serve`, from Java and from Go. The programs in tests/drivers have the checks."""

import shutil
import subprocess

import pytest

from harness import BUILD, ROOT, typed_rows
from harness.server import serving

pytestmark = [pytest.mark.long, pytest.mark.clients]
DRIVERS = ROOT / "tests/drivers"


@pytest.fixture(scope="module")
def server(host):
    typed_rows.load(host, "driven")
    lines = "".join(f"{n},2024-01-{n % 28 + 1:02} 10:00:00\n" for n in range(100_000))
    host.load("driven_many", "-", "--key=n", input="n,seen\n" + lines)
    host.create("driven_bare", "d")
    host.harrow("put", "driven_bare", "a", "d:v", "1")
    host.harrow("put", "driven_bare", "b", "d:v", "1.5")
    with serving(host.harrow) as server:
        yield server


def test_jdbc(server, tmp_path):
    [jar] = BUILD.glob("jdbc/*.jar")
    subprocess.run(
        ["javac", "-Xlint:all", "-Werror", "-d", tmp_path, DRIVERS / "Jdbc.java"], check=True
    )
    url = f"jdbc:postgresql://127.0.0.1:{server.parts.port}/harrow"
    java = ["java", "-Duser.timezone=Asia/Kolkata", "-cp", f"{jar}:{tmp_path}"]
    assert subprocess.check_output([*java, "Jdbc", url, server.parts.password]) == b"all held\n"


def test_pgx(server):
    if not shutil.which("go"):
        pytest.skip("Go is not installed; pgx needs a later release than Debian 12 has")
    assert subprocess.check_output(["go", "run", ".", server.url], cwd=DRIVERS) == b"all held\n"
