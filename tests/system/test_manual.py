"""Runs the `sh` and `python` blocks of the manual. A `text` block just below one is its output."""

import os
import re
import subprocess
import sys

import pytest

from harness import BUILD, HARROW, ROOT
from harness.command import Harrow

PAGES = {page.name: page.read_text() for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
# What the pages take for granted.
TABLES = {
    "events": "id,city,amount\n1,York,5\n",
    "users": "id,country\n17,NZ\n",
    "orders": "id,product,paid\n1,p,200\n",
    "products": "id,name\np,Pen\n",
}
# This test runs inside `make`.
STAND_INS = f"""
make() {{ command make -C '{ROOT}' --dry-run "$@" >/dev/null; }}
"""
END = "--- end of block ---"


def prepare(name, folder):
    for part in ("build", "examples"):
        (folder / part).symlink_to(ROOT / part)
    if name in ("README.md", "getting-started.md"):
        return
    store = Harrow("--store", folder / "harrow-data")
    store("load", "file", ROOT / "examples/data/chunks.csv", "--key=name", "--family=info")
    store("create", "users", "info", "orders")
    store("put", "users", 17, "orders:1", "")
    for table, text in TABLES.items():
        family = "info" if table == "users" else "d"
        store("load", table, "-", "--key=id", "--append", f"--family={family}", input=text)
    (folder / "cities.csv").write_text("city,country\nYork,UK\n")
    if name == "walks.md":
        (folder / "bought.json").write_text(PAGES[name].split("```json")[1].split("```")[0])


@pytest.mark.parametrize("name", sorted(name for name in PAGES if "```sh" in PAGES[name]))
def test_the_commands_of_a_page(hbase, tmp_path, name):
    prepare(name, tmp_path)
    if name == "operations.md":
        hbase.harrow("create", "file", "info")
    page = re.sub(r"(localhost|master):16000", hbase.harrow.options[1], PAGES[name])
    page = re.sub(r"hdfs:///harrow/harrow-shim-[\d.]+jar", f"file://{BUILD}/harrow-shim.jar", page)
    if name == "plugins.md":
        (tmp_path / "longest.cc").write_text(page.split("```cpp")[1].split("```")[0])
    blocks = re.findall(r"```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?", page, re.DOTALL)
    script = STAND_INS + "".join(f"{commands}echo '{END}'\n" for commands, _ in blocks)
    env = Harrow().env | {"PATH": f"{HARROW.parent}:{os.environ['PATH']}"}
    if "HARROW_BIN" in os.environ:  # A sanitized command has no CMake package beside it.
        env["CMAKE_PREFIX_PATH"] = str(BUILD)
    try:
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=tmp_path,
            env=env,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
    finally:
        hbase.harrow.attempt("drop", "file", "--yes")
    assert done.returncode == 0, done.stderr
    for (commands, expected), printed in zip(blocks, done.stdout.split(END + "\n"), strict=False):
        assert expected in ("", printed), commands


@pytest.mark.parametrize("name", sorted(name for name in PAGES if "```python" in PAGES[name]))
def test_the_python_of_a_page(tmp_path, name):
    prepare("python.md", tmp_path)
    blocks = re.findall(
        r"```python\n(.*?)```\n(?:\n```text\n([^$].*?)```)?", PAGES[name], re.DOTALL
    )
    script = "".join(f"{code}print('{END}')\n" for code, _ in blocks)
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed == "".join(f"{expected}{END}\n" for _, expected in blocks)


@pytest.mark.parametrize("name", sorted(PAGES))
def test_the_links_of_a_page(name):
    folder = ROOT if (ROOT / name).exists() else ROOT / "docs"
    for path, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", PAGES[name]):
        target = folder / (path or name)
        assert target.exists(), path
        if anchor:
            titles = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in titles]
