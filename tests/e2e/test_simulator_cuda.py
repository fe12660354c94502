"""CUDA on the simulator: what the toolkit's libraries and compilers really emit."""

import re

import pytest

# Adds what `mistake` gives to each element, so a right one gives 0.
FRAME = """/* tlbench
op: add
args: a, b, y, n, words
scratch: {words: "i32[64]"}
zero: words
global: n
local: 128
*/
%s
__global__ void add(const float *a, const float *b, float *y, int n, int *words) {
    int i = blockIdx.x * blockDim.x + threadIdx.x, wrong = mistake(threadIdx.x, words);
    if (i < n) y[i] = a[i] + b[i] + wrong;
}
"""
GROUPS = """#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;
"""
HOST_CODE = "int main() {}\n"
PTX = """.version 7.0
.target sm_80
.address_size 64
.entry idle(.param .u64 a, .param .u64 b, .param .u64 y) { .reg .b32 r; %s ret; }
"""


def simulate(tlbench, path, code):
    flags = ("--backend", "sim", "--set", "n=256", "--pattern", "signed", "--format", "json")
    outcome = tlbench("check", path, *flags)
    if any(r["status"] == "skip" and "install" in r["reason"] for r in outcome.results):
        pytest.skip("no CUDA compiler")
    assert outcome.code == code, [r["reason"] for r in outcome.results]
    return outcome


def with_mistake(tlbench, body, before=""):
    function = f"{before}__device__ int mistake(int t, int *words) {{\n{body}\n}}"
    return tlbench.write("k.cu", FRAME % function)


def passes_in_both_builds(tlbench, path):
    outcome = simulate(tlbench, path, 0)
    assert not re.findall(r".*lacks.*", outcome.out)


def need_nvcc(tlbench):
    path = with_mistake(tlbench, "return 0;", HOST_CODE)
    if tlbench("check", path, "--compile-only", "--arch", "sm_90").code:
        pytest.skip("no nvcc")


def test_a_tile_wider_than_a_warp_has_its_scratch_memory(tlbench):
    body = """auto tile = cg::tiled_partition<64>(cg::this_thread_block());
              return tile.shfl(t, 40) - (t / 64 * 64 + 40) +
                     cg::reduce(tile, 1, cg::plus<int>()) - 64;"""
    passes_in_both_builds(tlbench, with_mistake(tlbench, body, GROUPS))


def test_a_register_that_it_lacks_is_named(tlbench):
    body = 'int v; asm volatile("mov.u32 %0, %%pm3;" : "=r"(v)); return v;'
    outcome = simulate(tlbench, with_mistake(tlbench, body), 3)
    assert "lacks the instruction mov.u32 with %pm3, at k.cu:10" in outcome.results[0]["reason"]


def test_what_ptxas_rejects_does_not_build_through_nvcc_either(tlbench):
    need_nvcc(tlbench)
    body = 'int v; asm("mul.s32 %0, %1, 0;" : "=r"(v) : "r"(t)); return v;'  # it needs .lo
    outcome = simulate(tlbench, with_mistake(tlbench, body, HOST_CODE), 1)
    assert outcome.failures[0]["status"] == "build_error"
    assert "ptxas" in outcome.failures[0]["reason"]


def test_what_ptxas_rejects_does_not_build_as_a_ptx_file(tlbench):
    need_nvcc(tlbench)
    tlbench.write("k.ptx", PTX % "mul.s32 r, r, 0;")
    header = tlbench.write("k.yaml", "source: k.ptx\nop: add\nargs: a, b, y\ngroups: 1\nlocal: 32")
    failure = simulate(tlbench, header, 1).failures[0]
    assert failure["status"] == "build_error"
    assert "k.ptx, line 4" in failure["reason"]


@pytest.mark.parametrize("head", [".version 99.0\n.target sm_80", ".version 8.7\n.target sm_120a"])
def test_a_ptx_file_for_later_tools_or_cards_still_runs(tlbench, head):
    tlbench.write("k.ptx", (PTX % "trap;").replace(".version 7.0\n.target sm_80", head))
    header = tlbench.write("k.yaml", "source: k.ptx\nop: add\nargs: a, b, y\ngroups: 1\nlocal: 32")
    assert "reaches a trap" in simulate(tlbench, header, 1).failures[0]["reason"]


def test_functions_are_called_through_pointers(tlbench):
    before = """struct Plain { __device__ virtual int of(int v) const { return v; } };
        struct Twice : Plain { __device__ int of(int v) const override { return 2 * v; } };
        __device__ int plus_one(int v) { return v + 1; }
        __device__ int plus_two(int v) { return v + 2; }
        __device__ int (*steps[])(int) = {plus_one, plus_two};"""
    body = """Plain plain; Twice twice; const Plain *chosen = t % 3 ? &plain : &twice;
              return chosen->of(steps[t % 2](t)) - (t % 3 ? 1 : 2) * (t + 1 + t % 2);"""
    passes_in_both_builds(tlbench, with_mistake(tlbench, body, before))


def test_a_use_in_a_helper_names_the_line_that_called_it(tlbench):
    body = "__shared__ int s[128];\nif (s[t]) words[0] = 1;\nreturn 0;"
    outcome = simulate(tlbench, with_mistake(tlbench, body), 1)
    assert "decides a branch at k.cu:11 (called from k.cu:15)" in outcome.out


@pytest.mark.parametrize(("fence", "code"), [("__threadfence();", 0), ("", 1)])
def test_a_shuffle_passes_on_what_a_lane_has_learnt_from_a_signal(tlbench, fence, code):
    body = f"""if (t >= 32) return 0;
        int ticket = 0;
        if (t == 0) {{ words[1 + blockIdx.x] = 7; {fence} ticket = atomicAdd(words, 1); {fence} }}
        bool is_last = __shfl_sync(~0u, ticket, 0) == gridDim.x - 1;
        return is_last ? words[1 + t % gridDim.x] - 7 : 0;"""
    simulate(tlbench, with_mistake(tlbench, body), code)
