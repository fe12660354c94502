"""Arguments as real launchers pass them: structs, vectors, pointer offsets and tensor maps."""

import subprocess

import pytest
from conftest import ROOT, TORCH
from test_compile_only import need_compiler

ONE_CASE = ("--set", "n=1024", "--no-time", "--format", "json")
HOPPER = ("--dry-run", "--arch", "sm_90a", "--quick")


def header(args, more="", op="add"):
    return f"/* tlbench\nop: {op}\nargs: {args}\n{more}\n*/\n"


HOST = """#include <stdbool.h>
#include <tlbench.h>
typedef struct { _Alignas(16) float x; float y, z, w; } float4;
typedef struct {
    bool on;
    const float *a;
    struct { short s; double d; signed char c; } inner;
    unsigned short half;
    float4 scale;
    char unused[3];
    _Alignas(32) int n;
    unsigned big;
    const float *b_end, *nothing;
    float *y;
} params;
int add(const tlbench_call *call) {
    const params *p = call->args[0].pointer;
    if (call->shapes[0].dims[0] != sizeof(*p) || p->on != 1 || p->inner.s != -2 ||
        p->inner.d != 0.1 || p->inner.c != -3 || p->half != 0x3F80 || p->scale.w != 4 ||
        p->unused[2] || p->big != 4000000000U || p->nothing || call->args[1].integer != 65535)
        return 1;
    for (int i = 0; i < p->n; i++)
        p->y[i] = p->a[i] + p->b_end[i - p->n];
    return 0;
}
"""
PARAMS = (
    "struct(bool(7), a, struct(i16(-2), f64(0.1), i8(-3)), bf16(1), float4(1, 2, 3, 4), zeros(3), "
    "alignas(32, n), u32(4000000000), b + n, null, y)"
)


def test_a_struct_is_laid_out_as_the_compiler_does(tlbench):
    tlbench.write("k.c", header(f"{PARAMS}, u16(65535)") + HOST)
    tlbench("check", "k.c", "--quick", code=0)
    results = tlbench("run", "k.c", "--set", "n=4096", "--format", "json", code=0).results
    assert [r["median_ns"] > 0 for r in results if r["kernel"] == "k.c"] == [True]


def test_a_struct_can_be_passed_by_pointer(tlbench):
    source = HOST.replace("call->args[1].integer != 65535", "0")
    tlbench.write("k.c", header(f"pointer_to({PARAMS})") + source)
    tlbench("run", "k.c", "--set", "n=4096", code=0)


OPENCL = """typedef struct { char c; float4 v; long n; } settings;
kernel void add(global const float *a, global const float *b, global float *y, uint3 size,
                settings s, constant settings *again, short small, uchar flag) {
    int i = get_global_id(0);
    bool arrived = size.z == 4000000000U && s.c == -1 && s.v.w == 4 && again->n == size.x &&
                   small == -5 && flag == 200;
    if (i < s.n) y[i] = arrived ? a[i] + b[i] : 0;
}
"""
SETTINGS = "struct(i8(-1), float4(1, 2, 3, 4), i64(n))"


@pytest.mark.parametrize("vector", ["uint3", "struct"])
def test_opencl_takes_vectors_structs_and_small_integers(tlbench, vector):
    tlbench.need("opencl")
    args = f"a, b, y, {vector}(n, 1, 4000000000), {SETTINGS}, pointer_to({SETTINGS}), -5, u8(200)"
    tlbench.write("k.cl", header(args, "global: n") + OPENCL)
    tlbench("run", "k.cl", *ONE_CASE, code=0)


def test_opencl_is_told_of_a_struct_of_the_wrong_size(tlbench):
    tlbench.need("opencl")
    args = f"a, b, y, uint3(n, 1, 1), struct(i8(-1), n), pointer_to({SETTINGS}), -5, 200"
    tlbench.write("k.cl", header(args, "global: n") + OPENCL)
    failure = tlbench("run", "k.cl", *ONE_CASE, code=1).failures[0]
    assert failure["status"] == "build_error"
    assert "is 8 bytes (i8 at 0, i32 at 4)" in failure["reason"]
    assert "is a value of 48 bytes" in failure["reason"]


SHADER = """#version 450
layout(local_size_x = 64) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer Y { float y[]; };
layout(std430, binding = 3) readonly buffer S { int count; float one; };
#ifdef VULKAN
layout(push_constant)
#else
layout(std140, binding = 0)
#endif
uniform P { uvec3 size; float gain; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < size.y && i < count) y[i] = gain * a[i] + one * b[i];
}
"""


@pytest.mark.parametrize("backend", ["vulkan", "opengl"])
def test_a_shader_takes_structs_and_aligned_offsets(tlbench, backend):
    tlbench.need(backend)
    rest = "pointer_to(struct(n / 2, 1.0)), struct(uint3(0, n / 2, 0), 1.0)"
    stages = f"global: n / 2\nlaunch:\n- {{}}\n- args: a + n / 2, b + n / 2, y + n / 2, {rest}"
    tlbench.write("k.comp", header(f"a, b, y, {rest}", stages) + SHADER)
    tlbench("run", "k.comp", "--backend", backend, *ONE_CASE, code=0)
    odd = tlbench("run", "k.comp", "--backend", backend, "--set", "n=2", "--format", "json")
    assert odd.code == 3 and "an offset into a must be a multiple of" in odd.results[0]["reason"]


