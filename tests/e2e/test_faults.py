"""A full disk, closed pipes, read-only places, a damaged cache, and many runs at once."""

import contextlib
import os
import resource
import shutil
import stat
import subprocess
import tempfile
from pathlib import Path

import pytest
from conftest import ADD, BINARY, WRONG_ADD

SMALL = ("run", "--op", "add", "--set", "n=100", "--backend", "cpu", "--no-time")
MANY = f"cases: [{{op: add, params: {{n: {list(range(1, 3000))}}}}}]"


def execute(tlbench, *args, **options):
    options = {"stdout": subprocess.PIPE, "cwd": tlbench.folder, "env": tlbench.env} | options
    return subprocess.run([BINARY, *args], stderr=subprocess.PIPE, text=True, **options)


def test_a_disk_that_fills_up_ends_the_run_and_loses_nothing(tlbench):
    tlbench(*SMALL, code=0)
    # The limit counts for shared memory too, so a reader keeps the log growing up to it.
    reader = tlbench.connect()
    reader.execute("BEGIN").execute("SELECT * FROM runs").fetchall()
    command = ("run", "--suite", tlbench.write("s.yaml", MANY), "--backend", "cpu", "--no-time")
    done = execute(
        tlbench,
        *command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20)),
    )
    reader.close()
    assert done.returncode == 3 and "cannot store results" in done.stderr
    assert "PASS" not in done.stdout and tlbench.sql("PRAGMA integrity_check") == [("ok",)]
    assert "resuming run 2" in tlbench("run", "--resume", code=0).err
    assert tlbench.sql("SELECT count(*) FROM results WHERE run_id = 2") == [(2999,)]


def test_a_report_that_cannot_be_written_is_no_pass(tlbench):
    done = tlbench(*SMALL, "--output", "/dev/full", code=3)
    assert "No space left" in done.err
    with open("/dev/full", "w") as full:
        assert execute(tlbench, *SMALL, stdout=full).returncode == 3


def test_reading_needs_no_room_and_a_report_without_room_keeps_the_old_one(tlbench):
    old = tlbench(*SMALL, code=0).out
    tlbench.write("r.txt", old)
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (8, 8))}
    assert "PASS" in execute(tlbench, "report", **full).stdout
    assert execute(tlbench, "report", "--output", "r.txt", **full).returncode == 3
    assert (tlbench.folder / "r.txt").read_text() == old


@pytest.mark.parametrize("backend, variable", [("opencl", "TLBENCH_CACHE"), ("vulkan", "TMPDIR")])
def test_a_compiler_without_room_is_not_the_kernels_fault(tlbench, backend, variable):
    tlbench.need(backend)
    small = tlbench.folder / "small"
    small.mkdir()
    script = 'mount -t tmpfs -o size=4k,mode=700 none "$0" && echo >"$0/filler" && exec "$@"'
    within = ["unshare", "-rm", "sh", "-c", script, small]
    if subprocess.run([*within, "true"], capture_output=True).returncode:
        pytest.skip("a small disk cannot be mounted here")
    command = [BINARY, "run", "--op", "add", "--set", "n=9", "--backend", backend, "--no-time"]
    env = tlbench.env | {"TLBENCH_CACHE": str(tlbench.folder / "cache"), variable: str(small)}
    done = subprocess.run([*within, *command], env=env, capture_output=True, text=True)
    assert done.returncode == 3 and "small is full" in done.stderr, done
    assert "resuming" in tlbench("run", "--resume", code=0).err


@pytest.mark.parametrize("source, code", [(ADD, 0), (WRONG_ADD, 1)], ids=["right", "wrong"])
def test_a_closed_pipe_changes_no_verdict(tlbench, source, code):
    tlbench.need("opencl")
    reading, writing = os.pipe()
    os.close(reading)
    command = [BINARY, "check", tlbench.write("k.cl", source), "--set", "n=9", "--verbose"]
    options = {"cwd": tlbench.folder, "env": tlbench.env, "stdout": writing, "stderr": writing}
    assert subprocess.run(command, **options).returncode == code
    os.close(writing)
    assert tlbench.sql("SELECT exit_code FROM runs") == [(code,)]


@pytest.fixture(params=[["tlbench.db"], ["tlbench.db", "tlbench.db-wal"]], ids=["closed", "log"])
def locked(tlbench, request):
    """Runs commands as a user who can read the folder and its database, and write nothing."""
    tlbench(*SMALL, code=0)
    folder = Path(tempfile.mkdtemp())
    with contextlib.closing(tlbench.connect()) as db:
        db.executescript("UPDATE runs SET label = 'in the log'")
        for path in (BINARY, *(tlbench.folder / name for name in request.param)):
            Path(shutil.copy(path, folder)).chmod(0o555)
    folder.chmod(0o555)

    def run(*args):
        user = {"user": 65534} if os.geteuid() == 0 else {}
        options = {"capture_output": True, "text": True, "env": {"HOME": str(folder)}}
        return subprocess.run([folder / BINARY.name, *args], cwd=folder, **options, **user)

    assert ("in the log" in run("list", "runs").stdout) == (len(request.param) == 2)
    yield run
    folder.chmod(0o700)
    assert len(os.listdir(folder)) == 1 + len(request.param)
    shutil.rmtree(folder)


