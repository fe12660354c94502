"""The ops on fp8 and 4-bit weights, as a PyTorch user would write them."""

import torch
from torch import Tensor
from torch.nn import functional


def _spread(scales: Tensor, block: tuple[int, int], shape: torch.Size) -> Tensor:
    """A scale for each element. One that serves a whole dimension is left to broadcasting."""
    for dim in (0, 1):
        if block[dim] > 1 and scales.shape[dim] > 1:
            scales = scales.repeat_interleave(block[dim], dim).narrow(dim, 0, shape[dim])
    return scales


def quantize_fp8(
    x: Tensor, group: int, group_rows: int, eps: float, scale_ub: float, ue8m0: int
) -> tuple[Tensor, Tensor]:
    rows, cols = x.shape
    height, width = min(group_rows, rows), min(group, cols)
    sizes = x.abs()
    if rows % height or cols % width:
        sizes = functional.pad(sizes, (0, -cols % width, 0, -rows % height))
    largest = sizes.view(len(sizes) // height, height, -1, width).amax((1, 3)).float()
    if scale_ub:
        largest = largest.clamp(max=scale_ub)
    scales = largest.clamp(min=eps) / 448
    if ue8m0:
        scales = scales.log2().ceil().exp2()
    y = x.float() / _spread(scales, (height, width), x.shape)
    return y.clamp(-448, 448).to(torch.float8_e4m3fn), scales


def matmul_fp8(
    a: Tensor,
    b: Tensor,
    a_scales: Tensor,
    b_scales: Tensor,
    c: Tensor,
    group_m: int,
    group_n: int,
    group_k: int,
) -> None:
    left = a.float() * _spread(a_scales, (group_m, group_k), a.shape)
    c.copy_(left @ (b.float() * _spread(b_scales, (group_n, group_k), b.shape)).T)


def scaled_mm(a: Tensor, b: Tensor, a_scales: Tensor, b_scales: Tensor) -> Tensor:
    return torch._scaled_mm(a, b.T, a_scales, b_scales.view(1, -1), out_dtype=torch.bfloat16)


def scaled_mm_blocks(a: Tensor, b: Tensor, a_scales: Tensor, b_scales: Tensor) -> Tensor:
    """PyTorch wants the scales of a by column."""
    by_column = a_scales.T.contiguous().T
    return torch._scaled_mm(a, b.T, by_column, b_scales.T, out_dtype=torch.bfloat16)


def _unpack(words: Tensor, packing: int) -> Tensor:
    """Each word of a row becomes eight codes."""
    places = torch.arange(8, dtype=torch.int32, device=words.device)
    if packing == 2:
        places = places // 2 + places % 2 * 4
    return (words[..., None] >> 4 * places & 15).flatten(1)


def matmul_w4(
    x: Tensor,
    w: Tensor,
    scales: Tensor,
    zero_points: Tensor,
    n: int,
    group: int,
    packing: int,
    zero_offset: int,
) -> Tensor:
    """The weights are unpacked in each call, as the plain paths of GPTQ and AWQ do."""
    if packing:
        w, scales, zero_points = w.T, scales.T, zero_points.T
    codes = _unpack(w.T, packing).T[:n] if packing == 2 else _unpack(w, packing)
    zeros = _unpack(zero_points.T, packing).T[:n] + zero_offset
    steps = codes - _spread(zeros, (1, group), codes.shape)
    return x @ (steps.to(x.dtype) * _spread(scales, (1, group), codes.shape)).T
