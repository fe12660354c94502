"""What kernels and starters get from a dtype's row and from an op's definition."""

import pytest

HALVE = r"""
#include <tlbench/op.h>
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *y) {
    op_read(c, 0, first, end - first, y->value);
    for (int64_t i = 0; i < end - first; i++)
        y->value[i] = floor(y->value[i] / 2);
}
OP_DEFINE(halve) = {
    .dtypes = "i32, u8, u32, i64",
    .params = {{"n", OP_SIZE, .model_sizes = "64"}},
    .inputs = {{"x", "n"}},
    .outputs = {{"y", "n"}},
    .ranges = {{"x", "0", "200"}},
    .rows = "n",
    .compute = compute,
    .starter = {"global: n", .body = "int i = global_id(0);\nif (i < n)\n    y[i] = x[i] / 2;\n"},
    .synonyms = {{"x", "whole"}, {"n", "amount"}},
    .usual_args = {{"divisor", "2"}},
};
"""
ONE_CASE = ("--set", "n=300", "--no-time")


@pytest.fixture
def halve(tlbench):
    tlbench.write("halve.c", HALVE)


def test_tlbench_t_is_an_integer_dtypes_own_type(tlbench, halve):
    tlbench.write(
        "k.c",
        """/* tlbench
op: ./halve.c
dtype: [i32, u8, u32, i64]
args: x, y, n
*/
#include <tlbench.h>
int k(const tlbench_call *call) {
    const TLBENCH_T *x = call->args[0].pointer;
    TLBENCH_T *y = call->args[1].pointer;
    for (int64_t i = 0; i < call->args[2].integer; i++)
        y[i] = x[i] >> 1;
    return 0;
}
""",
    )
    flags = ("--dtype", "i32,u8,u32,i64", "--backend", "cpu", "--format", "json")
    results = tlbench("run", "k.c", *ONE_CASE, *flags, code=0).results
    assert {r["dtype"] for r in results if r["status"] == "pass"} == {"i32", "u8", "u32", "i64"}


def test_a_users_op_can_have_a_starter(tlbench, halve):
    tlbench.need("opencl")
    tlbench("new", "./halve.c", "--dtype", "i64", "--output", "k.cl", code=0)
    tlbench("run", "k.cl", *ONE_CASE, "--backend", "opencl", code=0)


def test_the_dialect_has_every_integer_dtype_as_t(tlbench, halve):
    tlbench.need("opencl")
    flags = ("--dtype", "u8,u32,i64")
    tlbench("new", "./halve.c", *flags, "--output", "k.tl", code=0)
    tlbench("run", "k.tl", *ONE_CASE, *flags, "--backend", "opencl", code=0)


def test_a_draft_uses_the_ops_synonyms_and_usual_arguments(tlbench, halve):
    tlbench.write(
        "k.cl",
        "__kernel void k(__global int *out, __global int *whole, int divisor, int amount) {}\n",
    )
    draft = tlbench("new", "./halve.c", "--from", "k.cl").out
    args = [line.split()[1] for line in draft.splitlines() if line.startswith("  - ")]
    assert args == ["y", "x", "2", "n"] and "its place" not in draft