def test_a_read_only_folder(locked):
    for command in (["report"], ["report", "--history"], ["list", "runs"], ["compare", "1", "1"]):
        assert locked(*command).returncode == 0
    for flags in ([], ["--db", "new.db"]):
        done = locked(*SMALL, *flags)
        assert done.returncode == 3 and "cannot store results" in done.stderr
        assert "Permission denied" in done.stderr, done.stderr


@pytest.mark.parametrize(
    "command",
    [["report"], ["list", "runs"], ["compare", "1", "2"], ["replay", "1"], ["run", "--resume"]],
)
def test_reading_creates_no_database(tlbench, command):
    assert "there is no database" in tlbench(*command, code=2).err
    assert not os.listdir(tlbench.folder)


@pytest.mark.parametrize("backend", ["opencl", "vulkan", "opengl", "cpu"])
def test_a_damaged_cache_is_a_miss(tlbench, backend):
    tlbench.need(backend)
    cache = tlbench.folder / "cache"
    command = ("run", "--op", "silu", "--set", "n=99", "--backend", backend)
    tlbench(*command, env={"TLBENCH_CACHE": str(cache)}, code=0)
    assert all(stat.S_IMODE(path.stat().st_mode) == 0o700 for path in [cache, *cache.iterdir()])
    for damage in (lambda old: old[: len(old) // 2], lambda old: bytes(b ^ 0x55 for b in old)):
        entries = [path for path in cache.rglob("*") if path.is_file()]
        assert entries
        for path in entries:
            path.write_bytes(damage(path.read_bytes()))
        tlbench(*command, env={"TLBENCH_CACHE": str(cache)}, code=0)


@pytest.mark.parametrize("name, kept", [("program.bc", 0), ("*.so", 0), ("*.so", 6000)])
def test_files_that_were_cut_short_in_pocls_cache_are_made_again(tlbench, name, kept):
    tlbench.need("opencl")
    cache = tlbench.folder / "cache"
    command = ("run", "--op", "add", "--set", "n=99", "--backend", "opencl", "--no-time")
    tlbench(*command, env={"TLBENCH_CACHE": str(cache)}, code=0)
    entries = list(cache.rglob(name))
    if not entries:
        pytest.skip("the OpenCL driver is not PoCL")
    for path in entries:
        os.truncate(path, kept)
    tlbench(*command, env={"TLBENCH_CACHE": str(cache)}, code=0)


@pytest.mark.parametrize("open_folder", ["cache", "cache/peaks"])
def test_a_cache_that_others_can_write_to_is_not_used(tlbench, open_folder):
    shared = tlbench.folder / "cache/peaks"
    shared.mkdir(0o700, parents=True)
    (tlbench.folder / open_folder).chmod(0o777)
    tlbench(*SMALL[:-1], env={"TLBENCH_CACHE": str(shared.parent)}, code=0)
    assert not os.listdir(shared)


def test_eight_runs_share_a_database_and_a_cache(tlbench):
    tlbench.need("opencl")
    tlbench.write("s.yaml", f"cases: [{{op: add, params: {{n: {list(range(1, 41))}}}}}]")
    command = [BINARY, "run", "--suite", "s.yaml", "--backend", "cpu,opencl", "--no-time"]
    env = tlbench.env | {"TLBENCH_CACHE": str(tlbench.folder / "cache")}
    options = {"cwd": tlbench.folder, "env": env, "stdout": subprocess.DEVNULL}
    runs = [subprocess.Popen(command, **options) for _ in range(8)]
    assert [run.wait() for run in runs] == [0] * 8
    counts = "SELECT count(*) FROM results WHERE status = 'pass' GROUP BY run_id"
    assert tlbench.sql(counts) == [(120,)] * 8


def test_no_text_reaches_a_shell(tlbench):
    trap = "$(touch taken);`touch taken`"
    source = f"/* tlbench\nop: add\nargs: y\noptions: -DX='{trap}'\n*/\n#include <tlbench.h>\n"
    path = tlbench.write(f"{trap}/{trap}.c", source + "int f(const tlbench_call *c) { return 0; }")
    done = tlbench("check", path, "--set", "n=1", "--label", trap, "--dump", trap, code=1)
    assert "never written" in done.out and not list(tlbench.folder.rglob("taken"))
    imported = subprocess.run(["nm", "-Du", BINARY], capture_output=True, text=True).stdout
    assert " posix_spawnp@" in imported and not any(
        f" {name}@" in imported for name in ("system", "popen", "wordexp")
    )
