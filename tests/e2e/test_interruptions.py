"""Results survive signals, and `run --resume` finishes what was begun.

TLBENCH_TEST_KILLS sets the number of random kills.
"""

import contextlib
import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest
from conftest import ADD, BINARY, WRONG_ADD

KILLS = int(os.environ.get("TLBENCH_TEST_KILLS", "200"))
SUITE = f"cases: [{{op: add, params: {{n: {list(range(1000, 1060))}}}}}]"
RUN = ("run", "--suite", "s.yaml", "--backend", "cpu", "--no-time")
SLOW = """/* tlbench
op: add
args: a, b, y, n
*/
#include <tlbench.h>
#include <unistd.h>
int add(const tlbench_call *call) {
    const float *a = call->args[0].pointer, *b = call->args[1].pointer;
    float *y = call->args[2].pointer;
    for (int64_t i = 0; i < call->args[3].integer; i++) y[i] = a[i] + b[i];
    return usleep(10000);
}
"""
RESULTS = "SELECT position, shape, kernel, status FROM results WHERE run_id = ? ORDER BY position"


def start(tlbench, *args):
    """Its processes carry the test's folder in their environment, as TLBENCH_DB."""
    command = [BINARY, *args, "--verbose"]
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=tlbench.folder, env=tlbench.env, **pipes)


def processes_of(tlbench):
    mark = f"TLBENCH_DB={tlbench.env['TLBENCH_DB']}\0".encode()
    found = []
    for environ in Path("/proc").glob("[0-9]*/environ"):
        with contextlib.suppress(OSError):
            if mark in environ.read_bytes():
                found.append(int(environ.parent.name))
    return found


def assert_no_worker_is_left(tlbench):
    deadline = time.monotonic() + 30
    while processes_of(tlbench):
        assert time.monotonic() < deadline
        time.sleep(0.005)


def read_results(process, count):
    lines = []
    while len(lines) < count and (line := process.stderr.readline()):
        lines += [line] * bool(re.match(r"(pass|fail) ", line))
    return "".join(lines)


def interrupt(tlbench, args, after):
    """Stops the run for good at some moment after that many results."""
    process = start(tlbench, *args)
    read_results(process, after)
    process.kill()
    process.communicate()
    assert_no_worker_is_left(tlbench)


@pytest.mark.parametrize("part", range(4))
def test_random_kills(tlbench, part):
    tlbench.write("s.yaml", SUITE)
    began = time.monotonic()
    tlbench(*RUN, code=0)
    duration, whole = time.monotonic() - began, tlbench.sql(RESULTS, 1)
    chance, resumed = random.Random(part), 0
    for _ in range(KILLS // 4):
        for path in tlbench.folder.glob("tlbench.db*"):
            path.unlink()
        process = start(tlbench, *RUN)
        if chance.random() < 0.3:  # also while the database is being made
            said = ""
            time.sleep(chance.uniform(0, duration / 2))
        else:
            said = read_results(process, chance.randrange(1, 45))
        workers = [pid for pid in processes_of(tlbench) if pid != process.pid]
        victim = chance.choice(workers) if workers and chance.random() < 0.3 else process.pid
        number = chance.choice([signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
        with contextlib.suppress(ProcessLookupError):
            os.kill(victim, number)
        said += process.stderr.read()
        process.communicate()
        assert_no_worker_is_left(tlbench)

        assert tlbench.sql("PRAGMA integrity_check") == [("ok",)]
        reported = re.findall(r"(?m)^pass .* (n=\d+) ", said)
        try:
            (code,) = tlbench.sql("SELECT exit_code FROM runs")[0]
        except (sqlite3.OperationalError, IndexError):
            assert not reported and process.returncode != 0
            continue
        stored = tlbench.sql(RESULTS, 1)
        assert set(reported) <= {shape for _, shape, _, status in stored if status == "pass"}
        if code is None:
            assert "was interrupted" in tlbench("report", code=0).out
            assert "did not finish" in tlbench("compare", "1", "1", code=3).err
            tlbench("run", "--resume", code=0)
            assert tlbench.sql(RESULTS, 1) == whole
            resumed += 1
        else:  # a worker's death costs one result at most, and never passes
            assert victim == process.pid or process.returncode == code
            assert (code == 0) == (stored == whole)
            assert code == 3 or len(set(whole) - set(stored)) <= 1
    assert resumed > 0


def test_a_worker_in_an_endless_kernel_ends_with_the_run(tlbench):
    source = "/* tlbench\nop: add\nargs: y\n*/\n#include <stdio.h>\n#include <tlbench.h>\n"
    source += 'int f(const tlbench_call *call) { fclose(fopen("began", "w")); for (;;); }'
    process = start(tlbench, "run", tlbench.write("k.c", source), "--timeout", "500")
    while not (tlbench.folder / "began").exists():
        assert process.poll() is None
        time.sleep(0.01)
    assert "still going" in tlbench("report", code=0).out
    assert "no interrupted run" in tlbench("run", "--resume", code=2).err
    process.terminate()
    assert "--resume" in process.communicate()[1] and process.returncode == -signal.SIGTERM
    assert_no_worker_is_left(tlbench)
    assert "interrupted" in tlbench("list", "runs", code=0).out


def test_resuming_keeps_failures_seeds_and_rounds(tlbench):
    tlbench.need("opencl")
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: [1, 2, 3, 4, 5, 6, 7, 8]}}]")
    files = tlbench.write("bad.cl", WRONG_ADD), tlbench.write("good.cl", ADD)
    flags = ("--suite", "s.yaml", "--kernel", "none", "--repeat", "2", "--seed", "random")
    interrupt(tlbench, ("run", *files, *flags), after=3)
    before = tlbench.sql("SELECT id, status FROM results")
    elsewhere = tlbench.folder / "elsewhere"
    elsewhere.mkdir()
    command = [BINARY, "run", "--resume", "--format", "json", "--output", "r.json"]
    assert subprocess.run(command, cwd=elsewhere, env=tlbench.env).returncode == 1
    results = tlbench("report", "elsewhere/r.json", "--format", "json", code=0).results
    assert set(before) < {(r["id"], r["status"]) for r in results}
    assert [r["status"] for r in results] == ["fail", "pass"] * 8
    assert {len(r["rounds"]) for r in results if r["status"] == "pass"} == {2}
    assert len({r["seed"] for r in results}) == 1


