"""What a command writes destroys nothing of the user's."""

import json
import os
import resource
import sqlite3
import subprocess
import zipfile

import numpy as np
import pytest
from conftest import ADD, BINARY
from safetensors.numpy import save_file

KERNEL = """/* tlbench
op: add
args: a, b, y, n
tune: {R: [1, 2]}
*/
#include <tlbench.h>
int k(const tlbench_call *c) {
    const float *a = c->args[0].pointer, *b = c->args[1].pointer;
    float *y = c->args[2].pointer;
    for (int r = 0; r < R; r++)
        for (long i = 0; i < c->args[3].integer; i++) y[i] = a[i] + b[i];
    return 0;
}
"""
CPU = ("--backend", "cpu", "--no-time")
SMALL = ("run", "--op", "add", "--set", "n=9", *CPU)
TEXTS = {
    "k.c": KERNEL,
    "bare.cu": "void f() {}\n",
    "wide.cl": ADD.encode("utf-16"),
    "op.py": 'OP = {"inputs": {"x": "n"}, "outputs": {"y": "n"}}\n',
    "suite.yaml": "# mine\ncases: [{op: add, params: {n: 9}}]\n",
    "suite.json": '{"description": "", "cases": [{"op": "add"}]}',
    "header.yml": "op: add\n",
    "tiles.h": "#define TILE 4\n",
    "llama.json": '{"hidden_size": 64, "model_type": "llama"}',
    "Makefile": "all:\n\ttlbench run k.c\nPASS: 1 passed, 0 failed, 0 skipped\n",
    "exports.map": "{ global: *; };\n",
    "op.def": "* b[i];\n",
    "go.sh": "tlbench check k.c\n",
    "book.ipynb": '{"cells": []}',
    "tasks.json": '{"run": {"make": "all"}}',
    "kernels.json": '{"kernels": [{"name": "mine"}]}',
    "theirs.xml": '<?xml version="1.0"?>\n<testsuites name="pytest"/>',
    "data.csv": "op,dtype\nadd,f32\n",
    "notes.txt": "Run 1: slow\nPASS: 1 passed, 0 failed, 0 skipped\nTry other tiles.\n",
    "weights.gguf": b"GGUF\3\0\0\0",
}


def snapshot(tlbench):
    return {path: path.is_file() and path.read_bytes() for path in tlbench.folder.rglob("*")}


def refused(tlbench, *args):
    before = snapshot(tlbench)
    error = tlbench(*args, code=2).err
    assert snapshot(tlbench) == before
    return error


def test_no_file_of_value_is_overwritten_under_any_name(tlbench):
    folder = tlbench.folder
    for name, contents in TEXTS.items():
        tlbench.write(name, contents)
    np.save(folder / "x.npy", np.ones(3))
    np.savez(folder / "x.npz", x=np.ones(3))
    save_file({"x": np.ones(3)}, folder / "x.safetensors")
    with zipfile.ZipFile(folder / "x.pt", "w") as archive:
        archive.writestr("x/data.pkl", "")
    sqlite3.connect(folder / "theirs.sqlite").executescript("CREATE TABLE t (x)").connection.close()
    tlbench(*SMALL, code=0)
    for path in list(folder.iterdir()):
        (folder / "soft.txt").symlink_to(path)
        os.link(path, folder / "hard.txt")
        for name in (path.name, "soft.txt", *["hard.txt"] * (path.name != "bare.cu")):
            assert "would overwrite" in refused(tlbench, "report", "--output", name), path
        (folder / "soft.txt").unlink()
        (folder / "hard.txt").unlink()


@pytest.mark.parametrize(
    "command",
    [
        " ".join(SMALL),
        "check add/cpu --quick --dump new",
        "check add/naive --compile-only --arch gfx90a",
        "tune k.c",
        "replay 1",
        "merge tlbench.db --db all.db",
        "compare 1 1",
        "list ops",
        "devices",
        "doctor",
    ],
)
def test_every_command_refuses_before_it_starts(tlbench, command):
    tlbench(*SMALL, code=0)
    tlbench.write("k.c", KERNEL)
    assert "a kernel" in refused(tlbench, *command.split(), "-o", tlbench.write("other.cl", ADD))


def test_whatever_a_command_reads_is_kept(tlbench):
    tlbench.write("k.c", KERNEL.replace("+ b[i];", '+ b[i] +\n#include "term.txt"\n;'))
    tlbench.write("term.txt", "0\n")
    os.link(tlbench.folder / "term.txt", tlbench.folder / "report.txt")
    assert "did not write" in refused(tlbench, "check", "k.c", "--output", "report.txt")
    tlbench.write("flags.c", KERNEL.replace("*/", "options: '@flags.txt'\n*/"))
    flags = tlbench.write("flags.txt", "-O1\n")
    assert "did not write" in refused(tlbench, "check", "flags.c", "--output", flags)
    assert "built with" in refused(
        tlbench, "check", "flags.c", "--output", tlbench.write(flags, "")
    )
    tlbench.write("outer.yaml", "include: inner.txt\n")
    inner = tlbench.write("inner.txt", "  cases: [{op: add, params: {n: 9}}]\n")
    assert "did not write" in refused(tlbench, "run", "--suite", "outer.yaml", "--output", inner)
    tlbench(*SMALL, "--format", "json", "--output", "run.json", code=0)
    for command in ("report", "replay", "merge"):
        assert "an input" in refused(tlbench, command, "run.json", "--output", "./run.json")


