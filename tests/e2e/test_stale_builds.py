"""A kernel is judged on its current code: each test checks a right one, which fills the caches,
makes it wrong through something that is not in its own file, and checks again."""

import os
import shutil
import subprocess

import pytest
from conftest import TORCH

HOST = """/* tlbench
op: add
args: a, b, y, n
{keys}
*/
#include <tlbench.h>
{top}
int k(const tlbench_call *c) {{
    const float *a = (const float *)c->args[0].pointer, *b = (const float *)c->args[1].pointer;
    float *y = (float *)c->args[2].pointer;
    for (long i = 0; i < c->args[3].integer; i++) y[i] = a[i] + b[i] + TERM;
    return 0;
}}
"""
DEVICE = "/* tlbench\nop: add\nargs: a, b, y, n\nglobal: n\nlocal: 64\n{keys}\n*/\n{top}\n"
OPENCL = (
    DEVICE + "kernel void k(global const float *a, global const float *b, global float *y, int n)"
    " {{ int i = get_global_id(0); if (i < n) y[i] = a[i] + b[i] + TERM; }}\n"
)
CUDA = DEVICE + "__global__ void k(const float *a, const float *b, float *y, int n) {{}}\n"
RIGHT, WRONG = "#define TERM 0\n", "#define TERM 1\n"
TESTS_FOR_A_FILE = '#if __has_include("t.h")\n' + WRONG + "#else\n" + RIGHT + "#endif\n"


@pytest.fixture(autouse=True)
def own_cache(tlbench):
    tlbench.env["TLBENCH_CACHE"] = str(tlbench.folder / "cache")


def run(tlbench, name, backend="cpu", env=None, size=100):
    flags = ("--set", f"n={size}", "--no-time", "--backend", backend, "--format", "json")
    done = tlbench("run", name, *flags, env=env)
    assert done.code in (0, 1), str(done)
    return next(r for r in done.results if r["kernel"] == name)


def rewrite(tlbench, name, text):
    """Keeps the file's time, as a quick edit or a copy may."""
    path = tlbench.folder / name
    before = path.stat() if path.exists() else None
    tlbench.write(name, text)
    if before:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    "options, top, env, edited",
    [
        ("-Iinc", "#include <t.h>", {}, "inc/t.h"),
        ("", "#include <t.h>", {"CPATH": "inc"}, "inc/t.h"),
        ("", "#include <t.h>", {"C_INCLUDE_PATH": "inc"}, "inc/t.h"),
        ("-iquote inc", '#include "t.h"', {}, "inc/t.h"),
        ("-isystem inc", "#include <t.h>", {}, "inc/t.h"),
        ("-include inc/t.h", "", {}, "inc/t.h"),
        ("", '#define NAME "inc/t.h"\n#include NAME', {}, "inc/t.h"),
        ("", "#include <t.h>", {"CPATH": "a b:inc"}, "a b/t.h"),
        ("", TESTS_FOR_A_FILE, {"CPATH": "later"}, "later/t.h"),
    ],
)
def test_a_header_of_a_host_function(tlbench, options, top, env, edited):
    tlbench.write("inc/t.h", RIGHT)
    tlbench.write("k.c", HOST.format(keys=f"options: {options or '-O2'}", top=top))
    first = run(tlbench, "k.c", env=env)
    assert first["status"] == "pass"
    rewrite(tlbench, edited, WRONG)
    second = run(tlbench, "k.c", env=env)
    assert second["status"] == "fail"
    assert "NAME" in top or second["source_hash"] != first["source_hash"]


def make_library(tlbench, term, folder="own"):
    tlbench.write(f"{folder}/g.c", f"float g(void) {{ return {term}; }}\n")
    for command in ("cc -fPIC -c g.c", "ar rcs libterm.a g.o"):
        subprocess.run(command.split(), cwd=tlbench.folder / folder, check=True)


@pytest.mark.parametrize(
    "options, env, remade",
    [
        ("-Wl,own/libterm.a", {}, "own"),
        ("own/g.o", {}, "own"),
        ("own/g.c", {}, "own"),
        ("-Lown -lterm", {}, "own"),
        ("-l:libterm.a", {"LIBRARY_PATH": "first:own"}, "first"),
        ("-lterm", {"LIBRARY_PATH": "own"}, "own"),
    ],
)
def test_what_is_linked(tlbench, options, env, remade):
    make_library(tlbench, 0)
    top = "float g(void);\n#define TERM g()"
    tlbench.write("k.c", HOST.format(keys=f"options: {options}", top=top))
    first = run(tlbench, "k.c", env=env)
    assert first["status"] == "pass"
    make_library(tlbench, 1, remade)
    second = run(tlbench, "k.c", env=env)
    assert second["status"] == "fail" and second["source_hash"] != first["source_hash"]


