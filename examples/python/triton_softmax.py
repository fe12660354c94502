# tlbench
# op: softmax
# dtype: [f32, f16, bf16]
# require: cols <= 32768
"""A softmax in Triton: one program holds a whole row."""

import torch
import triton
import triton.language as tl


@triton.jit
def softmax_row(x: tl.tensor, y: tl.tensor, cols: tl.tensor, width: tl.constexpr) -> None:
    col = tl.arange(0, width)
    at = tl.program_id(0).to(tl.int64) * cols + col
    scores = tl.load(x + at, mask=col < cols, other=-float("inf")).to(tl.float32)
    weights = tl.exp(scores - tl.max(scores, 0))
    tl.store(y + at, weights / tl.sum(weights, 0), mask=col < cols)


def softmax(x: torch.Tensor, y: torch.Tensor, rows: int, cols: int) -> None:
    width = max(1024, triton.next_power_of_2(cols))
    softmax_row[(rows,)](x, y, cols, width, num_warps=min(32, width // 512))
