"""`new`: starters that pass, and drafts that pass or fail loudly.

TLBENCH_TEST_ALL_STARTERS=1 checks the starter of every op, not only a sample."""

import os

import pytest
from test_compile_only import compile_only, need_compiler

EXTENSIONS = {"cuda": "cu", "hip": "hip", "opencl": "cl", "glsl": "comp", "portable": "tl"}
# Between them they use every helper, every kind of element and shared memory.
SAMPLE = [
    ("softmax", "f16"),
    ("rope", "bf16"),
    ("sum_squares", "f64"),
    ("attention", "f32"),
    ("matmul_i2s", "i8"),
    ("quantize_q4_0", "f32"),
    ("matvec_q8_0", "f32"),
    ("quantize_fp8", "f32"),
]


def catalogue(tlbench):
    return tlbench("list", "ops", "--format", "json", code=0).json["ops"]


def write_starters(tlbench, language):
    chosen = list(SAMPLE)
    if os.environ.get("TLBENCH_TEST_ALL_STARTERS"):
        chosen += [(op["name"], op["dtypes"][0]) for op in catalogue(tlbench)]
    paths = {
        f"{op}_{dtype}.{EXTENSIONS.get(language, language)}": (op, dtype) for op, dtype in chosen
    }
    for path, (op, dtype) in paths.items():
        tlbench("new", op, "--lang", language, "--dtype", dtype, "--output", path, code=0)
    return list(paths)


@pytest.mark.parametrize(
    "language, backend",
    [("opencl", "opencl"), ("glsl", "vulkan"), ("glsl", "opengl"), ("portable", "opencl")]
    + [("cuda", "cuda"), ("hip", "cuda"), ("hip", "hip")],
)
def test_starters_pass(tlbench, language, backend):
    tlbench.need(backend)
    paths = write_starters(tlbench, language)
    paths = [p for p in paths if backend != "opengl" or "f16" not in p]
    outcome = tlbench("check", *paths, "--quick", "--backend", backend, "--format", "json", code=0)
    assert {r["kernel"] for r in outcome.results if r["status"] == "pass"} == set(paths)


def test_wgsl_starters_pass(tlbench):
    """On the simulator, for lavapipe takes long over them."""
    tlbench.need("webgpu")
    paths = write_starters(tlbench, "wgsl")
    outcome = tlbench("check", *paths, "--quick", "--device", "sim:0", "--format", "json", code=0)
    assert {r["kernel"] for r in outcome.results if r["status"] == "pass"} == set(paths)


@pytest.mark.parametrize(
    "language, arch", [("cuda", "sm_90a"), ("hip", "gfx90a"), ("hip", "sm_90a")]
)
def test_starters_compile(tlbench, language, arch):
    need_compiler(tlbench, arch)
    compile_only(tlbench, arch, *write_starters(tlbench, language), code=0)


@pytest.mark.parametrize("language", EXTENSIONS)
def test_every_starter_is_short_and_its_header_loads(tlbench, language):
    for op in catalogue(tlbench):
        for dtype in op["dtypes"]:
            words = ["new", op["name"], "--lang", language, "--dtype", dtype]
            lines = tlbench(*words, code=0).out.splitlines()
            assert len(lines) <= 70 and max(map(len, lines)) <= 100, words
        assert f"output {op['outputs'][0]['dtype'] or dtype}[" in tlbench(*words, "--dry-run").out


def test_dry_run_shows_values_and_writes_nothing(tlbench):
    words = ["new", "rmsnorm", "--output", "my.cu", "--dry-run", "--set", "rows=3,cols=77"]
    out = " ".join(tlbench(*words, "-D", "WG=64", code=0).out.split())
    for fact in ["x = input f32[3, 77]", "cols = 77 as i32", "eps = 1e-05 as f32", "local 64,"]:
        assert fact in out
    assert not list(tlbench.folder.iterdir())


def test_an_existing_file_is_kept(tlbench):
    tlbench.write("my.cu", "precious")
    assert "exists" in tlbench("new", "add", "--output", "my.cu", code=2).err
    assert (tlbench.folder / "my.cu").read_text() == "precious"


