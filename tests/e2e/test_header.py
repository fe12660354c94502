"""Every key of a kernel's header at work, and what bad headers are told."""

import pytest
from test_compile_only import compile_only, need_compiler

ADD = """
kernel void add(global const float *a, global const float *b, global float *y, int n) {
    int i = get_global_id(0);
    if (i < n) y[i] = a[i] + b[i];
}
"""
ADD_KEYS = "op: add\nargs: a, b, y, n\nglobal: n\n"
ADD_SHADER = """#version 450
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const float GAIN = 2.0;
layout(binding = 0) buffer A { float a[]; };
layout(binding = 2) buffer B { float b[]; };
layout(binding = 3) buffer Y { float y[]; };
layout(push_constant) uniform P { uint n; };
void main() {
    uint i = gl_GlobalInvocationID.x;
    if (i < n) y[i] = GAIN * (a[i] + b[i]);
}
"""


def headed(keys, code=ADD):
    return f"/* tlbench\n{keys.strip()}\n*/{code}"


@pytest.fixture
def check(tlbench):
    """Checks a file at one shape, and gives the results."""

    def run(path, *more, code=0, shape="n=100", backend="opencl"):
        tlbench.need(backend)
        flags = ["--set", shape, "--pattern", "signed", "--backend", backend, "--format", "json"]
        return tlbench("check", path, *flags, *more, code=code).results

    return run


def test_entry_groups_local_and_typed_arguments(tlbench, check):
    keys = """
op: add
entry: add
args: null, a, b, y, y, i64(n), 1.0 / 2, shared(WG * sizeof(float))
groups: cdiv(n, WG), 1, 2
local: WG
let: {WG: 16}
"""
    code = """
kernel void other(global float *y) { y[0] = 0; }
kernel void add(global float *none, global float *a, global float *b, global float *y,
                global float *same, long n, float gain, local float *s) {
    int i = get_global_id(0), t = get_local_id(0);
    s[t] = i < n ? a[i] + b[i] : 0;
    if (i < n && !none && same == y && get_local_size(0) == 16 && get_group_id(2) == 1)
        y[i] = 2 * gain * s[t];
}
"""
    check(tlbench.write("k.cl", headed(keys, code)))


def test_global_without_local_is_exact(tlbench, check):
    check(tlbench.write("k.cl", headed(ADD_KEYS, ADD.replace("if (i < n)", ""))), shape="n=101")


def test_dtype_picks_the_predefined_macros(tlbench, check):
    code = """
#ifdef TLBENCH_F16
#define GET(p) vload_half(i, p)
#define PUT(v) vstore_half(v, i, y)
#else
#define GET(p) p[i]
#define PUT(v) y[i] = v
#endif
kernel void add(global TLBENCH_T *a, global TLBENCH_T *b, global TLBENCH_T *y, int n) {
    int i = get_global_id(0);
    PUT(GET(a) + GET(b));
}
"""
    results = check(tlbench.write("k.cl", headed(ADD_KEYS + "dtype: [f32, f16]", code)))
    assert {r["dtype"] for r in results if r["status"] == "pass"} == {"f32", "f16"}


def test_define_let_tune_options_and_overrides(tlbench, check):
    keys = """
define: {REAL: float, COUNT: 2 * HALF}
let: {HALF: n / 2}
tune: {GAIN: [1, 2]}
options: -DINDEX="unsigned int" -D ZERO=0
"""
    code = """
#ifdef HALF
#error a name of let is no macro
#endif
kernel void add(global REAL *a, global REAL *b, global REAL *y, int n) {
    INDEX i = get_global_id(0);
    if (i < COUNT) y[i] = GAIN * (a[i] + b[i]) + ZERO;
}
"""
    path = tlbench.write("k.cl", headed(ADD_KEYS + keys, code))
    check(path)
    assert check(path, "-D", "GAIN=2", code=1)[0]["status"] == "fail"
    assert "GIAN" in tlbench("check", path, "-D", "GIAN=2", code=2).err


def test_require_skips_before_compiling(tlbench):
    tlbench.need("opencl")
    path = tlbench.write("k.cl", headed(ADD_KEYS + "require: n % 8 == 0", "not even C"))
    flags = ["--kernel", "none", "--backend", "opencl", "--format", "json"]
    (result,) = tlbench("run", path, "--set", "n=100", *flags, code=3).results
    assert (result["status"], result["reason"]) == ("skip", "requires n % 8 == 0")


def test_launch_scratch_zero_and_fill(tlbench, check):
    keys = """
op: sum_squares
scratch: {squares: "f32[n]", gain: "f32[1]"}
fill: {gain: 0.5}
zero: y
launch:
  - {entry: square, args: [x, squares], global: n}
  - {entry: total, args: [squares, gain, y, n], global: 1}
"""
    code = """
kernel void square(global float *x, global float *s) {
    s[get_global_id(0)] = 2 * x[get_global_id(0)] * x[get_global_id(0)];
}
kernel void total(global float *s, global float *gain, global float *y, int n) {
    for (int i = 0; i < n; i++) y[0] += gain[0] * s[i];
}
"""
    check(tlbench.write("k.cl", headed(keys, code)))
    check(tlbench.write("k.cl", headed(keys.replace("zero: y\n", ""), code)), code=1)


