"""Which threads must come to a barrier on the simulator, and what it says of a loop without end."""

import pytest

HEADER = "/* tlbench\nop: add\nargs: a, b, y, n\nglobal: n\nlocal: 80\n*/\n"
CUDA = """__device__ void wait() { __syncthreads(); }
__global__ void add(const float *a, const float *b, float *y, int n) {
    int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
"""
STARTS = {
    "cu": CUDA,
    "hip": "#include <hip/hip_runtime.h>\n" + CUDA,
    "cl": """void wait() { barrier(CLK_LOCAL_MEM_FENCE); }
__kernel void add(__global const float *a, __global const float *b, __global float *y, int n) {
    int t = get_local_id(0), i = get_global_id(0);
""",
    "comp": """#version 450
layout(local_size_x = 80) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer Y { float y[]; };
layout(push_constant) uniform P { int n; };
void wait() { barrier(); }
void main() {
    int t = int(gl_LocalInvocationID.x), i = int(gl_GlobalInvocationID.x);
""",
}
ADD = "if (i < n) y[i] = a[i] + b[i];\n"
EARLY_RETURN = "if (i >= n) return;\nwait();\n" + ADD
UNEVEN_LOOP = "for (int r = t; r < n; r += 80) wait();\n" + ADD
TWO_CALLS = f"if (t < 64) {{\nwait();\n{ADD}}} else {{\n{ADD}wait();\n}}\n"
WHOLE_GROUP_RETURNS = f"{ADD}if (i - t > 0) return;\nwait();\n"


def simulate(tlbench, language, body, code):
    path = tlbench.write(f"k.{language}", f"{HEADER}{STARTS[language]}{body}}}\n")
    outcome = tlbench("check", path, "--backend", "sim", "--set", "n=150", "--format", "json")
    if any(r["status"] == "skip" and "install" in r["reason"] for r in outcome.results):
        pytest.skip("no compiler")
    assert outcome.code == code, [r["reason"] for r in outcome.results]
    return outcome


@pytest.mark.parametrize("language", ["cl", "comp"])
@pytest.mark.parametrize("body", [EARLY_RETURN, UNEVEN_LOOP], ids=["return", "loop"])
def test_a_thread_may_not_end_before_a_barrier(tlbench, language, body):
    failures = simulate(tlbench, language, body, 1).failures
    line = (HEADER + STARTS[language]).split("void wait")[0].count("\n") + 1
    assert {(r["device"], r["cause"]) for r in failures} == {
        ("sim:0", "barrier"),
        ("sim:1", "barrier"),
    }
    assert failures[0]["reason"].startswith(f"k.{language}:{line}: ")
    assert "thread 70 of group" in failures[0]["reason"]


@pytest.mark.parametrize("language", ["cu", "hip"])
def test_cuda_and_hip_do_not_wait_for_a_thread_that_has_ended(tlbench, language):
    simulate(tlbench, language, EARLY_RETURN, 0)


@pytest.mark.parametrize("language", ["cl", "comp"])
def test_a_whole_group_may_end_before_a_barrier(tlbench, language):
    simulate(tlbench, language, WHOLE_GROUP_RETURNS, 0)


@pytest.mark.parametrize("language", STARTS)
def test_two_calls_of_a_helper_are_two_barriers(tlbench, language):
    assert simulate(tlbench, language, TWO_CALLS, 1).failures[0]["cause"] == "barrier"


def test_the_dialect_has_the_strict_rule_whichever_compiler_takes_it(tlbench):
    source = """kernel void add(in T a[], in T b[], out T y[], int n) {
    int i = global_id(0);
    if (i >= n) return;
    barrier();
    store(y, i, load(a, i) + load(b, i));
}
"""
    path = tlbench.write("k.tl", HEADER + source)
    flags = ("--backend", "sim", "--set", "n=150", "--dtype", "f32", "--format", "json")
    assert tlbench("check", path, *flags, code=1).failures[0]["reason"].startswith("k.tl:10: ")


@pytest.mark.parametrize("language", ["cu", "cl", "comp"])
def test_an_endless_loop_is_named(tlbench, language):
    body = "if (i == 0) for (int j = 2 * t; j != 2 * n + 1; j += 2) y[i] += a[i];\n"
    failure = simulate(tlbench, language, body, 1).failures[0]
    line = (HEADER + STARTS[language]).count("\n") + 1
    assert failure["status"] == "timeout"
    assert f"the loop at k.{language}:{line}," in failure["reason"]
