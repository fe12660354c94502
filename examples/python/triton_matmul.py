# tlbench
# op: matmul
# dtype: [f16, bf16]
# args: a, b, c, m, n, k, ROWS, COLS, STAGES
# tune: {ROWS: [128, 64], COLS: [128, 256, 64], STAGES: [3, 4]}
# require: max(m * n, max(m, n) * k) < 1 << 31
"""A matrix product in Triton, with tile sizes for `tlbench tune` to choose."""

import torch
import triton
import triton.language as tl


@triton.jit
def product_tile(
    a: tl.tensor,
    b: tl.tensor,
    c: tl.tensor,
    m: tl.tensor,
    n: tl.tensor,
    k: tl.tensor,
    height: tl.constexpr,
    width: tl.constexpr,
) -> None:
    across = tl.cdiv(n, width)
    row = (tl.program_id(0) // across * height + tl.arange(0, height))[:, None]
    col = (tl.program_id(0) % across * width + tl.arange(0, width))[None, :]
    sums = tl.zeros((height, width), tl.float32)
    for first in range(0, k, 64):
        term = first + tl.arange(0, 64)
        left = tl.load(a + row * k + term[None, :], (row < m) & (term[None, :] < k), 0)
        right = tl.load(b + term[:, None] * n + col, (term[:, None] < k) & (col < n), 0)
        sums = tl.dot(left, right, sums)
    tl.store(c + row * n + col, sums, (row < m) & (col < n))


def matmul(
    a: torch.Tensor,
    b: torch.Tensor,
    c: torch.Tensor,
    m: int,
    n: int,
    k: int,
    rows: int,
    cols: int,
    stages: int,
) -> None:
    tiles = triton.cdiv(m, rows) * triton.cdiv(n, cols)
    product_tile[(tiles,)](a, b, c, m, n, k, rows, cols, num_warps=8, num_stages=stages)