def test_paths_in_options_start_from_the_kernels_folder(tlbench):
    make_library(tlbench, 0, ".")
    make_library(tlbench, 1, "new")
    tlbench.write("new/inc/t.h", "float g(void);\n#define TERM g()\n")
    keys = "options: -iquote inc -Wl,libterm.a"
    tlbench.write("new/k.c", HOST.format(keys=keys, top='#include "t.h"'))
    assert run(tlbench, "new/k.c")["status"] == "fail"


@pytest.mark.parametrize(
    "options, top, right, wrong",
    [
        (
            "-O2",
            r'__asm__(".section .rodata\nterm: .incbin \"data\"\n.text");'
            '\nextern const char term __attribute__((visibility("hidden")));\n#define TERM term',
            "\0",
            "\1",
        ),
        ('"@data"', "", "-DTERM=0", "-DTERM=1"),
    ],
)
def test_a_file_that_no_dependency_list_shows(tlbench, options, top, right, wrong):
    tlbench.write("k.c", HOST.format(keys=f"options: {options}", top=top))
    for contents, status in ((right, "pass"), (wrong, "fail")):
        rewrite(tlbench, "data", contents)
        assert run(tlbench, "k.c")["status"] == status


def test_an_unchanged_source_is_compiled_once_and_a_wrappers_variable_counts(tlbench):
    tlbench.write("wrap", '#!/bin/sh\necho " $* " >>calls\nexec cc -DTERM=$MY_TERM "$@"\n')
    (tlbench.folder / "wrap").chmod(0o755)
    tlbench.write("k.c", HOST.format(keys="", top="#include <math.h>"))
    for term, status, compiles in (("0", "pass", 1), ("0", "pass", 1), ("1", "fail", 2)):
        assert run(tlbench, "k.c", env={"CC": "./wrap", "MY_TERM": term})["status"] == status
        assert (tlbench.folder / "calls").read_text().count(" -c ") == compiles


def test_a_header_that_is_edited_during_the_compile(tlbench):
    edit = 'case " $* " in *" -c "*) [ ! -e next.h ] || mv next.h t.h;; esac'
    tlbench.write("wrap", f'#!/bin/sh\n{edit}\nexec cc "$@"\n')
    (tlbench.folder / "wrap").chmod(0o755)
    tlbench.write("k.c", HOST.format(keys="compiler: ./wrap", top='#include "t.h"'))
    tlbench.write("next.h", RIGHT)
    for status in ("pass", "fail"):
        tlbench.write("t.h", WRONG)
        assert run(tlbench, "k.c")["status"] == status


@pytest.mark.parametrize(
    "top, env, edited",
    [
        ('#/**/inc\\\nlude "inc/t.h" // include', {}, "inc/t.h"),
        (TESTS_FOR_A_FILE, {}, "t.h"),
        ("#include <t.h>", {"POCL_EXTRA_BUILD_FLAGS": "-I{}/inc"}, "inc/t.h"),
    ],
)
def test_a_header_of_an_opencl_kernel(tlbench, top, env, edited):
    tlbench.need("opencl")
    if env and "pocl" not in tlbench("devices", "--format", "json").out.lower():
        pytest.skip("no PoCL")
    env = {name: value.format(tlbench.folder) for name, value in env.items()}
    tlbench.write("inc/t.h", RIGHT)
    tlbench.write("k.cl", OPENCL.format(keys="", top=top))
    assert run(tlbench, "k.cl", "opencl", env)["status"] == "pass"
    rewrite(tlbench, edited, WRONG)
    assert run(tlbench, "k.cl", "opencl", env)["status"] == "fail"


NEEDS_NVCC = "void launch() { k<<<1, 1>>>(0, 0, 0, 0); }\n"


