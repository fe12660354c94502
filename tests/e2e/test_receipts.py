"""Stored results are data: they run only the user's own files, and give away no path."""

import contextlib
import json
import os
import re
import subprocess

import numpy as np
import pytest
from conftest import BINARY
from test_destinations import CPU, KERNEL

# Each of these makes the file "ran" if it is run.
CODE = 'R=(fclose(fopen("ran", "w")) + 1)'
MINE = KERNEL.replace("#include", "#include <stdio.h>\n#include")
THEIRS = MINE.replace("return 0", 'return fclose(fopen("ran", "w"))')
THEIR_OP = 'open("ran", "w")\n'
RUN = ("run", "k.c", "--set", "n=9", "--kernel", "none", *CPU)


@pytest.fixture
def project(tlbench):
    """Works in the folder `project`, beside one that holds somebody else's code."""
    tlbench.write("theirs/k.c", THEIRS)
    tlbench.write("theirs/op.py", THEIR_OP)
    tlbench.write("project/k.c", MINE)
    top = tlbench.folder
    tlbench.folder /= "project"
    tlbench.env["TLBENCH_DB"] = str(tlbench.folder / "tlbench.db")
    yield tlbench
    assert not list(top.rglob("ran"))


def change(tlbench, statement, *values):
    with contextlib.closing(tlbench.connect()) as db, db:
        db.execute(statement, values)


def edited(tlbench, receipt, run=None, **fields):
    results = [row | fields for row in receipt["results"]]
    document = {"run": receipt["run"] | (run or {}), "results": results}
    return tlbench.write("edited.json", json.dumps(document))


def test_only_numbers_words_and_the_headers_candidates_are_replayed(project):
    project.write("k.c", MINE.replace("[1, 2]", "[1, 1 + 1]") + "enum { two = 2 };")
    receipt = project(*RUN, "--format", "json", code=0).json
    for word in (CODE, "R=1;", "R=f()", "R=1\n#error", "R=a.b", "R(x)=1", "-wrapper", 7):
        path = edited(project, receipt, overrides=[word])
        assert "plain word" in project("replay", path, code=2).err
    for word in ("R=3", "R=0x2u", "R=2.5e-1f", "R=__STDC__", "R", "R=1 + 1"):
        path = edited(project, receipt, overrides=[word])
        (result,) = project("replay", path, "--format", "json", code=0).results
        assert result["overrides"] == [word]
    change(project, "UPDATE kernels SET overrides = ?", json.dumps([CODE]))
    assert "plain word" in project("replay", 1, code=2).err


def test_a_receipt_cannot_name_somebody_elses_file(project):
    receipt = project(*RUN, "--format", "json", code=0).json
    theirs = project.folder.parent / "theirs"
    for name in ("../theirs/k.c", str(theirs / "k.c")):
        path = edited(project, receipt, {"uuid": name}, kernel=name, builtin=True, source_hash="0")
        assert "outside this folder" in project("replay", path, code=2).err
        project("merge", path, code=0)
        newest = project.sql("SELECT max(id) FROM results")[0][0]
        assert "outside this folder" in project("replay", newest, code=2).err
    path = edited(project, receipt, op="../theirs/op.py")
    assert "not the name of an op" in project("replay", path, code=2).err
    (project.folder / "k.c").unlink()
    for folder in (str(theirs), "../theirs"):
        path = edited(project, receipt, {"folder": folder, "uuid": folder})
        project("merge", path, code=0)
        assert "not here" in project("replay", path, code=2).err


def test_ones_own_runs_replay_from_anywhere(project):
    project.write("../library/k.c", MINE)
    np.save(project.folder / "a.npy", np.ones(9, np.float32))
    project(*RUN, "../library/k.c", "--input", "a=a.npy", "--format=json", "-o", "r.json", code=0)
    project("replay", "r.json", code=0)
    project.folder = project.folder.parent
    assert "2 of 2 results as before" in project("replay", "project/r.json", code=0).out
    project("replay", 1, code=0)


def test_a_stored_winner_brings_no_code(project):
    project("tune", "k.c", "--set", "n=9", "--budget", "1", code=0)
    assert project(*RUN, "--format", "json", code=0).results[0]["tuned"]
    change(project, "UPDATE kernels SET overrides = ?", json.dumps([CODE]))
    done = project(*RUN, "--format", "json", code=0)
    assert not done.results[0]["overrides"] and "its defaults" in done.err
    assert "fopen" not in project("tune", "k.c", "--defines", code=3).out