def test_a_changed_kernel_is_not_mixed_into_the_old_run(tlbench):
    tlbench.need("opencl")
    tlbench.write("s.yaml", SUITE)
    command = ("run", tlbench.write("k.cl", ADD), "--suite", "s.yaml", "--kernel", "none")
    interrupt(tlbench, command, after=2)
    tlbench.write("k.cl", WRONG_ADD)
    assert "from the beginning" in tlbench(*command, "--resume", code=1).err
    tlbench.write("k.cl", ADD)
    assert re.search("resuming run 1.* as run 3", tlbench(*command, "--resume", code=0).err)
    assert tlbench.sql("SELECT id, exit_code, result_count FROM runs") == [(2, 1, 60), (3, 0, 60)]
    assert tlbench("report").out.startswith("Run 3") and not tlbench.sql("PRAGMA foreign_key_check")
    assert "whole command" in tlbench("run", "--resume", "--no-time", code=2).err


@pytest.mark.parametrize(
    "old, new",
    [
        ("*/", "options: -lpthread\n*/"),
        ("#include <unistd.h>", "#define IT <unistd.h>\n#include IT"),
    ],
    ids=["library", "include"],
)
def test_code_that_could_have_changed_unseen_is_not_resumed(tlbench, old, new):
    tlbench.write("s.yaml", SUITE)
    command = (*RUN, tlbench.write("k.c", SLOW.replace(old, new)), "--kernel", "none")
    interrupt(tlbench, command, after=2)
    assert "k.c links, imports or includes" in tlbench("run", "--resume", code=0).err
    assert tlbench.sql("SELECT exit_code FROM runs") == [(None,), (0,)]


def test_the_same_command_resumes_with_its_random_seed(tlbench):
    tlbench.write("s.yaml", SUITE)
    command = (*RUN, tlbench.write("k.c", SLOW), "--seed", "random", "--resume")
    interrupt(tlbench, command, after=2)
    assert "resuming run 1" in tlbench(*command, "--verbose", code=0).err
    assert tlbench.sql("SELECT count(DISTINCT seed) FROM results") == [(1,)]


def test_nothing_that_a_killed_run_leaves_looks_like_a_pass(tlbench):
    tlbench.write("s.yaml", SUITE)
    flags = ("--format", "json", "--output", "r.json")
    tlbench(*RUN, *flags, code=0)
    interrupt(tlbench, (*RUN, tlbench.write("k.c", SLOW), *flags), after=2)
    assert not (tlbench.folder / "r.json").read_text()
    shutil.copy(tlbench.folder / "tlbench.db", tlbench.folder / "without-log.db")
    assert "incomplete" in tlbench("merge", "without-log.db", "--db", "all.db", code=3).err
    tlbench("report", *flags, code=0)
    assert "did not finish" in tlbench("replay", "r.json", code=3).err


def test_a_merge_fails_on_the_failures_of_an_interrupted_run(tlbench):
    tlbench.write("s.yaml", SUITE)
    wrong = tlbench.write("k.c", SLOW.replace("+ b[i]", "- b[i]"))
    interrupt(tlbench, (*RUN, wrong, "--kernel", "none"), after=2)
    tlbench("merge", "tlbench.db", "--db", "all.db", code=1)
