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


def _slots(table: Tensor, first: "Tensor | int", lens: Tensor, count: int, size: int) -> Tensor:
    """The cache's rows for `count` keys of each sequence. Those past its end repeat its last."""
    at = torch.minimum(first + torch.arange(count, device=table.device), lens[:, None] - 1)
    return (table.gather(1, at // size) * size + at % size).flatten()


def flash_paged_attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    table: Tensor,
    lens: Tensor,
    q_starts: Tensor,
    sinks: Tensor,
    q_max: int,
    kv_heads: int,
    scale: float,
    window: int,
    has_sinks: int,
) -> Tensor:
    """One gather of the whole batch, then FlashAttention for uneven lengths."""
    (tokens, heads, dim), size = q.shape, k.shape[1]
    room, seen, first = table.shape[1] * size, lens, None
    if window:
        room = min(room, window + q_max - 1)
        seen = torch.minimum(lens, q_starts.diff() + (window - 1)).clamp_min(1)
        first = (lens - seen)[:, None]
    slots = _slots(table, 0 if first is None else first, lens, room, size)
    keys, values = (cache.flatten(0, 1).index_select(0, slots) for cache in (k, v))
    k_starts = torch.arange(0, len(slots) + 1, room, dtype=torch.int32, device=q.device)
    # In decoding, the heads that share keys pass as that many queries, so keys are read once.
    sharing = heads // kv_heads if q_max == 1 else 1
    queries = q.view(tokens, -1, sharing, dim).transpose(1, 2).flatten(0, 1)
    o, lse = torch.ops.aten._flash_attention_forward(
        *(queries, keys, values, q_starts * sharing, k_starts, q_max * sharing, room),
        dropout_p=0.0,
        is_causal=q_max > 1,
        return_debug_mask=False,
        scale=scale,
        window_size_left=window - 1 if window and q_max > 1 else None,
        window_size_right=0 if window and q_max > 1 else None,
        seqused_k=seen,
    )[:2]
    o = o.view(tokens, sharing, -1, dim).transpose(1, 2).reshape(q.shape)
    if has_sinks:
        lse = lse.view(-1, tokens, sharing).transpose(0, 1).reshape(tokens, heads)
        o.mul_(torch.sigmoid(lse - sinks)[..., None])
    return o


def batched_mla_decode(
    q: Tensor, kv: Tensor, table: Tensor, lens: Tensor, dim: int, scale: float
) -> Tensor:
    """One gather of the whole batch, then two batched products: no fused kernel has such heads."""
    size = kv.shape[1]
    room = table.shape[1] * size
    keys = kv.flatten(0, 1).index_select(0, _slots(table, 0, lens, room, size))
    keys = keys.view(len(lens), room, -1)
    scores = torch.bmm(q, keys.mT, out_dtype=torch.float32).mul_(scale)
    scores.masked_fill_(torch.arange(room, device=q.device) >= lens[:, None, None], -math.inf)
    return torch.bmm(scores.softmax(-1).to(q.dtype), keys[..., :dim])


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
