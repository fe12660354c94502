"""Folders depend on each other only as the table in docs/architecture.md says."""

import re

from conftest import ROOT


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
    for top in ("base", "source", "backends", "harness", "reference"):
        for source in (ROOT / top).rglob("*.[ch]"):
            own = folder_of(str(source.relative_to(ROOT))).split("/")[-1]
            allowed = reach(own) | {"include"} | ({"base"} if own != "reference" else set())
            for target in re.findall(r'(?m)^#include "(\w+/.*)"', source.read_text()):
                if folder_of(target).split("/")[-1] not in allowed:
                    wrong.append(f"{source.relative_to(ROOT)} includes {target}")
    assert not wrong, "\n".join(wrong)
