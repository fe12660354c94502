"""The fp8 and 4-bit ops in NumPy, with the weights unpacked as their checkpoints' loaders do."""

import numpy as np

AWQ_ORDER = [0, 4, 1, 5, 2, 6, 3, 7]


def spread(scales, shape, block):
    return np.kron(scales, np.ones(block))[: shape[0], : shape[1]]


def quantize_fp8(
    x, group=None, group_rows=1, eps=1e-10, scale_ub=0.0, ue8m0=0, fixed_scale=0.0, fp8_max=448.0
):
    block = (group_rows, group or x.shape[1])
    largest = np.abs(x)
    for axis, step in enumerate(block):
        largest = np.maximum.reduceat(largest, np.arange(0, x.shape[axis], step), axis)
    scales = np.clip(largest, eps, scale_ub or None) / fp8_max
    if ue8m0:
        scales = 2 ** np.ceil(np.log2(scales))
    if fixed_scale:
        scales = np.full_like(scales, fixed_scale)
    return {"y": np.clip(x / spread(scales, x.shape, block), -fp8_max, fp8_max), "scales": scales}


def matmul_fp8(a, b, a_scales, b_scales, k, group_m=1, group_n=1, group_k=None):
    left = a * spread(a_scales, a.shape, (group_m, group_k or k))
    return left @ (b * spread(b_scales, b.shape, (group_n, group_k or k))).T


def unpack(words, axis, order=range(8)):
    """Each word becomes eight elements along the axis."""
    words = np.moveaxis(words.astype(np.int64), axis, -1)
    codes = words[..., None] >> 4 * np.array(order) & 15
    return np.moveaxis(codes.reshape(len(words), -1), -1, axis)


def matmul_w4(
    x, w, scales, zero_points, n, k, g_idx=(), group=128, packing=0, symmetric=0, zero_offset=0
):
    if packing == 0:
        codes, zeros, scales = unpack(w, 1).T, unpack(zero_points, 0).T, scales.T
    elif packing == 1:
        codes, zeros = unpack(w, 0), unpack(zero_points, 1)
    else:
        codes, zeros = unpack(w, 1, AWQ_ORDER), unpack(zero_points, 1, AWQ_ORDER)
    zeros = zeros[:, :n] + zero_offset
    assert zeros.max() <= 15 and (zeros == 8).all() == bool(symmetric)
    groups = g_idx.astype(int) if len(g_idx) else np.arange(k) // group
    assert (np.sort(groups) == np.arange(k) // group).all()
    return x @ ((codes[:, :n] - zeros[groups]) * scales[groups])
