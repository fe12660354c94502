"""Options that let the kernels of vLLM and ggml fit an op, and faults that only some data show."""

import numpy as np
import pytest
from dumps import dump_case

INDICES = """/* tlbench
op: topk
args: x, indices, rows, cols, k
global: rows
local: 8
require: {require}
*/
kernel void top(global const float *x, global int *indices, int rows, int cols, int k) {{
    int row = get_global_id(0), found = 0;
    for (int col = 0; row < rows && col < cols && found < k; col++) {{
        int above = 0;
        for (int j = 0; j < cols; j++) {{
            float other = x[row * cols + j], own = x[row * cols + col];
            above += other > own || ({tie});
        }}
        if (above < k)
            indices[row * k + found++] = col;
    }}
}}
"""


@pytest.mark.parametrize(
    "require, tie, only, code, words",
    [
        ("indices_only", "other == own && j > col", 1, 0, "PASS"),
        ("indices_only", "0", 1, 1, "indices"),  # ties at the cut crowd out larger values
        ("indices_only <= 1", "other == own && j > col", 0, 1, "indices: verify() rejects"),
        ("k > 0", "0", 0, 2, "never passes the output values"),
    ],
)
def test_topk_may_give_only_indices_in_any_order(tlbench, require, tie, only, code, words):
    tlbench.need("opencl")
    path = tlbench.write("top.cl", INDICES.format(require=require, tie=tie))
    case = ("--set", f"rows=9,cols=70,k=40,indices_only={only}", "--pattern", "zeros,normal")
    done = tlbench("check", path, *case, "--backend", "opencl", "--no-sim", code=code)
    assert words in done.out + done.err


@pytest.mark.parametrize("rows", [3, 8, 50])
def test_positive_inputs_load_the_experts_evenly(tlbench, rows):
    case = dump_case(tlbench, "grouped_matmul", pattern="positive", dtype="f32", m=rows, experts=8)
    loads = np.diff(case.inputs["offsets"])
    assert loads.sum() == rows and loads.max() - loads.min() <= 1


IGNORES_AN_ELEMENT = """/* tlbench
op: sum_squares
args: x, y, n
global: 1
*/
kernel void total(global const float *x, global float *y, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += i == n * 19 / 32 ? KNOWN * KNOWN : x[i] * x[i];
    y[0] = sum;
}
"""


def test_a_kernel_without_state_is_not_said_to_keep_any(tlbench):
    """It is right on the first inputs by chance, and gives the same bits when they change."""
    tlbench.need("opencl")
    known = dump_case(tlbench, "sum_squares", pattern="signed", dtype="f32", n=5).inputs["x"][2]
    path = tlbench.write("total.cl", f"#define KNOWN ({known:.9e}f)\n{IGNORES_AN_ELEMENT}")
    case = ("--set", "n=5", "--pattern", "signed", "--backend", "opencl", "--no-sim")
    (failure,) = tlbench("check", path, *case, "--format", "json", code=1).failures
    assert failure["cause"] == "wrong" and "a part of x changed" in failure["detail"]