@pytest.mark.parametrize(
    "words, message",
    [
        ("--lang cuda", "say which op"),
        ("add", "say which language"),
        ("sofmax --lang cuda", "did you mean 'softmax'"),
        ("add --lang opencll", "did you mean 'opencl'"),
        ("add --lang cuda --output my.cl", "must end in .cu"),
        ("add --lang cuda --dtype f64", "f64"),
        ("add --lang cuda --dtype f32,f16", "give one --dtype"),
        ("add --lang cuda --set n=4", "--dry-run"),
        ("--from missing.cu", "missing.cu"),
        ("--from host.cu", "found no kernel"),
        ("--from two.cu", "--entry: first, second"),
        ("--from two.cu --entry secnd", "did you mean 'second'"),
        ("--from two.cu --entry first", "cannot tell the op"),
        ("add --from two.cu --entry first --output my.txt", "must end in .yaml"),
    ],
)
def test_bad_usage(tlbench, words, message):
    tlbench.write("host.cu", "int main() { return 0; } // __global__ void add() {}")
    tlbench.write("two.cu", "__global__ void first(float *y) {}\n__global__ void second() {}")
    assert message in tlbench("new", *words.split(), code=2).err


CUDA = r"""
#include <cuda_fp16.h>
#define CHECK(x) do { if (x) { printf("\"{%c", '{'); } } while (0)
typedef long long index_t;
namespace ops { namespace {
__device__ float twice(float v) { return 2 * v; }
}
template <typename T, int THREADS>
__global__ void rms_norm(T *, const T *, const T *, index_t, double);

// The output comes first, and there is no parameter for the rows.
template <typename T, int THREADS = 128>
__global__ void __launch_bounds__(THREADS, 2)
rms_norm(T *__restrict__ d_out, const T *__restrict__ d_in, const T *gamma,
         const index_t hidden_size, /* small */ double epsilon) {
    const int row = blockIdx.x;
    for (int i = threadIdx.x; i < hidden_size; i += THREADS)
        d_out[row * hidden_size + i] = d_in[row * hidden_size + i] * gamma[i];
}
}
extern "C" {
__global__ void sgemm(int M, int N, int K, float alpha, const float *A, const float *B, float beta,
                      float *C) {
    const unsigned x = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned y = threadIdx.y + blockDim.y * blockIdx.y;
    if (x < M && y < N) C[x * N + y] = alpha * A[x * K] * B[y] + beta * C[x * N + y];
}
}
template <int TILE>
__global__ void softmax(const __half *p, __half *q, float *work, int n, int c, int row_stride) {
    extern __shared__ float cache[];
    int row = blockIdx.x * TILE + threadIdx.y;
}
"""

OPENCL = """
#define REAL float
__kernel __attribute__((reqd_work_group_size(32, 1, 1)))
void gemv(__global const REAL *restrict mat, __global const REAL *vec, __global REAL *result,
          const ulong rows, const int k) {
    size_t row = get_global_id(0);
    if (row >= rows) return;
    REAL sum = 0;
    for (int j = 0; j < k; j++) sum += mat[row * k + j] * vec[j];
    result[row] = sum;
}
kernel void vec_add(global float *p, global const float *q, unsigned count) {
    int i = get_global_id(0);
    p[i] += q[i];
}
kernel void sum_squares(global const float *x, global float *y, local float *work, int n) {}
"""

GLSL = """#version 450
#define SIZE 8
layout(local_size_x = SIZE, local_size_y = SIZE) in;
layout(binding = 3) writeonly buffer D { float data_d[]; };
layout(set = 0, binding = 0) readonly buffer A { float v[]; } lhs;
layout(binding = 1) readonly buffer B { float data_b[]; };
layout(push_constant) uniform Sizes { uint K; uvec2 size; } p;
void main() {
    uint col = gl_GlobalInvocationID.x, row = gl_GlobalInvocationID.y;
    uint m = p.size.x, n = p.size.y;
    if (col >= n || row >= m) return;
    float sum = 0;
    for (uint j = 0; j < p.K; j++) sum += lhs.v[row * p.K + j] * data_b[j * n + col];
    data_d[row * n + col] = sum;
}
"""


def draft(tlbench, *words):
    """The lines of a draft without their comments, and those that are marked."""
    lines = tlbench("new", *words, code=0).out.splitlines()
    assert max(map(len, lines)) <= 100
    plain = [line.split("#")[0].strip().removeprefix("- ") for line in lines]
    marked = [p for p, line in zip(plain, lines, strict=True) if "# CHECK" in line]
    return "; ".join(plain), marked