@pytest.mark.parametrize(
    "name, arch, top, tail, edited",
    [
        ("k.hip", "gfx90a", "#include <t.h>", "", "inc/t.h"),
        ("k.cu", "sm_80", '#if __has_include("t.h")\n#error edited\n#endif', "", "t.h"),
        ("k.cu", "sm_80", "#include <t.h>", NEEDS_NVCC, "inc/t.h"),
    ],
)
def test_a_header_of_a_cuda_or_hip_kernel(tlbench, name, arch, top, tail, edited):
    if tail and not shutil.which("nvcc"):
        pytest.skip("no nvcc")
    env = {"CPATH": str(tlbench.folder / "inc")} if "/" in edited else {}
    tlbench.write("inc/t.h", RIGHT)
    tlbench.write(name, CUDA.format(keys="", top=top) + tail)
    command = ("check", name, "--compile-only", "--arch", arch)
    first = tlbench(*command, env=env)
    if first.code == 3:
        pytest.skip(f"no compiler for {arch}")
    assert first.code == 0, str(first)
    assert list((tlbench.folder / "cache").glob("*/*"))
    rewrite(tlbench, edited, "#error edited\n")
    assert "edited" in str(tlbench(*command, env=env, code=1))


C_OP = """#include <tlbench/op.h>
#include <stdio.h>
{top}
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *y) {{
    double b, term = TERM;
    op_read(c, 0, first, end - first, y->value);
    for (int64_t i = 0; i < end - first; i++) {{
        op_read(c, 1, first + i, 1, &b);
        y->value[i] += b + term;
    }}
}}
OP_DEFINE(my_add) = {{.dtypes = "f32", .params = {{{{"n", OP_SIZE}}}},
    .flops = "1e7 * n", .rows = "n",
    .inputs = {{{{"a", "n"}}, {{"b", "n"}}}}, .outputs = {{{{"y", "n"}}}}, .compute = compute}};
"""
READS_A_FILE = """static int read_term(void) {
    FILE *file = fopen("inc/t.h", "r");
    int term = -1;
    if (fscanf(file, "#define TERM %d", &term) != 1) term = -1;
    fclose(file);
    return term;
}
#define TERM read_term()"""
PLAIN = HOST.format(keys="", top=RIGHT)


@pytest.mark.parametrize("top, remembered", [("#include <t.h>", True), (READS_A_FILE, False)])
def test_a_c_op_and_its_remembered_verdicts(tlbench, top, remembered):
    tlbench.write("op.c", C_OP.format(top=top))
    tlbench.write("k.c", PLAIN.replace("op: add", "op: ./op.c"))
    for contents, status in ((RIGHT, "pass"), (WRONG, "fail")):
        rewrite(tlbench, "inc/t.h", contents)
        assert run(tlbench, "k.c", env={"CPATH": "inc"}, size=1000)["status"] == status
        assert bool(list(tlbench.folder.glob("cache/verdicts/*"))) == remembered


PYTHON_OP = """from parts import term
OP = {"inputs": {"a": "n", "b": "n"}, "outputs": {"y": "n"}, "dtypes": "f32"}
def reference(a, b):
    return a + b + term.TERM
"""
PYTHON_KERNEL = """# tlbench
# op: add
# args: a, b
from parts import term
def k(a, b):
    return a + b + term.TERM
"""


@pytest.mark.parametrize("name", ["k.c", "k.py"])
def test_a_module_whose_pyc_file_looks_current(tlbench, name):
    tlbench.write("op.py", PYTHON_OP)
    tlbench.write("k.c", PLAIN.replace("op: add", "op: ./op.py"))
    tlbench.write("k.py", PYTHON_KERNEL)
    tlbench.write("parts/term.py", "TERM = 0\n")
    compile_all = [TORCH["TLBENCH_PYTHON"], "-m", "compileall", "-q", "parts"]
    subprocess.run(compile_all, cwd=tlbench.folder, check=True)
    first = run(tlbench, name, env=TORCH)
    rewrite(tlbench, "parts/term.py", "TERM = 1\n")
    second = run(tlbench, name, env=TORCH)
    assert (first["status"], second["status"]) == ("pass", "fail")
    identity = "source_hash" if name == "k.py" else "case_options"
    assert first[identity] != second[identity]


def test_two_ops_keep_their_own_modules_of_one_name(tlbench):
    for term, folder in enumerate(("old", "new")):
        tlbench.write(f"{folder}/{folder}.py", PYTHON_OP)
        tlbench.write(f"{folder}/parts/term.py", f"TERM = {term}\n")
        tlbench.write(f"{folder}/k.c", PLAIN.replace("op: add", f"op: ./{folder}.py"))
    flags = ("--set", "n=100", "--no-time", "--backend", "cpu", "--format", "json")
    done = tlbench("run", "old/k.c", "new/k.c", *flags, env=TORCH, code=1)
    assert [r["kernel"] for r in done.failures] == ["new/k.c"]
