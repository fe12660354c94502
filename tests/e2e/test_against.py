"""`run --against`. A kernel's time is how long it spins, so large that no load hides a change."""

import json
import os
import signal
import subprocess
import time

import pytest
from conftest import BINARY, ROOT, TORCH

HEADER = "op: add\nargs: a, b, y, n\n"
SOURCE = """#include <tlbench.h>
#include "work.h"
int add(const tlbench_call *call) {
    const float *a = call->args[0].pointer, *b = call->args[1].pointer;
    float *y = call->args[2].pointer;
    for (volatile long i = 0; i < WORK; i++) {}
    for (long i = 0; i < call->args[3].integer; i++) y[i] = a[i] + b[i];
    return 0;
}
"""
KERNEL = f"/* tlbench\n{HEADER}*/\n{SOURCE}"
LIGHT, HEAVY = "#define WORK 10000\n", "#define WORK 1500000\n"
FLAGS = ("--backend", "cpu", "--threshold", "100%")


def git(folder, *words):
    who = ["-c", "user.name=t", "-c", "user.email=t@example.invalid"]
    command = ["git", *who, "-c", "protocol.file.allow=always", *words]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)


def commit(tlbench, files, folder="."):
    for name, text in files.items():
        tlbench.write(f"{folder}/{name}", text)
    git(tlbench.folder / folder, "init", "-q", "-b", "main")
    git(tlbench.folder / folder, "add", *files)
    git(tlbench.folder / folder, "commit", "-qm", "Add kernels")


def against(tlbench, *words, code, revision="main", **options):
    cases = () if "--suite" in words else ("--set", "n=100")
    flags = (*FLAGS, *cases, "--format", "json", "--against", revision)
    return tlbench("run", *words, *flags, code=code, **options)


def notes(outcome, kind):
    return [note for note in outcome.json["run"]["notes"] if note["kind"] == kind]


def said(outcome):
    return " ".join(note["text"] for note in outcome.json["run"]["notes"])


def snapshot(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in files}


def test_a_slower_include_is_a_regression(tlbench):
    commit(tlbench, {"src/k.c": KERNEL, "src/work.h": LIGHT, "other": ""}, "repo")
    tlbench.write("repo/src/work.h", HEAVY)
    os.utime(tlbench.folder / "repo/other", (1, 1))  # which tempts git to refresh its index
    (scratch := tlbench.folder / "scratch").mkdir()
    before = snapshot(tlbench.folder / "repo")
    tlbench.folder /= "repo/src"
    done = against(tlbench, "k.c", code=4, env={"TMPDIR": str(scratch)})
    assert [row["kernel"] for row in done.results] == ["k.c", "k.c@main"]
    assert [note["kernel"] for note in notes(done, "slower")] == ["k.c"]
    assert snapshot(tlbench.folder.parent) == before and not os.listdir(scratch)
    assert done.json["run"]["git_commit"][40:] == "-dirty"
    assert "SLOWER" in tlbench("report", code=0).out
    assert 'errors="0"' not in tlbench("report", "--format", "junit").out.splitlines()[1]


def test_a_speed_up_passes_and_its_receipt_replays(tlbench):
    commit(tlbench, {"k.c": KERNEL, "work.h": HEAVY})
    tlbench.write("work.h", LIGHT)
    done = against(tlbench, "k.c", code=0)
    assert "faster than at main" in said(done) and "could have been missed" in said(done)
    assert all(len(row["rounds"]) >= 3 for row in done.results)
    receipt = tlbench.write("run.json", done.out)
    again = tlbench("replay", receipt, "--no-time", "--format", "json", code=0)
    assert [row["kernel"] for row in again.results] == ["k.c"]
    assert len(tlbench("compare", receipt, receipt, "--format", "json", code=0).results) == 1


def test_a_header_beside_the_file_is_that_of_the_revision(tlbench):
    header = HEADER + "define: {WORK: %d}\n"
    commit(tlbench, {"k.c": SOURCE, "work.h": "", "k.yaml": header % 10000})
    tlbench.write("k.yaml", header % 1500000)
    against(tlbench, "k.c", code=4)


def test_a_module_beside_the_file_is_that_of_the_revision(tlbench):
    kernel = (
        "# tlbench\n# op: add\nimport work\ndef add(a, b):\n    work.spin()\n    return a + b\n"
    )
    module = "def spin():\n    sum(range(%d))\n"
    commit(tlbench, {"k.py": kernel, "work.py": module % 1})
    tlbench.write("work.py", module % 1000000)
    done = against(tlbench, "k.py", code=4, env=TORCH)
    assert not notes(done, "undecided") and "same code" not in said(done)


