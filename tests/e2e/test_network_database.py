"""A database on what calls itself NFS."""

import subprocess

import pytest
from conftest import BINARY

SMALL = ("run", "--op", "add", "--set", "n=9", "--backend", "cpu", "--no-time")
SHIM = r"""
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/vfs.h>
int statfs(const char *path, struct statfs *out) {
    int code = ((int (*)(const char *, struct statfs *))dlsym(RTLD_NEXT, "statfs"))(path, out);
    out->f_type = 0x6969;
    return code;
}
int lock(int fd, int what, void *argument) __asm__("fcntl64");
int lock(int fd, int what, void *argument) {
    if (getenv("NO_LOCKS") && (what == F_SETLK || what == F_GETLK))
        return errno = ENOSYS, -1;
    return ((int (*)(int, int, void *))dlsym(RTLD_NEXT, "fcntl64"))(fd, what, argument);
}
"""


@pytest.fixture
def nfs(tlbench):
    build = ["cc", "-shared", "-fPIC", tlbench.write("nfs.c", SHIM), "-o", "nfs.so"]
    subprocess.run(build, cwd=tlbench.folder, check=True)
    return {"LD_PRELOAD": str(tlbench.folder / "nfs.so")}


@pytest.mark.parametrize("copied_there", [False, True])
def test_runs_share_it_without_a_write_ahead_log(tlbench, nfs, copied_there):
    if copied_there:
        tlbench(*SMALL, code=0)
        assert tlbench.sql("PRAGMA journal_mode") == [("wal",)]
        tlbench("report", env=nfs, code=0)
        tlbench(*SMALL, env=nfs, code=0)
    options = {"env": tlbench.env | nfs, "stdout": subprocess.DEVNULL}
    runs = [subprocess.Popen([BINARY, *SMALL], **options) for _ in range(4)]
    assert [run.wait() for run in runs] == [0] * 4
    tlbench("compare", 1, 4, env=nfs, code=0)
    assert tlbench.sql("PRAGMA journal_mode") == [("delete",)]
    assert tlbench.sql("SELECT count(*) FROM results") == [(4 + 2 * copied_there,)]


def test_another_machines_log_is_read_and_left_alone(tlbench, nfs):
    tlbench(*SMALL, code=0)
    writer = tlbench.connect()
    writer.executescript("UPDATE runs SET label = 'in the log'")
    assert "in the log" in tlbench("list", "runs", env=nfs, code=0).out
    assert "network file system (NFS)" in tlbench(*SMALL, env=nfs, code=3).err
    writer.close()


def test_without_locks_it_is_read_but_not_written(tlbench, nfs):
    tlbench(*SMALL, env=nfs, code=0)
    lockless = nfs | {"NO_LOCKS": "1"}
    error = tlbench(*SMALL, env=lockless, code=3).err
    assert "tlbench.db is on a network file system (NFS)" in error
    assert "PASS" in tlbench("report", env=lockless, code=0).out
