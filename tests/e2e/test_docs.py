"""The manual: its commands run, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BINARY, ROOT, TORCH

README = ROOT / "README.md"
TUTORIAL = ROOT / "docs/tutorial.md"
PAGES = [README, *sorted(ROOT.glob("docs/*.md"))]


def name_of(page):
    return page.name


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", page.read_text())


def type_commands(tlbench, commands):
    """Runs them in what a checkout is after `make`, and expects them to have used its program."""
    tlbench.need("opencl")
    for name in ("examples", "results", "scripts"):
        (tlbench.folder / name).symlink_to(ROOT / name)
    (tlbench.folder / "build").mkdir()
    (tlbench.folder / "build/tlbench").symlink_to(BINARY)
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    done = subprocess.run(
        ["bash", "-exc", commands + 'test "$(command -v tlbench)" = "$PWD/build/tlbench"'],
        cwd=tlbench.folder,
        env=tlbench.env | TORCH | {"PATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
    return done.stdout


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "sh") and p not in (README, TUTORIAL)], ids=name_of
)
def test_commands(tlbench, page):
    type_commands(tlbench, 'PATH="$PWD/build:$PATH"\n' + "".join(blocks(page, "sh")))


def test_the_readme_works_without_tlbench_on_the_path(tlbench):
    type_commands(tlbench, "".join(blocks(README, "sh")))


def test_the_tutorial_finds_and_mends_its_bug(tlbench):
    source = (ROOT / "examples/tutorial/softmax.cl").read_text()
    assert blocks(TUTORIAL, "c") == [re.sub(r"(?m)^//.*\n", "", source)]
    printed = type_commands(tlbench, "".join(blocks(TUTORIAL, "sh")))
    shown = "".join(blocks(TUTORIAL, "text"))
    # The lines that the tutorial reasons from; devices, counts and times vary.
    story = [
        "FAIL  softmax.cl on opencl:0",
        "only when the pattern is shifted, large, huge",
        "smallest: softmax f32 rows=6,cols=1, pattern large",
        "y: 1 of 6 elements NaN, in row 3",
        "exit code 1",
        "[-114.07654]",
        "PASS  softmax.cl on opencl:0",
        "softmax f32 rows=512,cols=1024",
    ]
    for text in (printed, shown):
        assert re.search("(?s)" + ".*".join(map(re.escape, story)), text), text


def test_queries(tlbench):
    tlbench("run", "--op", "matmul", "--backend", "cpu", code=0)
    (queries,) = blocks(ROOT / "docs/database.md", "sql")
    assert any([tlbench.sql(query) for query in queries.split(";")[:-1]])


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text())


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Pairs of a file and an anchor, which may be empty."""
    found = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    return [(page.parent / path if path else page, anchor) for path, anchor in found]


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links(page):
    for target, anchor in links(page):
        assert target.exists() and (not anchor or anchor in anchors(target)), (target, anchor)


def test_the_readme_links_to_every_page():
    assert set(PAGES) - {target for target, _ in links(README)} == {README}
