"""The ops of training in PyTorch. Each runs what autograd would, from what it would have saved."""

import functools
import math
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

torch.backends.cuda.matmul.allow_tf32 = False

Gradients = tuple[Tensor, ...]


def _aten(name: str) -> Any:
    """Skips the case if this version of PyTorch lacks the operator."""
    try:
        return getattr(torch.ops.aten, name)
    except AttributeError as error:
        raise NotImplementedError(f"PyTorch {torch.__version__}: {error}") from None


@functools.lru_cache(maxsize=4)
def _scalar(value: int, dtype: Any, device: Any) -> Tensor:
    """Optimisers and autograd keep these, so making them is not timed."""
    return torch.tensor(value, dtype=dtype, device=device)


def cross_entropy(
    logits: Tensor,
    labels: Tensor,
    dloss: Tensor,
    ignore_index: int,
    label_smoothing: float,
    mean: int,
) -> Gradients:
    """In f32, as in transformers: log-probabilities of a half type are too coarse."""
    logits.requires_grad_()
    loss = functional.cross_entropy(
        logits.float(),
        labels.long(),
        ignore_index=ignore_index,
        reduction="none",
        label_smoothing=label_smoothing,
    )
    if mean:
        loss = loss / (labels != ignore_index).sum().clamp_min(1)
    return loss.detach(), torch.autograd.grad(loss, logits, dloss)[0]


def rmsnorm_backward(x: Tensor, w: Tensor, dy: Tensor, rstd: Tensor, eps: float) -> Gradients:
    normal, weighted = x * rstd[:, None], dy * w.float()
    dx = rstd[:, None] * (weighted - normal * (weighted * normal).mean(-1, keepdim=True))
    return dx.to(x.dtype), (dy * normal).sum(0).to(x.dtype)


def fused_rmsnorm_backward(x: Tensor, w: Tensor, dy: Tensor, rstd: Tensor, eps: float) -> Gradients:
    return tuple(_aten("_fused_rms_norm_backward")(dy, x, w.shape, rstd[:, None], w, [True] * 2))


def layernorm_backward(
    x: Tensor, w: Tensor, dy: Tensor, rstd: Tensor, mean: Tensor, eps: float
) -> Gradients:
    """On the CPU, half types would need their statistics rounded, and be summed in that type."""
    dtype = x.dtype
    if not x.is_cuda:
        x, w, dy = x.float(), w.float(), dy.float()
    backward = _aten("native_layer_norm_backward")
    gradients = backward(dy, x, w.shape, mean[:, None], rstd[:, None], w, w, [True] * 3)
    return tuple(gradient.to(dtype) for gradient in gradients)


def silu_mul_backward(gate: Tensor, up: Tensor, dy: Tensor) -> Gradients:
    return _aten("silu_backward")(dy * up, gate), dy * functional.silu(gate)


def embedding_backward(dy: Tensor, ids: Tensor, vocab: int, padding_idx: int) -> Tensor:
    """Half types would be summed in that type on the CPU, and for few tokens on CUDA."""
    backward = _aten("embedding_dense_backward")
    sums_in_f32 = dy.is_cuda and ids.numel() > 3072
    return backward(dy if sums_in_f32 else dy.float(), ids, vocab, padding_idx, False).to(dy.dtype)


def adamw(
    param: Tensor,
    grad: Tensor,
    m: Tensor,
    v: Tensor,
    lr: float,
    beta1: float,
    beta2: float,
    eps: float,
    weight_decay: float,
    step: int,
) -> None:
    steps = [_scalar(step, torch.float32, param.device)]
    options = {"lr": lr, "beta1": beta1, "beta2": beta2, "eps": eps, "weight_decay": weight_decay}
    fused = _aten("_fused_adamw_")
    fused([param], [grad], [m], [v], [], steps, amsgrad=False, maximize=False, **options)


def attention_backward(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    o: Tensor,
    lse: Tensor,
    dout: Tensor,
    kv_heads: int,
    causal: int,
    scale: float,
) -> Gradients:
    """On whole matrices in f32, like the backend that PyTorch calls math."""
    shape, dtype, kv_len = q.shape, q.dtype, k.shape[2]
    q, o, dout = (rows.float().view(len(k), kv_heads, -1, shape[3]) for rows in (q, o, dout))
    k, v = k.float(), v.float()
    scores = q @ k.mT * scale - lse.view(len(k), kv_heads, -1, 1)
    if causal:
        own = torch.arange(q.shape[2], device=q.device) % shape[2] + kv_len - shape[2]
        scores.masked_fill_(torch.arange(kv_len, device=q.device) > own[:, None], -math.inf)
    p = scores.exp_()
    ds = (dout @ v.mT - (dout * o).sum(-1, keepdim=True)) * p * scale
    return (ds @ k).view(shape).to(dtype), (ds.mT @ q).to(dtype), (p.mT @ dout).to(dtype)


def flash_backward(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    o: Tensor,
    lse: Tensor,
    dout: Tensor,
    kv_heads: int,
    causal: int,
    scale: float,
) -> Gradients:
    unused = _scalar(0, torch.uint64, q.device)  # the state of dropout
    backward = _aten("_scaled_dot_product_flash_attention_backward")
    packing = (None, None, q.shape[2], k.shape[2])
    options = (0.0, bool(causal), unused.expand(2), unused)
    return tuple(backward(dout, q, k, v, o, lse, *packing, *options, scale=scale))


def cudnn_backward(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    o: Tensor,
    lse: Tensor,
    dout: Tensor,
    kv_heads: int,
    causal: int,
    scale: float,
) -> Gradients:
    unused = _scalar(0, torch.int64, q.device)  # the state of dropout
    backward = _aten("_scaled_dot_product_cudnn_attention_backward")
    saved = (o, lse[..., None], unused, unused, None)
    packing = (None, None, q.shape[2], k.shape[2])
    return tuple(backward(dout, q, k, v, *saved, *packing, 0.0, bool(causal), scale=scale))
