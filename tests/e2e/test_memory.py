"""A lack of memory is exit 3, and never the kernel's fault."""

import resource
import subprocess

import pytest
from conftest import ADD, BINARY
from test_named import ALONE, add

SYSTEM = "#include <signal.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <math.h>"


def write(tlbench, first):
    tlbench.write("k.c", add(first=first).replace("#include <math.h>", SYSTEM))


def execute(tlbench, *args, within=(), mebibytes=None):
    def limit():
        if mebibytes:
            resource.setrlimit(resource.RLIMIT_AS, (mebibytes << 20, mebibytes << 20))

    return subprocess.run(
        [*within, BINARY, *args],
        cwd=tlbench.folder,
        env=tlbench.env,
        capture_output=True,
        text=True,
        preexec_fn=limit,
    )


def with_mounts(script):
    """Runs a command where `script` has covered some of the system's files, for it alone."""
    within = ["unshare", "-rm", "sh", "-c", script + ' && exec "$@"', "sh"]
    if subprocess.run(["unshare", "-rm", "true"], capture_output=True).returncode:
        pytest.skip("files cannot be mounted here")
    return within


@pytest.mark.parametrize("backend, file", [("cpu", "k.c"), ("opencl", "k.cl")])
def test_no_limit_makes_a_right_kernel_fail(tlbench, backend, file):
    tlbench.need(backend)
    write(tlbench, "")
    tlbench.write("k.cl", ADD)
    command = ("run", file, "--set", "n=2e6", "--backend", backend, "--kernel", "none", "--no-time")
    codes = {}
    for mebibytes in (32, 64, 128, 192, 320, 448, 640):
        tlbench.write(file, (tlbench.folder / file).read_text() + "\n")  # so that it is compiled
        codes[mebibytes] = execute(tlbench, *command, mebibytes=mebibytes).returncode
    assert set(codes.values()) <= {0, 3} and codes[32] == 3, codes


@pytest.mark.parametrize(
    "first, code",
    [
        ("if (n == 9) *(volatile char *)malloc(8L << 30) = 0;", 3),
        ("if (n == 9) raise(SIGSEGV);", 1),
        ("if (n == 9) exit(3);", 1),
    ],
)
def test_under_a_limit_only_a_refused_allocation_excuses_a_crash(tlbench, first, code):
    write(tlbench, first)
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: [8, 9, 10]}}]")
    done = execute(tlbench, "run", "k.c", "--suite", "s.yaml", *ALONE, mebibytes=4096)
    assert done.returncode == code and "2 passed" in done.stdout, done
    assert ("lacked memory" in done.stderr) == (code == 3)


@pytest.mark.parametrize("kills, code", [(8, 3), (7, 1)])
def test_a_worker_that_the_system_kills_for_memory_has_not_crashed(tlbench, kills, code):
    count = (
        f'FILE *f = fopen("vmstat", "w"); fputs("pgfault 1\\noom_kill {kills}\\n", f); fclose(f);'
    )
    write(tlbench, f"{count} raise(SIGKILL);")
    tlbench.write("vmstat", "pgfault 1\noom_kill 7\n")
    within = with_mounts("mount --bind vmstat /proc/vmstat")
    done = execute(tlbench, "run", "k.c", "--set", "n=9", *ALONE, within=within)
    assert done.returncode == code, done


@pytest.mark.parametrize("cached, code", [(0, 3), (1000 << 20, 0)])
def test_what_a_cgroup_above_the_process_has_left_is_respected(tlbench, cached, code):
    write(tlbench, "")
    tlbench.write("own", "0::/job/step\n")
    tlbench.write("groups/job/step/memory.max", "max\n")
    tlbench.write("groups/job/memory.max", f"{1024 << 20}\n")
    tlbench.write("groups/job/memory.current", f"{1020 << 20}\n")
    tlbench.write("groups/job/memory.stat", f"anon 1\ninactive_file {cached}\nactive_file 0\n")
    within = with_mounts("mount --bind groups /sys/fs/cgroup && mount --bind own /proc/$$/cgroup")
    done = execute(tlbench, "run", "k.c", "--set", "n=1e6", *ALONE, within=within)
    assert done.returncode == code and ("free memory" in done.stderr) == (code == 3), done