def test_a_submodule_is_that_of_the_revision(tlbench):
    commit(tlbench, {"work.h": LIGHT}, "library")
    commit(tlbench, {"k.c": KERNEL.replace("work.h", "library/work.h")}, "repo")
    git(tlbench.folder / "repo", "submodule", "add", "../library")
    git(tlbench.folder / "repo", "commit", "-qm", "Add a library")
    tlbench.write("repo/library/work.h", HEAVY)
    against(tlbench, "repo/k.c", code=4)


def test_both_versions_are_judged_by_todays_op(tlbench):
    op = """#include <tlbench/op.h>
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *y) {
    double *b = op_alloc(end - first);
    op_read(c, 0, first, end - first, y->value);
    op_read(c, 1, first, end - first, b);
    for (int64_t i = 0; i < end - first; i++) y->value[i] += b[i];
}
OP_DEFINE(plus) = {.params = {{"n", OP_SIZE}}, .inputs = {{"a", "n"}, {"b", "n"}},
                   .outputs = {{"y", "n"}}, .rows = "n", .compute = compute};
"""
    kernel = KERNEL.replace("op: add", "op: plus.c")
    commit(tlbench, {"k.c": kernel, "plus.c": op, "work.h": LIGHT})
    tlbench.write("work.h", HEAVY)
    against(tlbench, "k.c", code=4)


@pytest.mark.parametrize("tells_git", [True, False])
def test_a_renamed_file_meets_its_old_self(tlbench, tells_git):
    commit(tlbench, {"old.c": KERNEL, "work.h": LIGHT})
    (tlbench.folder / "old.c").rename(tlbench.folder / "new.c")
    tlbench.write("work.h", HEAVY)
    if tells_git:
        git(tlbench.folder, "add", "old.c", "new.c")
    against(tlbench, "new.c", code=4)


def test_a_new_file(tlbench):
    commit(tlbench, {"k.c": KERNEL, "work.h": HEAVY})
    tlbench.write("work.h", LIGHT)
    tlbench.write("fresh.c", KERNEL)
    assert "fresh.c was not compared" in against(tlbench, "fresh.c", code=3).err
    against(tlbench, "fresh.c", "--allow-missing", code=0)
    assert "fresh.c was not compared" in said(against(tlbench, "fresh.c", "k.c", code=0))


@pytest.mark.parametrize(
    ("old", "code", "words"),
    [
        (KERNEL.replace("a[i] + b[i]", "a[i] - b[i]"), 0, "fail"),
        (KERNEL.replace("work.h", "absent.h"), 3, "build_error"),
        (SOURCE, 3, "main:k.c:1: no header"),
        (KERNEL.replace("op: add", "op: add\nrequire: n > 100"), 0, "n > 100"),
    ],
)
def test_an_old_version_that_cannot_be_timed(tlbench, old, code, words):
    commit(tlbench, {"k.c": old, "work.h": LIGHT})
    tlbench.write("k.c", KERNEL)
    (scratch := tlbench.folder / "scratch").mkdir()
    done = against(tlbench, "k.c", code=code, env={"TMPDIR": str(scratch)})
    assert words in said(done) and not done.failures and "/tree" not in done.out
    if code:
        against(tlbench, "k.c", "--allow-missing", code=0)


def test_a_wrong_kernel_fails_whatever_its_time(tlbench):
    commit(tlbench, {"k.c": KERNEL, "work.h": LIGHT})
    tlbench.write("k.c", KERNEL.replace("a[i] + b[i]", "a[i] - b[i]"))
    assert [row["kernel"] for row in against(tlbench, "k.c", code=1).failures] == ["k.c"]


def write_suite(tlbench):
    cases = [{"op": "add", "params": {"n": n}} for n in (100, 200)]
    return "--suite", tlbench.write("cases.yaml", json.dumps({"cases": cases}))


def test_a_case_that_is_no_longer_taken(tlbench):
    commit(tlbench, {"k.c": KERNEL, "work.h": HEAVY})
    tlbench.write("work.h", LIGHT)
    tlbench.write("k.c", KERNEL.replace("op: add", "op: add\nrequire: n > 100"))
    assert "is now skipped" in against(tlbench, "k.c", *write_suite(tlbench), code=3).err


