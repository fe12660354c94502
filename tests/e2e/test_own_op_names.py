"""A user's op that has the name of a built-in one."""

OP = """
#include <tlbench/op.h>

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *y) {
    op_read(c, 0, first, end - first, y->value);
}

OP_DEFINE(silu) = {.params = {{"n"}}, .inputs = {{"x", "n"}}, .outputs = {{"y", "n"}},
                   .rows = "n", .compute = compute};
"""
KERNEL = """/* tlbench
op: ./mine.c
args: x, y
global: n
*/
kernel void copy(global const float *x, global float *y) {
    y[get_global_id(0)] = x[get_global_id(0)];
}
"""
SUITE = "cases: [{op: silu, params: {n: 64}}, {op: ./mine.c, params: {n: 64}}]"


def test_each_is_judged_by_its_own_reference(tlbench):
    tlbench.need("opencl")
    for name, text in {"mine.c": OP, "copy.cl": KERNEL, "both.yaml": SUITE}.items():
        tlbench.write(name, text)
    tlbench("new", "silu", "--output", "silu.cl", code=0)
    flags = ("--suite", "both.yaml", "--backend", "opencl", "--no-time", "--format", "json")
    results = tlbench("run", "copy.cl", "silu.cl", *flags, code=0).results
    found = {r["kernel"]: (r["status"], r["case_options"].get("op_file")) for r in results}
    assert (found["copy.cl"], found["silu.cl"]) == (("pass", "mine.c"), ("pass", None))
