"""Futhark's entry points as kernels, with the real compiler. tests/kernels has wrong and right
ones. Each build takes a second or more, so one program serves as many tests as it can."""

import json
import shutil

import pytest
from conftest import TORCH
from stub_drivers import DRIVER, driver_names, library

ONE_CASE = ("--set", "n=150", "--pattern", "signed", "--backend", "cpu", "--format", "json")
HEADER = "-- tlbench\n-- op: add\n-- args: a, b\n\n"

# scaled = x * scale + shift, picked = ids[0], and kept = ids.
MIXED_OP = r"""#include <tlbench/op.h>
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t count = op_int(c, 0) * op_int(c, 1);
    op_read(c, 0, 0, count, out[0].value);
    for (int64_t i = 0; i < count; i++)
        out[0].value[i] = out[0].value[i] * 0.5 + 0.1;
    op_read(c, 1, 0, 1, out[1].value);
    op_read(c, 1, 0, op_int(c, 0), out[2].value);
}
OP_DEFINE(mixed) = {
    .dtypes = "f16",
    .params = {{"rows", OP_SIZE}, {"cols", OP_SIZE}},
    .inputs = {{"x", "rows, cols"}, {"ids", "rows", .dtype = "i32"}},
    .outputs = {{"scaled", "rows, cols", .dtype = "f64"}, {"picked", "1", .dtype = "i64"},
                {"kept", "rows", .dtype = "i32"}},
    .ranges = {{"ids", "1", "1000"}},
    .rows = "1",
    .compute = compute,
};
"""
MIXED = """def pick (ids: []i32) (at: u8) = i64.i32 ids[i64.u8 at]

entry mixed (rows: i64) (x: [rows][]f16) (ids: []i32) (scale: f16) (shift: f64) (at: u8) =
  let zero v = 0 * f64.i64 (pick ids (at + u8.f16 (f16.abs v / 4)))
  let one v = f64.f16 v * f64.f16 scale + shift + zero v
  in (map (map one) x, i64.i32 ids[0], ids)
"""
RIGHT_ARGS = "rows, x, ids, f16(0.5), f64(0.1), 0"


@pytest.fixture(autouse=True)
def compiler(tlbench):
    tlbench.need_futhark()


def test_the_examples_are_ranked_against_built_in_kernels_and_pytorch(tlbench):
    tlbench.copy_example("futhark")
    files = ["sum_squares.fut", "matmul_bias_relu_sum.fut"]
    flags = ("--suite", "cases.yaml", "--baselines", "--backend", "cpu", "--format", "json")
    results = tlbench("run", *files, *flags, code=0, env=TORCH).results
    for name in files:
        op = name.removesuffix(".fut")
        timed = {r["kernel"] for r in results if r["op"] == op and r["median_ns"]}
        assert timed >= {name, f"{op}/cpu", f"{op}/pytorch"}


def test_nested_parallelism_over_many_shapes(tlbench):
    """It leaves tasks in the queues of Futhark's scheduler, which then cannot be shut down."""
    tlbench.copy_example("futhark")
    tlbench("check", "sum_squares.fut", "--backend", "cpu", "--timeout", "20", code=0)


def run_mixed(tlbench, backend, kernels, *flags, cases="{rows: 9, cols: 7}", code):
    """The result of each of `kernels`, which are names with their args, for each case."""
    tlbench.need(backend)
    tlbench.write("mixed.c", MIXED_OP)
    tlbench.write("k.fut", MIXED)
    listed = [{"name": name, "args": args} for name, args in kernels.items()]
    tlbench.write("k.yaml", json.dumps({"op": "mixed.c", "kernels": listed}))
    tlbench.write("cases.yaml", f"cases:\n- op: mixed.c\n  params: {cases}\n")
    flags += ("--suite", "cases.yaml", "--backend", backend, "--format", "json")
    results = tlbench("run", "k.yaml", *flags, code=code).results
    return {name: [r for r in results if r["kernel"].endswith(f"#{name}")] for name in kernels}


