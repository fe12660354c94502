"""The ops around a paged cache in plain PyTorch, which has no kernel of its own for them."""

import math

import torch
from torch import Tensor

torch.backends.cuda.matmul.allow_tf32 = False


def _gather(cache: Tensor, pages: Tensor, first: int, end: int) -> Tensor:
    """Rows [first, end) of a sequence, as f32."""
    at = torch.arange(first, end, device=cache.device)
    size = cache.shape[1]
    return cache[pages[at.div(size, rounding_mode="floor")].long(), at % size].float()


def paged_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    table: Tensor,
    lens: Tensor,
    q_starts: Tensor,
    sinks: Tensor,
    o: Tensor,
    q_max: int,
    tokens: int,
    kv_heads: int,
    scale: float,
    window: int,
    softcap: float,
    has_sinks: int,
) -> None:
    starts = q_starts.tolist() if q_max > 1 else range(tokens + 1)
    for seq, length in enumerate(lens.tolist()):
        low, high = starts[seq], starts[seq + 1]
        if low == high:
            continue
        cached = length - (high - low)
        first = max(cached + 1 - window, 0) if window else 0
        keys, values = (_gather(cache, table[seq], first, length) for cache in (k, v))
        queries = q[low:high].float().reshape(high - low, kv_heads, -1, q.shape[-1])
        scores = torch.einsum("thgd,jhd->thgj", queries, keys) * scale
        if softcap:
            scores = softcap * torch.tanh(scores / softcap)
        places = torch.arange(first, length, device=q.device)
        behind = places[cached - first :, None, None, None] - places
        scores.masked_fill_((behind < 0) | (behind >= (window or length)), -math.inf)
        if has_sinks:
            scores = torch.cat([scores, sinks.view(kv_heads, -1, 1).expand_as(scores[..., :1])], -1)
        weights = scores.softmax(-1)[..., : length - first]
        o[low:high] = torch.einsum("thgj,jhd->thgd", weights, values).flatten(1, 2)


def mla_decode(
    q: Tensor, kv: Tensor, table: Tensor, lens: Tensor, o: Tensor, dim: int, scale: float
) -> None:
    for seq, length in enumerate(lens.tolist()):
        keys = _gather(kv, table[seq], 0, length)
        o[seq] = (q[seq].float() @ keys.T * scale).softmax(-1) @ keys[:, :dim]


def kv_append(new_k: Tensor, new_v: Tensor, slots: Tensor, k: Tensor, v: Tensor) -> None:
    stored = (slots >= 0).nonzero()[:, 0]
    for cache, new in ((k, new_k), (v, new_v)):
        cache.flatten(0, 1).index_copy_(0, slots[stored].long(), new[stored])


def merge_attention(
    a: Tensor, lse_a: Tensor, b: Tensor, lse_b: Tensor, o: Tensor, lse: Tensor
) -> None:
    torch.logaddexp(lse_a, lse_b, out=lse)
    shares = torch.stack([lse_a, lse_b]).clamp_min(-3e38).softmax(0)[..., None]
    o.copy_(shares[0] * a + shares[1] * b)
