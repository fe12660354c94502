"""Folders depend on each other only as docs/architecture.md says, and files only one way."""

import graphlib
import re
import subprocess
from pathlib import Path

from conftest import BINARY, ROOT

TOPS = ("base", "backends", "harness", "reference", "source")


def folder_of(path):
    return "/".join(path.split("/")[: 2 if path.startswith("harness/") else 1])


def test_no_include_runs_against_the_table():
    rows = re.findall(
        r"(?m)^\| `([\w/]+)` \|.*\|(.*)\|$", (ROOT / "docs/architecture.md").read_text()
    )
    uses = {name.split("/")[-1]: set(re.findall(r"\w+", used)) for name, used in rows}

    def reach(name, above=()):
        assert name not in above, "the table has a cycle"
        return {name}.union(*(reach(other, (*above, name)) for other in uses[name]))

    wrong = []
    for top in TOPS:
        for source in (ROOT / top).rglob("*.[ch]"):
            own = folder_of(str(source.relative_to(ROOT))).split("/")[-1]
            allowed = reach(own) | {"include"} | ({"base"} if own != "reference" else set())
            for target in re.findall(r'(?m)^#include "(\w+/.*)"', source.read_text()):
                if folder_of(target).split("/")[-1] not in allowed:
                    wrong.append(f"{source.relative_to(ROOT)} includes {target}")
    assert not wrong, "\n".join(wrong)


def function_uses():
    """For each source file, the files whose functions it uses, as the built objects tell."""
    objects = {
        str(BINARY.parent / source.relative_to(ROOT).with_suffix(".o")): source.relative_to(ROOT)
        for top in TOPS
        for source in (ROOT / top).rglob("*.c")
    }
    built = [path for path in objects if Path(path).exists()]
    listing = subprocess.run(["nm", "-gAP", *built], capture_output=True, text=True, check=True)
    symbols = [line.replace(":", " ").split()[:3] for line in listing.stdout.splitlines()]
    homes = {name: str(objects[path]) for path, name, kind in symbols if kind == "T"}
    uses = {str(objects[path]): set() for path in built}
    for path, name, kind in symbols:
        if kind == "U" and name in homes:
            uses[str(objects[path])].add(homes[name])
    return uses


def test_no_files_call_each_other():
    uses = function_uses()
    assert sum(map(len, uses.values())) > 500, "the objects were not found"
    graphlib.TopologicalSorter(uses).prepare()  # its error lists a ring