@pytest.mark.parametrize("backend", ["cpu", "opencl"])
def test_scalars_tuples_and_a_failure_that_spoils_no_later_case(tlbench, backend):
    """With 9 rows an index is out of bounds, inside the parallel part."""
    kernels = {"k": RIGHT_ARGS.removesuffix("0") + "9"}
    cases = "{rows: [20, 9, 21], cols: 3000}"
    results = run_mixed(tlbench, backend, kernels, "--no-time", cases=cases, code=1)["k"]
    assert [r["cause"] or r["status"] for r in results] == ["pass", "exception", "pass"]
    assert results[1]["reason"] == "k.fut:1:42: index [9] out of bounds for array of shape [9]"


def test_an_opencl_queue_stays_held_while_results_are_allocated(tlbench):
    tlbench.need("opencl")
    right = "entry f_f32 [n] (a: [n]f32) (b: [n]f32) = map2 (+) a b\n"
    tlbench.write("k.fut", HEADER + "entry f_i32 (a: i32) = a\n" + right)  # the dtype chooses
    flags = ("--set", "n=150", "--kernel", "none", "--backend", "opencl", "--format", "json")
    [result] = tlbench("run", "k.fut", *flags, code=0).results
    assert result["held"] and result["median_ns"] > 0


def test_arguments_that_do_not_fit(tlbench):
    expected = {
        "rows, x, ids": "mixed has 6 parameters, but args has 3",
        "rows, ids, x, 0.5, 0.1, 0": "has the type [][]f16, but argument 2 is [9]i32",
        "rows, x, ids, 0.5, 0.1, 256": "at of mixed has the type u8, which cannot hold 256",
        "0.5, x, ids, 0.5, 0.1, 0": "rows of mixed has the type i64, but argument 1 is f64",
        "cols, x, ids, 0.5, 0.1, 0": "do not fit its arguments, rows = 7, x: [9][7]f16",
    }
    kernels = {f"k{i}": args for i, args in enumerate(expected)}
    found = run_mixed(tlbench, "cpu", kernels, "--no-time", code=1)
    for [result], words in zip(found.values(), expected.values(), strict=True):
        assert result["cause"] == "mismatch"
        assert result["reason"].startswith("k.fut:3: ") and words in result["reason"]


def test_an_edit_of_an_indirect_import_is_built(tlbench):
    """The compiler takes `..` off the path, and does not follow the link."""
    tlbench.write("k.fut", HEADER + 'module S = import -- a comment\n "lib/sum"\nentry f = S.sum\n')
    tlbench.write("far/lib/sum.fut", 'import "../cut"\ndef sum (a: []f32) b = cut (map2 (+) a b)\n')
    (tlbench.folder / "lib").symlink_to("far/lib")
    tlbench.write("cut.fut", "def cut (y: []f32) = y\n")
    [right] = tlbench("check", "k.fut", *ONE_CASE, code=0).results
    tlbench.write("cut.fut", "def cut (y: []f32) = y[1:]\n")
    [wrong] = tlbench("check", "k.fut", *ONE_CASE, code=1).results
    assert wrong["reason"] == "k.fut:7: result 1 of f is [149]f32, but its output is [150]f32"
    assert wrong["source_hash"] != right["source_hash"]


def test_the_compiler_runs_again_only_when_it_has_changed(tlbench):
    doctor = tlbench("doctor", "--backend", "cpu", "--format", "json").json
    real = doctor["checks"][0]["advice"][0].split(", ", 1)[1]
    script = f'#!/bin/sh\necho "$1" >>calls\nexec "{real}" "$@"\n'
    (tlbench.folder / tlbench.write("futhark", script)).chmod(0o755)
    tlbench.write("k.fut", HEADER + "entry f (a: {x: f32}) = a.x\n")  # so no C is compiled

    def count_compiles():
        tlbench("check", "k.fut", *ONE_CASE, code=1, env={"TLBENCH_FUTHARK": "./futhark"})
        return (tlbench.folder / "calls").read_text().count("multicore")

    assert [count_compiles(), count_compiles()] == [1, 1]
    tlbench.write("futhark", script + "# another release\n")
    assert count_compiles() == 2


