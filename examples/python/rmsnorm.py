# tlbench
# op: rmsnorm
# dtype: [f32, bf16]
"""A kernel in PyTorch. Its parameters are named as in the op, and it returns the output."""

import torch


def rmsnorm(x: torch.Tensor, w: torch.Tensor, eps: float) -> torch.Tensor:
    wide = x.float()
    return (wide * torch.rsqrt(wide.square().mean(-1, keepdim=True) + eps) * w).to(x.dtype)