def test_python_gets_what_follows_an_offset_as_one_row(tlbench):
    tlbench.write(
        "k.py",
        "# tlbench\n# op: add\n# args: a, b, y, b + 1, y + 1\n"
        "def add(a, b, y, b_rest, y_rest):\n"
        "    y[0] = a[0] + b[0]\n    y_rest.copy_(a[1:] + b_rest)\n",
    )
    tlbench("run", "k.py", "--backend", "cpu", *ONE_CASE, env=TORCH, code=0)


CUDA = """#include <cuda.h>
struct alignas(16) Params {
    const float *a, *b; float *y; bool flag; short small; float2 gain; int n;
};
__global__ void add(Params p, uint3 size, const __grid_constant__ CUtensorMap map,
                    const CUtensorMap *other) {}
"""
GOOD = {
    "struct": "alignas(16, struct(a, b + 4, y, bool(1), i16(2), float2(1, 2), n))",
    "vector": "struct(n, 1, 4000000000)",
    "map": "tensor_map(a, box=[32])",
    "other": "pointer_to(tensor_map(b + 4, dims=[8, 5, 2], box=[8, 4, 2], swizzle=32, fill=nan))",
}


def preview(tlbench, code, **changes):
    need_compiler(tlbench, "sm_90a")
    args = ", ".join((GOOD | changes).values())
    tlbench.write("k.cu", header(args, "global: n\nlocal: 64") + CUDA)
    done = tlbench("check", "k.cu", "--set", "n=1000", *HOPPER, code=code)
    return " ".join((done.out + done.err).split())


def test_a_launch_is_previewed_without_a_gpu(tlbench):
    shown = preview(tlbench, 0)
    for words in (
        "for add f32 n=1000 on sm_90a",
        "= 48 bytes at 0 a = input f32[1000] at 8 b + 4 = element 4 of input f32[1000]",
        "at 24 bool(1) = 1 as bool at 26 i16(2) = 2 as i16 at 32 1 = 1 as f32",
        "type=f32, dims=[1000], strides=[], box=[32], swizzle=0",
        "a pointer to 128 bytes",
        "dims=[8, 5, 2], strides=[32, 160], box=[8, 4, 2], swizzle=32, fill=nan",
    ):
        assert words in shown
    assert not (tlbench.folder / "tlbench.db").exists()


@pytest.mark.parametrize(
    "changes, words",
    [
        ({"struct": "struct(a, b, y, n)"}, "is 32 bytes (a pointer at 0, a pointer at 8"),
        ({"struct": "y"}, "is a value of 48 bytes: write struct(...)"),
        ({"vector": "struct(1.0, 1.0, 1.0)"}, "is a vector of 3 u32"),
        ({"map": "a"}, "write tensor_map(...)"),
        ({"other": "tensor_map(b, box=[32])"}, "pointer_to(...) passes its address"),
    ],
)
def test_arguments_are_held_against_the_parameters(tlbench, changes, words):
    assert words in preview(tlbench, 1, **changes)


@pytest.mark.parametrize(
    "written, words",
    [
        ("tensor_map(a)", "needs its box"),
        ("tensor_map(a, [32])", "name each part"),
        ("tensor_map(n, box=[32])", "starts with a tensor"),
        ("tensor_map(a, box=[32], swizle=32)", "did you mean 'swizzle'"),
        ("tensor_map(a, box=[32], box=[32])", "twice"),
        ("tensor_map(a, box=[32, 2])", "needs its dims"),
        ("tensor_map(a, box=[4, 2], dims=[4, 4], strides=[4, 16])", "the innermost has none"),
        ("tensor_map(a, box=[4, 2], dims=[4, 4], strides=[20])", "multiples of 16 bytes"),
        ("tensor_map(a, box=[512])", "from 1 to 256, not 512"),
        ("tensor_map(a, box=[6])", "multiple of 16 bytes, not 24"),
        ("tensor_map(a, box=[64], swizzle=128)", "at most the swizzle's bytes, not 256"),
        ("tensor_map(a, box=[32], swizzle=3)", "0, 32, 64 or 128 bytes, not 3"),
        ("tensor_map(a, box=[32], type=u8, fill=nan)", "needs floats"),
        ("struct()", "is empty"),
        ("struct(a) + 1", "must enclose the whole argument"),
        ("float4(1, 2)", "takes 4 values, not 2"),
        ("int2(a, 1)", "holds numbers"),
        ("struct(pointer_to(n))", "cannot be part of another"),
        ("zeros(5000)", "limit of 4096 bytes"),
        ("alignas(3, n)", "power of two"),
        ("struct(" * 20 + "n" + ")" * 20, "nests deeper"),
        ("a * 2", "is a tensor"),
    ],
)
def test_a_mistake_in_an_argument_is_named(tlbench, written, words):
    tlbench.write("k.cu", header(f"y, {written}", "global: n\nlocal: 64") + CUDA)
    assert words in " ".join(tlbench("check", "k.cu", *HOPPER, code=2).err.split())