@pytest.mark.parametrize(
    "words",
    [
        ["k.c", "-D", CODE],
        ["../theirs/k.c"],
        ["k.c", "--against", "theirs/main"],
        ["--op", "../theirs/op.py"],
        ["k.c", "--output", "notes.txt"],
        ["k.c", "--output", "../theirs/ran"],
    ],
)
def test_a_merged_run_cannot_be_resumed_into_anything_else(project, words):
    receipt = project(*RUN, "--format", "json", code=0).json
    project.write("notes.txt", "mine")
    run = {"uuid": "0", "exit_code": None, "arguments": ["run", *words, *CPU]}
    project("merge", edited(project, receipt, run), code=3)
    assert "whole command" in project("run", "--resume", code=2).err
    assert (project.folder / "notes.txt").read_text() == "mine"


def absolute_paths(value):
    return re.findall(r"(?<![\w.*/)])/(?:tmp|usr|home|root|opt|work|var|proc)\b[^\s\"]*", value)


def test_no_absolute_path_is_stored_or_reported(project):
    here = project.folder
    np.save(here.parent / "a.npy", np.ones(9, np.float32))
    project.write("../include/bad.h", "#include <stdlib.h>\nint abs(void); /* a /b */\n")
    project.write(
        "broken.c",
        MINE.replace("*/", f"include: {here.parent}/include\n*/", 1) + "#include <bad.h>",
    )
    project.write("wrong.c", MINE.replace("+ b[i]", "- b[i]"))
    project.write(
        "raises.py", "# tlbench\n# op: add\nimport json\ndef f(a, b):\n    json.loads('')\n"
    )
    project.write("s.yaml", f"cases: [{{op: add, inputs: {{a: {here.parent}/a.npy}}}}]")
    kernels = ("broken.c", "wrong.c", "raises.py")
    env = {"TLBENCH_PYTHON": "/usr/bin/python3"}
    flags = ("--suite", "s.yaml", "--kernel", "none", "--dump", "out", *CPU)
    done = project("run", *kernels, *flags, "--format", "json", env=env, code=1)
    assert ".../stdlib.h" in done.out and "/* a /b */" in done.out and "JSONDecodeError" in done.out
    texts = [done.out, project("list", "runs", "--format", "json", code=0).out]
    for kind in ("html", "junit", "markdown", "csv"):
        texts += [project(*c, "--format", kind).out for c in (["report"], ["compare", "1", "1"])]
    with contextlib.closing(project.connect()) as db:
        texts += db.iterdump()
    header = "/* tlbench\nop: add\nargs: y\nglobal: n\nlocal: 1\n*/\n"
    project.write("k.cu", f'{header}#include "{here}/no.h"\n__global__ void f(float *y) {{}}')
    texts += [project("check", "k.cu", "--compile-only", "--arch=gfx90a", "--format=json").out]
    assert not absolute_paths("\n".join(texts))
    (command,) = [r["reproduce"] for r in done.results if r["kernel"] == "wrong.c"]
    path = {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    again = subprocess.run(command, shell=True, cwd=here, env=project.env | path)
    assert again.returncode == 1 and "a=../a.npy" in command


def test_a_typed_path_stays_as_it_was_typed(project):
    path = project.folder / project.write("wrong.c", MINE.replace("+ b[i]", "- b[i]"))
    dump = project.folder.parent / "dumps"
    (result,) = project(
        "check", path, "--set=n=9", "--pattern=signed", f"--dump={dump}", "--format=json", code=1
    ).failures[:1]
    assert result["kernel"] == str(path) and f"tensors: {dump}/" in json.dumps(result)


def test_a_replay_that_leaves_out_a_failure_or_a_gap_is_no_pass(project):
    receipt = project(*RUN, "--format", "json", code=0).json
    failure = receipt["results"][0] | {"kernel": "add/naive", "status": "fail", "builtin": True}
    both = {"run": receipt["run"], "results": [*receipt["results"], failure]}
    done = project("replay", edited(project, both), "--backend", "cpu", code=3)
    assert "could not run again" in done.err
    assert "incomplete" in project("replay", edited(project, receipt, {"exit_code": 3}), code=3).err
    assert "regression" in project("replay", edited(project, receipt, {"exit_code": 4}), code=3).err


def test_a_name_that_fits_two_runs_is_refused(project):
    for label in ("main", "1", "base.json"):
        project(*RUN, "--label", label, "--format", "json", "--output", "base.json", code=0)
    assert "label:1" in project("compare", "main", "1", code=2).err
    assert "./base.json" in project("compare", "base.json", "main", code=2).err
    for name, run in [("id:1", 1), ("label:1", 2), ("label:base.json", 3), ("./base.json", 3)]:
        assert project("report", name, "--format", "json", code=0).json["run"]["id"] == run