@pytest.mark.parametrize(
    "code, reason",
    [
        ("entry f (a: []f32) =\n  map (+ bb) a", 'sub/k.fut:6:10: unknown name "bb"'),
        ('import "gone"', 'sub/k.fut:5:1: could not read file "sub/gone.fut"'),
        ("entry f (a: ([]f32, []f32)) = a.0", "sub/k.fut:5: parameter 1 of f has the opaque type"),
        ("entry f (a: []f32) = zip a a", "sub/k.fut:5: result 1 of f has the opaque type"),
        ("def f (a: f32) = a", "sub/k.fut has no entry point"),
        ("entry f (a: f32) = a\nentry g (a: f32) = a", "`entry` must name one: f, g"),
    ],
)
def test_a_program_that_does_not_build(tlbench, code, reason):
    tlbench.write("sub/k.fut", HEADER + code + "\n")
    [result] = tlbench("check", "sub/k.fut", *ONE_CASE, code=1).results
    assert result["status"] == "build_error" and reason in result["reason"]


@pytest.mark.parametrize(
    "source, words",
    [
        ("entry f (a: f32) = a\n", "add a comment that starts with '-- tlbench'"),
        (HEADER.replace("a, b", "a, struct(b, n)"), "k.fut:2: argument 2 is neither a tensor nor"),
        (HEADER.replace("args: a, b", "launch: [{args: a}]"), "k.fut:3: a Futhark kernel is one"),
    ],
)
def test_a_bad_header(tlbench, source, words):
    assert words in " ".join(tlbench("check", tlbench.write("k.fut", source), code=2).err.split())


def test_a_missing_compiler_is_a_skip_that_names_the_cure(tlbench):
    env = {"TLBENCH_FUTHARK": "nothing"}
    [result] = tlbench("check", tlbench.write("k.fut", HEADER), *ONE_CASE, code=3, env=env).results
    assert result["status"] == "skip" and "`tlbench-install futhark`" in result["reason"]
    advice = tlbench("doctor", "--backend", "cpu", "--format", "json", code=0, env=env).out
    assert "`tlbench-install futhark`" in advice


# What Futhark's code needs beside tlbench's own calls. Code that asks for a context of its own does
# not load. Code fails that asks for a second stream or for managed memory, or copies on no stream.
FUTHARK_CALLS = r"""
int cuCtxGetCurrent(void **context) { return *context = &launched, 0; }
int cuMemcpyAsync(void *to, void *from, size_t n) { return !memcpy(to, from, n); }
int cuMemcpyHtoD_v2(void) { return 1; }
int cuMemcpyDtoH_v2(void) { return 1; }
int cuGetExportTable(void) { return 1; } /* NVRTC asks */
int cuMemAllocManaged(void) { return 1; }
int cuStreamCreate(void) { static int made; return made++; }
int cuModuleLoadData(void **module, char *ptx) { return !strstr(ptx, ".entry"); }
"""


def test_the_cuda_target_on_a_stub_driver(tlbench):
    """The driver runs no kernel, so the program only copies. NVRTC is the real one."""
    if not shutil.which("nvcc"):
        pytest.skip("no CUDA toolkit")
    idle = "CtxPushCurrent_v2 CtxPopCurrent_v2 CtxDestroy_v2 EventElapsedTime_v2 FuncSetAttribute"
    names = driver_names() | {f"cu{name}" for name in idle.split()}
    soname = "-Wl,-soname,libcuda.so.1"
    library(tlbench, "driver/libcuda.so.1", DRIVER + FUTHARK_CALLS, names, soname)
    folder = str(tlbench.folder / "driver")
    env = {"LD_LIBRARY_PATH": folder, "LIBRARY_PATH": folder, "ARCH": "80"}
    tlbench.write("k.fut", "-- tlbench\n-- op: cumsum\n-- args: x\nentry f (x: []f32) = copy x\n")
    flags = ("--set", "rows=50,cols=1", "--pattern", "signed", "--backend", "cuda")
    tlbench("check", "k.fut", *flags, code=0, env=env)


@pytest.mark.parametrize(
    "encoding, line_end, words",
    [
        ("utf-8-sig", "\n", "byte order mark"),
        ("utf-16", "\n", "byte order mark"),
        ("utf-8", "\r", "CR"),
    ],
)
def test_a_file_that_the_compiler_cannot_read_is_told_why(tlbench, encoding, line_end, words):
    source = HEADER + "entry add = map2 (f32.+)\n"
    (tlbench.folder / "k.fut").write_bytes(source.replace("\n", line_end).encode(encoding))
    (failure,) = tlbench("check", "k.fut", *ONE_CASE, code=1).failures
    assert failure["status"] == "build_error" and words in failure["reason"]