@pytest.mark.parametrize("lanes, code", [("1.0, 2.0", 0), ("1, 2", 1)])
def test_hip_holds_a_struct_against_a_vectors_lanes(tlbench, lanes, code):
    need_compiler(tlbench, "gfx90a")
    source = "__global__ void add(float *y, float2 gain) {}"
    tlbench.write("k.hip", header(f"y, struct({lanes})", "global: n\nlocal: 64") + source)
    tlbench("check", "k.hip", "--dry-run", "--arch", "gfx90a", "--quick", code=code)


def test_tensor_maps_need_hopper(tlbench):
    tlbench.write("k.cu", header(", ".join(GOOD.values()), "global: n\nlocal: 64") + CUDA)
    done = tlbench("check", "k.cu", "--dry-run", "--arch", "sm_80", "--quick", code=3)
    assert "no tensor maps" in done.out + done.err


def test_opencl_is_told_that_its_structs_hold_no_buffers(tlbench):
    tlbench.write("k.cl", header("struct(a, b, y, n)", "global: n") + OPENCL)
    assert "cannot pass a buffer inside a struct" in tlbench("check", "k.cl", code=2).err


DRAFTED = """#include <cuda.h>
#include <cuda_fp16.h>
typedef struct { int rows, cols; bool fused; } Shape;
struct __align__(16) Args {
    const __half *__restrict__ input;
    const float *weight;
    float *out;
    Shape shape;
    __device__ int size() const { return shape.rows * shape.cols; }
    float eps = 1e-5f;
    size_t steps[2];
};
__global__ void rmsnorm(const Args args, uint2 tile, const CUtensorMap *x_map) {}
"""


def test_a_draft_spells_out_structs_vectors_and_tensor_maps(tlbench):
    tlbench.write("k.cu", DRAFTED.replace(", const CUtensorMap *x_map", ""))
    draft = tlbench("new", "--from", "k.cu", code=0).out
    assert "dtype: f16\ntypes: {w: f32, y: f32}\n" in draft
    members = "struct(rows, cols, bool(TODO_fused)), eps, i64(TODO_steps_0), i64(TODO_steps_1)"
    assert f"- alignas(16, struct(x, w, y, {members}))" in draft
    assert "- uint2(TODO_tile_x, TODO_tile_y)" in draft
    tlbench.write("maps.cu", DRAFTED)
    assert "- pointer_to(tensor_map(x, box=[" in tlbench("new", "--from", "maps.cu", code=0).out


PLAIN = "void add(const float *a, const float *b, float *y, int n) { y[n - 1] = *a + *b; }"
CALLED = """#include <tlbench.h>
{} add(const tlbench_call *call) {{
    const float *a = (float *)call->args[0].pointer, *b = (float *)call->args[1].pointer;
    for (int i = 0; i < call->args[3].integer; i++)
        ((float *)call->args[2].pointer)[i] = a[i] + b[i];
    return {};
}}"""


@pytest.mark.parametrize(
    "flags, source, words",
    [
        ("-xc++", PLAIN, "has add(float const*, float const*, float*, int), but tlbench calls it"),
        ("-xc++", f"namespace ops {{ {PLAIN} }}", "no add outside a namespace"),
        ("-xc -g", PLAIN, "add takes 4 parameters of its own"),
        ("-xc++ -g -O2", f'extern "C" {PLAIN}', "add takes 4 parameters of its own"),
        ("-xc -g", CALLED.format("void", ""), "returns nothing"),
        ("-xc -g -O2", CALLED.format("int", 0), None),
        ("-xc -g1", CALLED.format("int", 0), None),
        ("-xc++ -g", CALLED.format("int", 0), None),
    ],
)
def test_a_library_is_told_of_a_wrong_signature(tlbench, flags, source, words):
    command = ["c++", "-shared", "-fPIC", "-I", ROOT / "include", *flags.split(), "-", "-o", "k.so"]
    subprocess.run(command, input=source.encode(), cwd=tlbench.folder, check=True)
    tlbench.write("k.yaml", "source: k.so\nop: add\nentry: add\nargs: a, b, y, n\n")
    done = tlbench("run", "k.yaml", *ONE_CASE, code=1 if words else 0)
    if words:
        assert done.failures[0]["status"] == "build_error" and words in done.failures[0]["reason"]


def test_a_c_source_is_told_of_a_wrong_signature(tlbench):
    tlbench.write("k.c", header("a, b, y, n", "entry: add") + PLAIN)
    assert "takes parameters of its own" in tlbench("check", "k.c", code=2).err