def test_shards_keep_a_regression_when_merged(tlbench):
    commit(tlbench, {"k.c": KERNEL, "work.h": LIGHT})
    tlbench.write("work.h", HEAVY)
    for i in (1, 2):
        against(tlbench, "k.c", *write_suite(tlbench), f"--shard={i}/2", f"--db={i}.db", code=4)
    merged = tlbench("merge", "1.db", "2.db", "--format", "json", code=4)
    assert len(notes(merged, "slower")) == 2


def test_bad_usage(tlbench):
    tlbench.write("k.c", KERNEL)
    alone = {"GIT_CEILING_DIRECTORIES": str(tlbench.folder.parent)}
    assert "git repository of k.c" in against(tlbench, "k.c", code=2, env=alone).err
    commit(tlbench, {"k.c": KERNEL, "work.h": LIGHT})
    for revision in ("nowhere", "main:k.c", "-h"):
        assert f"no commit '{revision}'" in against(tlbench, "k.c", revision=revision, code=2).err
    assert "--no-time" in against(tlbench, "k.c", "--no-time", code=2).err
    assert "kernel's file" in against(tlbench, "--op", "add", code=2).err
    assert "built in" in against(tlbench, "add/cpu", code=2).err
    assert "needs --against" in tlbench("run", "k.c", "--threshold", "1%", code=2).err


def test_a_shallow_clone_says_what_to_fetch(tlbench):
    commit(tlbench, {"k.c": KERNEL}, "origin")
    commit(tlbench, {"work.h": LIGHT}, "origin")
    git(tlbench.folder / "origin", "switch", "-qc", "topic")
    url = f"file://{tlbench.folder}/origin"
    git(tlbench.folder, "clone", "--depth=1", "--no-single-branch", url, "clone")
    assert "shallow" in against(tlbench, "clone/k.c", revision="HEAD~1", code=2).err
    assert "'origin/main'" in against(tlbench, "clone/k.c", code=2).err


def test_a_killed_run_leaves_no_copy_of_the_repository(tlbench):
    commit(tlbench, {"k.c": KERNEL, "work.h": HEAVY})
    (scratch := tlbench.folder / "scratch").mkdir()
    command = [BINARY, "run", "k.c", *FLAGS, "--against=main", "--repeat=1000"]
    env = tlbench.env | {"TMPDIR": str(scratch)}

    def wait_for(copies):
        deadline = time.monotonic() + 60
        while sum("work.h" in names for _, _, names in os.walk(scratch)) != copies:
            assert time.monotonic() < deadline
            time.sleep(0.02)

    with subprocess.Popen(command, cwd=tlbench.folder, env=env, start_new_session=True) as run:
        try:
            wait_for(1)
        finally:
            os.killpg(run.pid, signal.SIGKILL)
    wait_for(0)


def test_the_action(tlbench):
    commit(tlbench, {"k.c": KERNEL, "work.h": LIGHT})
    tlbench.write("work.h", HEAVY)
    inputs = dict.fromkeys(["CHECK", "MERGE", "BASELINE"], "")
    inputs |= {"RUN": "*.c --set n=9", "AGAINST": "main", "THRESHOLD": "70%", "OUTPUT": "out"}
    env = tlbench.env | {f"GATE_{name}": value for name, value in inputs.items()}
    env |= {"GITHUB_OUTPUT": "outputs", "GITHUB_STEP_SUMMARY": "summary"}
    env["PATH"] = f"{BINARY.parent}:{env['PATH']}"
    done = subprocess.run(ROOT / "packaging/action-gate", cwd=tlbench.folder, env=env)
    summary = (tlbench.folder / "summary").read_text()
    assert done.returncode == 4 and "slower than at main" in summary and "70%" in summary


@pytest.mark.parametrize("names", [("one", "three"), ("one", "two_renamed", "three")])
def test_a_kernel_that_has_gone_from_a_list_is_named(tlbench, names):
    def listing(names):
        entries = "".join(f"  - {{name: {name}}}\n" for name in names)
        return f"{HEADER}source: k.c\nentry: add\nkernels:\n{entries}"

    commit(tlbench, {"k.c": SOURCE, "work.h": LIGHT, "k.yaml": listing(("one", "two", "three"))})
    tlbench.write("k.yaml", listing(names))
    (note,) = notes(against(tlbench, "k.yaml", code=3), "undecided")
    assert "k.yaml#two was there at main" in note["text"]
