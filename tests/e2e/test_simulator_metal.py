"""Metal on the simulator: its library, its entries and arguments, and who is blamed when a source
does not build. tests/kernels has the faults that the simulator finds in it."""

import re

import pytest
from conftest import ROOT

BUILTINS = (ROOT / "tests/simulator/builtins.metal").read_text()
ADD = """/* tlbench
op: add
args: a, b, y
global: n
local: 64
*/
#include <metal_stdlib>
using namespace metal;
// declarations
kernel void add(device const float *a, device const float *b, device float *y,
                uint i [[thread_position_in_grid]]) {
    // statement
    y[i] = a[i] + b[i];
}
"""
STATEMENT_LINE = "k.metal:12"
EXCHANGE = "{} t[i] = a[i]; simdgroup_barrier(mem_flags::{}); if (t[i ^ 1] > 9) return;"
CONSTANTS = "constant int first [[function_constant(3 + 4)]]; constant int next = first + 1;"


def add(statement="", declarations="", header="", source=ADD):
    source = source.replace("// statement", statement).replace("// declarations", declarations)
    return source.replace("*/", f"{header}\n*/", 1) if header else source


def simulate(tlbench, source, code):
    path = tlbench.write("k.metal", source)
    flags = ("--backend", "sim", "--set", "n=90", "--pattern", "signed", "--format", "json")
    return tlbench("check", path, *flags, code=code).results


@pytest.mark.parametrize("entry", re.findall(r"(?m)^BEGIN\((\w+)\)", BUILTINS))
def test_the_library_gives_what_is_specified(tlbench, entry):
    """A wrong output is the number of the line that failed, counted with the entry's line."""
    results = simulate(tlbench, add(header=f"entry: {entry}", source=BUILTINS), 0)
    assert {(r["device"], r["status"]) for r in results} == {("sim:0", "pass")}


def test_a_library_function_that_is_wrong_would_be_seen(tlbench):
    source = BUILTINS.replace("simd_sum(lane) == 496", "simd_sum(lane) == 497")
    assert simulate(tlbench, add(header="entry: groups", source=source), 1)


def test_starters_pass_and_the_verdict_says_that_apple_took_no_part(simulating):
    for op, dtype, sizes in [("sum_squares", "bf16", "n=700"), ("quantize_q8_0", "f32", "n=64")]:
        simulating(
            "new", op, "--lang", "metal", "--dtype", dtype, "--output", f"{op}.metal", code=0
        )
        out = simulating("check", f"{op}.metal", "--set", sizes, "--backend", "sim", code=0).out
        assert "on the simulator alone" in out
        assert "Apple's compiler and hardware took no part" in out
    stored = simulating("report", "--format", "json", code=0).out
    assert "what Apple's compiler and hardware make of it" in stored
    assert "only on the simulator" in simulating("run", f"{op}.metal", "--set", sizes, code=3).err
    assert "no f64" in simulating("new", "matmul", "--lang", "metal", "--dtype", "f64", code=2).err


