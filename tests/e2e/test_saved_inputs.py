"""The inputs that a backward op gets from its forward pass, and the labels of cross_entropy."""

import attention_oracles
import numpy as np
import pytest
from dumps import dump_case

F32 = {"rtol": 2.0**-24, "atol": 1e-12}
USERS_OP = """
#include "reference/op.h"

static void forward(const op_case *c, int64_t first, int64_t end, double *const *saved) {
    op_read(c, 0, first, end - first, saved[1]);
    for (int64_t i = 0; i < end - first; i++)
        saved[1][i] *= 2;
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *y) {
    op_read(c, 1, first, end - first, y->value);
}

OP_DEFINE(doubled) = {
    .name = "doubled",
    .params = {{"n", OP_SIZE}},
    .inputs = {{"x", "n", .forward = OP_FORWARD_READ}, {"twice", "n", .forward = OP_FORWARD_SAVED}},
    .outputs = {{"y", "n"}},
    .rows = "n",
    .compute = compute,
    .forward = forward,
};
"""
RECOMPUTES = """/* tlbench
op: ./doubled.c
args: x, y, n
global: n
*/
kernel void doubled(global const float *x, global float *y, int n) {
    y[get_global_id(0)] = 2 * x[get_global_id(0)];
}
"""


def test_a_layer_norm_gets_the_statistics_of_its_rows(tlbench):
    given = dump_case(tlbench, "layernorm_backward", "shifted", "bf16", rows=200, eps=0.25).inputs
    np.testing.assert_allclose(given["mean"], given["x"].mean(1), **F32)
    np.testing.assert_allclose(given["rstd"], (given["x"].var(1) + 0.25) ** -0.5, **F32)


@pytest.mark.parametrize("options", [{}, {"window": 7, "softcap": 2.0, "base2": 1}])
def test_attention_gets_the_output_of_its_forward_pass(tlbench, options):
    sizes = {"batch": 1, "heads": 4, "kv_heads": 2, "q_len": 50, "kv_len": 70, "causal": 1}
    given = dump_case(tlbench, "attention_backward", "peaked", **sizes, **options).inputs
    o, lse = attention_oracles.attend(*(given[name][0] for name in "qkv"), None, 1, **options)
    np.testing.assert_allclose(given["o"][0], o, **F32)
    np.testing.assert_allclose(given["lse"][0], lse, **F32)


@pytest.mark.parametrize("gives_rstd", [False, True])
def test_saved_inputs_follow_a_file_unless_they_have_their_own(tlbench, gives_rstd):
    x = np.arange(12, dtype=np.float32).reshape(3, 4)
    rstd = np.full(3, 0.5) if gives_rstd else (np.mean(x**2.0, 1, dtype=float) + 1e-5) ** -0.5
    np.save(tlbench.folder / "x.npy", x)
    np.save(tlbench.folder / "rstd.npy", rstd.astype(np.float32))
    files = ("--input", "x=x.npy", *(("--input", "rstd=rstd.npy") if gives_rstd else ()))
    words = ("run", "--op", "rmsnorm_backward", "--backend", "cpu", "--no-time", "--dump", "out")
    tlbench(*words, *files, code=0)
    (dumped,) = tlbench.folder.glob("out/*/rstd.npy")
    np.testing.assert_allclose(np.load(dumped), rstd, **F32)


def test_a_kernel_may_recompute_what_a_users_op_saves_even_while_it_is_timed(tlbench):
    tlbench.need("opencl")
    tlbench.write("doubled.c", USERS_OP)
    tlbench(
        "run", tlbench.write("k.cl", RECOMPUTES), "--set", "n=5000", "--backend", "opencl", code=0
    )


def test_some_labels_are_ignored_or_all_or_none(tlbench):
    def ignored(pattern, **options):
        case = dump_case(tlbench, "cross_entropy", pattern, rows=200, ignore_index=-7, **options)
        return np.mean(case.inputs["labels"] == -7)

    assert 0.05 < ignored("normal") < 0.25
    assert ignored("zeros") == 1
    assert ignored("zeros", has_ignored=0) == 0


def test_only_a_signed_option_may_be_negative(tlbench):
    words = ("run", "--op", "cross_entropy", "--dry-run", "--set")
    assert "of at least 0" in tlbench(*words, "rows=2,vocab=3,mean=-1", code=2).err
    assert "whole number, not" in tlbench(*words, "rows=2,vocab=3,ignore_index=-0.5", code=2).err
