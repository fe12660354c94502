"""The earlier version gets the revision's files, by whatever way it finds them, or says why not."""

import os
import subprocess

import pytest
from conftest import TORCH
from test_against import HEAVY, KERNEL, LIGHT, against, commit, git, notes, said

SPIN = '#include "work.h"\nvoid spin(void) { for (volatile long i = 0; i < WORK; i++) {} }\n'
CALLER = KERNEL.replace('#include "work.h"', "void spin(void);\n#define WORK (spin(), 0)")
MODULE = "def spin():\n    sum(range(%d))\n"
# On NumPy, because each round of each version would import PyTorch afresh.
PYTHON = """# tlbench
# op: add
# define: {TLBENCH_ARRAYS: numpy}
import sys
%s
def add(a, b):
    spin()
    return a + b
"""
# What setuptools installs for `pip install -e`.
FINDER = """import importlib.util, sys
class Finder:
    def find_spec(self, name, path, target=None):
        if name == "pkg":
            return importlib.util.spec_from_file_location(name, "%s/py/pkg/__init__.py")
sys.meta_path.append(Finder())
"""


def with_header(line, source=KERNEL):
    return source.replace("op: add", f"op: add\n{line}")


def build_library(tlbench, work, path):
    tlbench.write("made/work.h", work)
    source = tlbench.write("made/spin.c", SPIN)
    (tlbench.folder / path).parent.mkdir(exist_ok=True)
    subprocess.run(["cc", "-shared", "-fPIC", source, "-o", path], cwd=tlbench.folder, check=True)


@pytest.mark.parametrize(
    ("line", "env"),
    [
        ("", {"CPATH": "inc"}),
        ("", {"C_INCLUDE_PATH": "{}/inc"}),
        ("include: {}/inc", {}),
        ("options: -isystem {}/inc", {}),
        ("options: -iquote inc", {}),
    ],
)
def test_a_folder_of_headers_is_that_of_the_revision(tlbench, line, env):
    commit(tlbench, {"k/k.c": with_header(line.format(tlbench.folder)), "inc/work.h": LIGHT})
    tlbench.write("inc/work.h", HEAVY)
    env = {name: value.format(tlbench.folder) for name, value in env.items()}
    done = against(tlbench, "k/k.c", code=4, env=env)
    assert not notes(done, "undecided") and "same code" not in said(done)


def test_an_absolute_link_leads_into_the_revision(tlbench):
    commit(tlbench, {"k/k.c": KERNEL, "inc/work.h": LIGHT})
    (tlbench.folder / "k/work.h").symlink_to(tlbench.folder / "inc/work.h")
    git(tlbench.folder, "add", "k/work.h")
    git(tlbench.folder, "commit", "-qm", "Link")
    tlbench.write("inc/work.h", HEAVY)
    assert "same code" not in said(against(tlbench, "k/k.c", code=4))


@pytest.mark.parametrize("way", ["PYTHONPATH", "sys.path", "editable"])
def test_a_package_is_that_of_the_revision(tlbench, way):
    first = {"sys.path": f"sys.path.insert(0, '{tlbench.folder}/py')", "editable": "import finder"}
    kernel = PYTHON % f"{first.get(way, '')}\nfrom pkg.work import spin"
    commit(tlbench, {"k/k.py": kernel, "py/pkg/__init__.py": "", "py/pkg/work.py": MODULE % 1})
    tlbench.write("site-packages/finder.py", FINDER % tlbench.folder)
    tlbench.write("py/pkg/work.py", MODULE % 1000000)
    env = {**TORCH, "PYTHONPATH": "py" if way == "PYTHONPATH" else "site-packages"}
    done = against(tlbench, "k/k.py", code=4, env=env)
    assert not notes(done, "undecided") and "same code" not in said(done)


def test_a_file_that_python_reads_by_its_absolute_path_is_named(tlbench):
    kernel = PYTHON % f"exec(open('{tlbench.folder}/work.txt').read())"
    commit(tlbench, {"k.py": kernel, "work.txt": MODULE % 100000})
    tlbench.write("work.txt", MODULE % 100001)
    assert "reads today's work.txt" in said(against(tlbench, "k.py", code=3, env=TORCH))


@pytest.mark.parametrize("include", ['#include "%s"', '#define NAME "%s"\n#include NAME'])
def test_an_include_by_its_absolute_path_is_named_once_it_differs(tlbench, include):
    source = KERNEL.replace('#include "work.h"', include % (tlbench.folder / "work.h"))
    commit(tlbench, {"k.c": source, "work.h": LIGHT})
    against(tlbench, "k.c", code=0)
    tlbench.write("work.h", HEAVY)
    assert "reads today's work.h" in said(against(tlbench, "k.c", "--allow-missing", code=3))


def test_a_library_is_that_of_the_revision_or_leaves_it_undecided(tlbench):
    source = with_header(f"options: -L{tlbench.folder}/lib -lspin", CALLER)
    commit(tlbench, {"k.c": source, "work.h": LIGHT, ".gitignore": "lib\n"})
    tlbench.write("work.h", HEAVY)
    build_library(tlbench, LIGHT, "lib/libspin.so")
    assert "does not cover lib/libspin.so" in said(against(tlbench, "k.c", code=3))
    words = said(against(tlbench, "k.c", "--allow-missing", code=0))
    assert "does not cover lib/libspin.so" in words
    assert "same code" in words and "changed: work.h" in words
    git(tlbench.folder, "add", "-f", "lib")
    git(tlbench.folder, "commit", "-qm", "Add the library")
    build_library(tlbench, HEAVY, "lib/libspin.so")
    assert "cover" not in said(against(tlbench, "k.c", code=4))