def test_fill_pins_an_input_that_the_kernel_lacks(tlbench, check):
    code = ADD.replace("b[i]", "3")
    check(tlbench.write("k.cl", headed(ADD_KEYS + "fill: {b: 3}", code)))
    check(tlbench.write("k.cl", headed(ADD_KEYS, code)), code=1)


def test_inplace(tlbench, check):
    keys = "op: add\nargs: a, b, a, n\nglobal: n\n"
    check(tlbench.write("k.cl", headed(keys + "inplace: {y: a}")))
    assert "inplace" in tlbench("check", tlbench.write("k.cl", headed(keys)), code=2).err


def test_align_holds_for_unaligned_buffers(tlbench, check):
    code = ADD.replace("i < n", "(size_t)y % 256 == 0")
    check(tlbench.write("k.cl", headed(ADD_KEYS + "align: 256", code)), "--unaligned")


def test_precision_widens_the_limit_and_is_recorded(tlbench, check):
    code = ADD.replace("a[i] + b[i]", "as_float(as_int(a[i] + b[i]) & ~0xFFF)")
    check(tlbench.write("k.cl", headed(ADD_KEYS, code)), code=1)
    results = check(tlbench.write("k.cl", headed(ADD_KEYS + "precision: tf32", code)))
    assert results[0]["precision"] == "tf32"


def test_spec_and_backend(tlbench, check):
    tlbench.need("vulkan")
    keys = "op: add\nargs: a, null, b, y, n\nglobal: n\nspec: {0: 32, 1: 1.0}\nbackend: vulkan"
    path = tlbench.write("k.comp", headed(keys, "\n" + ADD_SHADER))
    outcome = tlbench("check", path, "--set", "n=100", "--format", "json", code=0)
    assert {r["backend"] for r in outcome.results} == {"vulkan"}
    tlbench.write("k.comp", headed(keys.replace(", 1: 1.0", ""), "\n" + ADD_SHADER))
    check(path, backend="vulkan", code=1)


@pytest.fixture
def cuda_template(tlbench):
    keys = "entry: add<WG * 2, TLBENCH_T>\nlocal: WG\nlet: {WG: 64}\nshared: 60 * 1024"
    code = """
template <int N, class T> __global__ void add(const T *a, const T *b, T *y, int n) {
    static_assert(N == 128, "the header's expression");
    extern __shared__ float s[];
    volatile float *own = s + 15 * 1024 - 1 - threadIdx.x;
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) *own = a[i] + b[i], y[i] = *own;
}
"""
    return tlbench.write("k.cu", headed(ADD_KEYS + keys, code))


def test_template_arguments_are_expressions(tlbench, cuda_template):
    need_compiler(tlbench, "sm_90a")
    compile_only(tlbench, "sm_90a", cuda_template, code=0)
    compile_only(tlbench, "sm_90a", cuda_template, "-D", "WG=32", code=1)


def test_shared_may_pass_48_kb(check, cuda_template):
    check(cuda_template, backend="cuda")


def test_yaml_with_sources_includes_and_kernels(tlbench, check):
    tlbench.write("lib/include/plus.h", "#define PLUS(a, b) ((a) + (b))\n")
    tlbench.write("lib/first.cl", "#include <plus.h>\n")
    wrong = ADD.replace("void add", "void subtract").replace("+", "-")
    tlbench.write("lib/second.cl", ADD.replace("a[i] + b[i]", "PLUS(a[i], b[i])") + wrong)
    keys = """
source: [../lib/first.cl, ../lib/second.cl]
include: ../lib/include
kernels:
  - entry: add
  - {entry: subtract, name: wrong}
"""
    path = tlbench.write("checks/k.yaml", ADD_KEYS + keys)
    statuses = {r["kernel"]: r["status"] for r in check(path, code=1)}
    assert statuses == {f"{path}#add": "pass", f"{path}#wrong": "fail"}
    check(f"{path}#add")


def test_yaml_beside_an_untouched_source(tlbench, check):
    tlbench.write("k.yaml", ADD_KEYS)
    assert check(tlbench.write("k.cl", ADD))[0]["kernel"] == "k.cl"