def test_draft_of_a_template(tlbench):
    text, marked = draft(tlbench, "rmsnorm", "--from", tlbench.write("theirs.cu", CUDA))
    assert text == (
        "source: theirs.cu; op: rmsnorm; dtype: f32; entry: ops::rms_norm<TLBENCH_T, THREADS>; "
        "let:; THREADS: 128; args:; y; x; w; i64(cols); f64(eps); groups: rows; local: THREADS"
    )
    assert "groups: rows" in marked and "x" not in marked


def test_draft_guesses_the_op_and_the_grid(tlbench):
    text, marked = draft(tlbench, "--from", tlbench.write("theirs.cu", CUDA), "--entry", "sgemm")
    assert "args:; m; n; k; alpha; a; b; beta; c; global: m, n; local: 16, 16; zero: c" in text
    assert {"op: matmul", "zero: c", "local: 16, 16"} <= set(marked)


@pytest.mark.parametrize("op", ["rmsnorm", "matmul"])
def test_drafts_fit_the_compiled_signature(tlbench, op):
    need_compiler(tlbench, "sm_90a")
    tlbench("new", op, "--from", tlbench.write("src/it's.cu", CUDA), "-o", "my.yaml", code=0)
    compile_only(tlbench, "sm_90a", "my.yaml", code=0)


def test_what_cannot_be_guessed_does_not_load(tlbench):
    words = ["softmax", "--from", tlbench.write("theirs.cu", CUDA)]
    text, marked = draft(tlbench, *words)
    for gap in [
        "TILE: TODO_TILE",
        "TODO_work",
        "TODO_row_stride",
        "groups: TODO_x",
        "shared: TODO",
    ]:
        assert gap in text
    assert "dtype: f16" in text and {"x", "y", "rows"} <= set(marked)
    assert "not complete" in tlbench("new", *words, "--output", "my.yaml", code=0).err
    assert "TODO_" in tlbench("check", "my.yaml", code=2).err
    assert "TODO_" in tlbench("new", *words, "--dry-run", code=2).err
    assert (
        "shared(TODO_work)"
        in draft(tlbench, "sum_squares", "--from", tlbench.write("a.cl", OPENCL))[0]
    )


@pytest.mark.parametrize("op, output", [("matvec", "specs/my.yaml"), ("add", "copy.cl")])
def test_an_opencl_draft_passes_unedited(tlbench, op, output):
    tlbench.need("opencl")
    (tlbench.folder / "specs").mkdir()
    tlbench("new", op, "--from", tlbench.write("theirs.cl", OPENCL), "--output", output, code=0)
    tlbench("check", output, "--quick", code=0)
    assert (tlbench.folder / "theirs.cl").read_text() == OPENCL


def test_draft_of_a_shader(tlbench):
    path = tlbench.write("mul_mat.comp", GLSL)
    assert (
        "args:; a; b; null; c; k; m; n; global: TODO_x, TODO_y" in draft(tlbench, "--from", path)[0]
    )
    tlbench.need("vulkan")
    header = tlbench("new", "--from", path, code=0).out.replace("TODO_x, TODO_y", "n, m")
    tlbench("check", tlbench.write("my.yaml", header), "--quick", "--backend", "vulkan", code=0)


@pytest.mark.parametrize("language", EXTENSIONS)
def test_a_starters_draft_passes_the_same_arguments(tlbench, language):
    def launch(*words):
        out = tlbench("new", op, *words, "--dry-run", code=0).out
        return out[out.rindex(": global") :].replace("; local 256, 1, 1", "")

    for op in ["add", "layernorm", "dense", "attention", "conv2d", "quantize_q8_0"]:
        path = f"{op}.{EXTENSIONS[language]}"
        tlbench("new", op, "--output", path, code=0)
        assert launch("--from", path) == launch("--lang", language)


@pytest.mark.parametrize("name, source", [("a.cu", CUDA), ("a.cl", OPENCL), ("a.comp", GLSL)])
def test_a_source_that_is_cut_short_never_crashes(tlbench, name, source):
    for length in range(0, len(source), 13):
        for piece in (source[:length], source[length:]):
            outcome = tlbench("new", "matmul", "--from", tlbench.write(name, piece))
            assert outcome.code in (0, 2), piece


def test_a_stride_that_is_named_after_a_tensor_is_drafted(tlbench):
    params = "const float *in, float *out, long in_row_stride, int stride_out, int rows, int cols"
    path = tlbench.write("k.cu", f"__global__ void softmax({params}) {{}}\n")
    draft = tlbench("new", "--from", path, code=0).out
    assert draft.index("i64(stride(x, 0))") < draft.index("stride(y, 0)")