@pytest.mark.parametrize(
    ("source", "named"),
    [
        (add("texture2d<float> t;"), "texture2d"),
        (add("i += pack_float_to_unorm4x8(0);"), "pack_float_to_unorm4x8"),
        (add(declarations="#include <metal_tensor>"), "metal_tensor"),
        (ADD.replace("uint i", "sampler s [[sampler(0)]], uint i"), "[[sampler]]"),
        (add("i *= root;", "constant float root = exp(0.0);"), "'root'"),
        (add("", "struct S { int f() { return 1; } int f() device { return 2; } };"), "differ"),
        (add("threadgroup float t[8200]; t[i] = 1;"), "32 KiB"),
    ],
    ids=lambda part: part if len(part) < 30 else "",
)
def test_what_the_simulator_lacks_is_a_named_skip(tlbench, source, named):
    results = simulate(tlbench, source, 3)
    assert results
    assert all(r["status"] == "skip" and named in r["reason"] for r in results)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (add("i += misspelt;"), [STATEMENT_LINE, "misspelt"]),
        (add("double d = 0;"), [STATEMENT_LINE, "no double"]),
        (add("i += as_type<ushort>(a[i]);"), [STATEMENT_LINE, "as_type"]),
        (add("i += next;", CONSTANTS), ["'first' has no value", "spec: {7: 1}"]),
        (add("i += next;", CONSTANTS, "spec: {7: 1 << 40}"), ["does not fit"]),
        (add(header="entry: ad"), ["did you mean 'add'"]),
        (ADD.replace("kernel", "template <class T> kernel"), ["is a template"]),
        (ADD.replace("a, b, y", "a, b, y, n"), ["4 arguments, but add takes 3"]),
    ],
    ids=lambda part: part[-1] if isinstance(part, list) else "",
)
def test_a_mistake_is_a_build_error_that_names_it(tlbench, source, words):
    failure = simulate(tlbench, source, 1)[0]
    assert failure["status"] == "build_error"
    assert all(word in failure["reason"] for word in words)


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("float2 v = a[i]; v[i % 3] = 0; y[i] = v.x;", "bounds"),
        ("float2 v; v.x = 0; i += v.x * v.y;", "unset"),
        ("i = simd_broadcast(i, i % 32);", "subgroup"),
        (EXCHANGE.format("threadgroup float t[96];", "mem_device"), "race"),
        (EXCHANGE.format("device float *t = y;", "mem_threadgroup"), "race"),
    ],
)
def test_a_fault_in_a_library_type_or_function_names_the_users_line(tlbench, statement, cause):
    failure = simulate(tlbench, add(statement), 1)[0]
    assert failure["cause"] == cause
    assert STATEMENT_LINE in failure["reason"]


def test_a_function_constant_is_part_of_the_build_and_may_be_left_out(tlbench):
    statement = "if (is_function_constant_defined(first)) { if (next != 5) return; }"
    for header, code in [("spec: {7: 4}", 0), ("spec: {7: 5}", 1), ("", 0)]:
        simulate(tlbench, add(statement, CONSTANTS, header), code)


def test_a_template_takes_macros_and_a_reference_takes_bytes_or_a_buffer(tlbench):
    other = "kernel void other(texture2d<float> t [[texture(0)]]) {}\ntemplate <class T, int N>"
    source = add(
        "if (T(first) != T(a[0]) || size.z != N) return;", other, "entry: add<TLBENCH_T, 3>"
    )
    source = source.replace("uint i", "constant T &first, constant uint3 &size, uint i")
    simulate(tlbench, source.replace("a, b, y", "a, b, y, a, uint3(1, 2, 3)"), 0)


def test_a_kernel_may_share_its_name_with_other_functions(tlbench):
    source = add(declarations="float rotate(float x) { return x; }")
    simulate(tlbench, source.replace("void add", "void rotate"), 0)


def test_a_group_beyond_the_kernels_own_limit_fails(tlbench):
    source = ADD.replace("kernel void", "[[kernel, max_total_threads_per_threadgroup(32)]] void")
    assert "max_total_threads_per_threadgroup" in simulate(tlbench, source, 1)[0]["reason"]


def test_doctor_says_that_metal_needs_clang(tlbench):
    out = tlbench("doctor", "--backend", "sim", env={"PATH": "/nonexistent"}).out
    assert re.search(r"clang 14 or later for OpenCL C, HIP and\s+Metal", out)


def test_a_draft_leaves_out_the_positions_and_passes(tlbench):
    tlbench.write("bare.metal", ADD[ADD.index("#include") :].replace("*y,", "*y [[buffer(2)]],"))
    tlbench("new", "--from", "bare.metal", "--output", "k.yaml", code=0)
    tlbench("check", "k.yaml", "--backend", "sim", "--set", "n=90", code=0)