@pytest.mark.parametrize("way", ["outside", "through a link"])
def test_a_library_that_is_built_elsewhere_leaves_it_undecided(tlbench, way):
    folder = tlbench.folder / ("lib" if way == "outside" else "repo/lib")
    source = with_header(f"options: -L{folder} -lspin", CALLER)
    commit(tlbench, {"k.c": source, "work.h": LIGHT}, "repo")
    tlbench.write("repo/work.h", HEAVY)
    build_library(tlbench, LIGHT, "lib/libspin.so")
    (tlbench.folder / "repo/lib").symlink_to(tlbench.folder / "lib")
    assert "libspin.so, for git" in said(against(tlbench, "repo/k.c", code=3))
    if way == "outside":  # one that is older than every change was not built from them
        os.utime(folder / "libspin.so", (1, 1))
        against(tlbench, "repo/k.c", code=0)


READER = """#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
static long work(void) {
    static int calls;
    char path[4200];
    snprintf(path, sizeof(path), "%s/%s", getenv("PROJECT"), "data");
    if (!calls++) READ;
    return 10000;
}
#define WORK work()
"""


def commit_reader(tlbench, read, files):
    commit(tlbench, {"k.c": KERNEL, "work.h": READER.replace("READ", read), **files})
    return {"PROJECT": str(tlbench.folder)}


@pytest.mark.parametrize(
    "read",
    [
        'fopen(path, "r")',
        "open(path, O_RDONLY)",
        'openat(open(getenv("PROJECT"), O_DIRECTORY), "data", O_RDONLY)',
        'system("cat $PROJECT/data")',
    ],
    ids=["fopen", "open", "openat", "child"],
)
def test_a_path_that_is_built_at_run_time_is_named_once_it_differs(tlbench, read):
    env = commit_reader(tlbench, read, {"data": "1"})
    tlbench.write("data", "2")
    assert "reads today's data" in said(against(tlbench, "k.c", code=3, env=env))


def test_such_a_path_is_fine_while_its_file_is_the_same_and_not_once_it_is_gone(tlbench):
    env = commit_reader(tlbench, 'fopen(path, "r")', {"data": "1"})
    against(tlbench, "k.c", code=0, env=env)
    (tlbench.folder / "data").unlink()
    assert "reads today's data" in said(against(tlbench, "k.c", code=3, env=env))


@pytest.mark.parametrize(
    "read",
    [
        "dlclose(dlopen(path, RTLD_NOW))",
        'fopen("data", "r")',
        'dlopen("./data", RTLD_NOW)',
        'access("data", R_OK)',
        'stat("data", &(struct stat){0})',
    ],
    ids=["unloaded", "missed", "dlopen", "access", "stat"],
)
def test_an_ignored_file_that_is_wanted_at_run_time_leaves_it_undecided(tlbench, read):
    env = commit_reader(tlbench, read, {".gitignore": "data\n"})
    build_library(tlbench, LIGHT, "data")
    assert "does not cover data" in said(against(tlbench, "k.c", code=3, env=env))


def test_an_ignored_module_that_only_todays_version_finds_leaves_it_undecided(tlbench):
    optional = "try:\n    from fast import spin\nexcept ImportError:\n    def spin(): pass"
    commit(tlbench, {"k.py": PYTHON % optional, ".gitignore": "fast.py\n"})
    tlbench.write("fast.py", MODULE % 1)
    assert "does not cover fast.py" in said(against(tlbench, "k.py", code=3, env=TORCH))


def test_a_header_that_is_new_and_not_yet_added_is_part_of_the_change(tlbench):
    commit(tlbench, {"k.c": KERNEL, "work.h": LIGHT})
    tlbench.write("work.h", '#include "new.h"\n')
    tlbench.write("new.h", LIGHT)
    assert not notes(against(tlbench, "k.c", code=0), "undecided")


def test_the_earlier_version_loads_libraries_from_its_own_run_path(tlbench, tmp_path_factory):
    elsewhere = tmp_path_factory.mktemp("libraries")
    build_library(tlbench, LIGHT, elsewhere / "libspin.so")
    reader = READER.replace("READ", 'dlopen("libspin.so", RTLD_NOW) ? (void)0 : abort()')
    kernel = with_header(f"options: -Wl,-rpath,{elsewhere}")
    commit(tlbench, {"k.c": kernel, "work.h": reader})
    assert notes(against(tlbench, "k.c", code=0, env={"PROJECT": "."}), "against")


def test_environments_and_caches_in_the_work_tree_are_no_part_of_it(tlbench):
    names = ["env/pyvenv.cfg", "env/lib/x", "jit/x", "pkg.egg-info/x"]
    env = commit_reader(tlbench, f'system("cd $PROJECT && cat {" ".join(names)}")', {})
    for name in names:
        tlbench.write(name, "x")
    against(tlbench, "k.c", code=0, env=env | {"TRITON_CACHE_DIR": str(tlbench.folder / "jit")})


def test_an_installed_copy_of_a_changed_module_is_named(tlbench):
    commit(tlbench, {"k/k.py": PYTHON % "from work import spin", "py/work.py": MODULE % 100000})
    for folder in ("py", "site-packages"):
        tlbench.write(f"{folder}/work.py", MODULE % 100001)
    done = against(tlbench, "k/k.py", code=3, env={**TORCH, "PYTHONPATH": "site-packages"})
    assert "today's py/work.py through an installed copy" in said(done)