def test_two_destinations_are_never_one(tlbench):
    (tlbench.folder / "link").symlink_to("new.db")
    for flags in [
        "--db new.db --output ./new.db",
        "--db new.db --output link",
        "--db new.db --output new.db-wal",
        "--db link --output new.db-shm",
        "--db new.db --dump new.db/",
        "--db new.db --dump new.db-wal/below",
        "--dump out --output ./out",
    ]:
        refused(tlbench, *SMALL, *flags.split())
    tlbench(*SMALL, "--db", "old.db", code=0)
    for flag in ("--output", "--db", "--dump"):
        assert "log" in refused(tlbench, *SMALL, flag, "old.db-wal")
    for flag in ("--db", "--dump"):
        refused(tlbench, *SMALL, flag, tlbench.write("k.cl", "\n"))


def test_every_report_may_replace_an_earlier_one(tlbench):
    tlbench.write("k.c", KERNEL)
    tlbench.write("broken.c", KERNEL.replace("<tlbench.h>", "<absent.h>"))
    tlbench("run", "k.c", "broken.c", "--set", "n=9", *CPU, code=1)
    commands = [f"list {noun}" for noun in ("ops", "kernels", "suites", "runs", "support")]
    commands += ["list ops --op add", "devices --backend cpu", "run k.c --backend cpu --dry-run"]
    commands += ["check k.c --set n=9 --backend cpu --dry-run", "report --history"]
    commands += ["list kernels --op add", "list ops --verbose", "devices", "doctor --backend cpu"]
    commands += ["check add/naive --compile-only --arch gfx90a"]
    lines = [f"{command} --format {kind}" for command in commands for kind in ("table", "json")]
    for kind in ("table", "json", "csv", "markdown", "junit", "html"):
        lines += [f"report --format {kind}", f"compare 1 1 --format {kind}"]
    lines += ["report --history --format csv", "check k.c --set n=9 --backend cpu"]
    out = tlbench.folder / tlbench.write("out", "")
    out.chmod(0o640)
    (tlbench.folder / "link").symlink_to("out")
    for line in [*lines, "report"]:
        tlbench(*line.split(), "--output", "link", code=0)
    assert out.read_text() == tlbench("report").out and out.stat().st_mode & 0o777 == 0o640
    tlbench("tune", "k.c", "--set", "n=9", "--budget", "1", "--output", "out", code=0)
    for _ in range(2):
        tlbench("tune", "k.c", "--defines", "--output", "tuned.h", code=0)
    assert not list(tlbench.folder.glob(".*"))


def test_streams_are_written_as_they_are(tlbench):
    assert tlbench(*SMALL, "--format", "json", "--output", "/dev/stdout", code=0).results
    assert "op: add" in tlbench("new", "add", "--lang", "cuda", "-o", "/dev/stdout", code=0).out
    log = tlbench.folder / tlbench.write("log", "#include <earlier>\n")
    with open(log, "a") as stream:
        command = [BINARY, *SMALL, "--output", "/dev/stdout"]
        subprocess.run(command, env=tlbench.env, stdout=stream, check=True)
    assert log.read_text().startswith("#include <earlier>\n") and "PASS" in log.read_text()
    os.mkfifo(tlbench.folder / "pipe")
    with subprocess.Popen(["cat", tlbench.folder / "pipe"], stdout=subprocess.PIPE) as reader:
        tlbench(*SMALL, "--format", "json", "--output", "pipe", code=0)
        assert json.load(reader.stdout)["results"]
    assert "not open" in refused(tlbench, *SMALL, "--output", "/dev/fd/3")


def test_a_run_that_cannot_store_or_report_leaves_the_old_report(tlbench):
    old = tlbench("list", "suites", code=0).out
    report = tlbench.folder / tlbench.write("r.txt", old)
    tlbench(*SMALL, "--db", "no/such.db", "--output", report, code=3)
    assert report.read_text() == old
    most = 4400 << 10
    name = "é" * 100_000  # JSON's escapes make it three times as long as in the database
    tlbench.write(
        "s.yaml", f"cases: [{{op: add, name: {name}, params: {{n: [1, 2, 3, 4, 5, 6, 7, 8]}}}}]"
    )
    done = subprocess.run(
        [BINARY, "run", "--suite", "s.yaml", *CPU, "--format", "json", "--output", report],
        cwd=tlbench.folder,
        env=tlbench.env,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most)),
    )
    assert done.returncode == 3 and "cannot write" in done.stderr, done.stderr[:300]
    assert report.read_text() == old and not list(tlbench.folder.glob(".*"))


def test_a_dump_replaces_only_an_earlier_dump_that_is_no_input(tlbench):
    for _ in range(2):
        tlbench(*SMALL, "--dump", "out", code=0)
    (first,) = tlbench.folder.glob("out/*/a.npy")
    again = ("run", "--op", "add", *CPU, "--dump", "out", "--input")
    tlbench(*again, f"a={first}", code=0)
    (second,) = set(tlbench.folder.glob("out/*/a.npy")) - {first}
    assert "is an input" in refused(tlbench, *again, f"a={second}")
    np.save(first, np.arange(9))
    assert "did not write" in refused(tlbench, *SMALL, "--dump", "out")