@pytest.mark.parametrize("backend", ["opencl", "vulkan", "opengl"])
def test_editing_an_included_file_rebuilds(tlbench, check, backend):
    include = '#include "sub/outer.h"\n'
    tlbench.write("sub/outer.h", '#include "inner.h"\n')
    if backend == "opencl":
        path = tlbench.write("k.cl", headed(ADD_KEYS, "\n" + include + ADD.replace("+", "SIGN")))
    else:
        keys = "op: add\nargs: a, null, b, y, n\nglobal: n\nspec: {0: 32, 1: 1.0}"
        code = ADD_SHADER.replace("void main", include + "void main").replace("+", "SIGN")
        path = tlbench.write("k.comp", headed(keys, "\n" + code))
    for sign, code in [("+", 0), ("-", 1), ("+", 0)]:
        tlbench.write("inner.h", f"#define SIGN {sign}\n")
        check(path, backend=backend, code=code)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("locla: 64", "unknown key 'locla'; did you mean 'local'?"),
        ("local: WG", "unknown name 'WG'"),
        ("local: cdiv(n, 4", "expected ')'"),
        ("local: 64 / (n - n)", "division by zero"),
        ("define: {N: n % 0}", "division by zero"),
        ("require: n * 4611686018427387904 * 2 > 0", "overflow"),
        ("local: 99999999999999999999", "overflow"),
        ("local: 0.5", "whole number"),
        ("local: 1, 1, 1, 1", "one to three"),
        ("define: {A: 1", "not valid YAML"),
        ("global: 1", "duplicate key 'global'"),
        ("dtype: f23", "f23"),
        ("backend: opnecl", "did you mean 'opencl'?"),
        ("include: nowhere", "does not exist"),
        ("zero: z", "unknown tensor 'z'"),
    ],
)
def test_bad_header_names_file_line_and_cause(tlbench, line, cause):
    tlbench.need("opencl")
    path = tlbench.write("my kernel.cl", "// A licence.\n\n" + headed(ADD_KEYS + line))
    outcome = tlbench("check", path, code=2)
    assert "my kernel.cl:7: " in outcome.err
    assert cause in outcome.err
    assert outcome.out == ""


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("k.cl", ADD, "k.cl:1: no header"),
        ("k.cl", headed("just words"), "k.cl:2: a kernel's header must be"),
        ("k.cl", headed("op: sofmax"), "k.cl:2: unknown op 'sofmax'; did you mean 'softmax'?"),
        ("k.cl", headed("args: a"), "k.cl:2: the header has no 'op'"),
        ("k.cl", headed("op: add\nglobal: n"), "k.cl:2: the header has no 'args'"),
        ("k.cl", headed("op: add\nargs: y"), "k.cl:2: the header needs 'groups' or 'global'"),
        ("k.cu", headed(ADD_KEYS), "k.cu:2: the header needs 'local'"),
        ("k.cl", b"\x7fELF\0\0", "k.cl is not a text file"),
        ("k.txt", headed(ADD_KEYS), "k.txt: a kernel's file ends in"),
        ("k.yaml", ADD_KEYS + "source: gone.cl", "k.yaml:4: "),
        ("k.yaml", "cases: []", "k.yaml is a suite"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_bad_file(tlbench, name, text, message):
    assert message in tlbench("check", tlbench.write(name, text), code=2).err


@pytest.mark.parametrize("backend", ["opencl", "vulkan", "opengl"])
def test_compile_error_has_the_users_file_and_line(tlbench, check, backend):
    name, code = ("k.cl", ADD) if backend == "opencl" else ("k.comp", "\n" + ADD_SHADER)
    text = headed(ADD_KEYS + "define: {ONE: 1, TWO: 2}", code.replace("b[i]", "oops"))
    line = text[: text.index("oops")].count("\n") + 1
    (result,) = check(tlbench.write(f"src/{name}", text), backend=backend, code=1)
    assert result["status"] == "build_error"
    assert f"src/{name}:{line}" in result["reason"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (("a, b, y, n", "a, b, y"), "args has 3 arguments, but add takes 4"),
        (("a, b, y, n", "a, b, n, y"), "argument 3, 'n', is i32, but the parameter y"),
        (("a, b, y, n", "a, b, y, 1.0 * n"), "is f32, but the parameter n of add is a 32-bit"),
        (("int n", "long n"), "write i64(...)"),
        (("op: add", "op: add\ndtype: f32\nentry: ad"), "did you mean 'add'?"),
        (("const float *b", "const double *b"), "is a buffer of f32"),
    ],
)
def test_arguments_must_fit_the_signature(tlbench, check, change, reason):
    (result,) = check(tlbench.write("k.cl", headed(ADD_KEYS).replace(*change)), code=1)
    assert result["status"] == "build_error"
    assert reason in result["reason"]


@pytest.mark.parametrize("backend", ["vulkan", "opengl"])
def test_local_must_agree_with_the_shader(tlbench, check, backend):
    keys = "op: add\nargs: a, null, b, y, n\nglobal: n\nlocal: 32"
    code = "\n" + ADD_SHADER.replace("local_size_x_id = 0", "local_size_x = 64")
    (result,) = check(tlbench.write("k.comp", headed(keys, code)), backend=backend, code=1)
    assert "k.comp:5: local disagrees" in result["reason"]
