"""Attention and RoPE with the options that PyTorch's own functions lack, written out as in the
models of transformers."""

import functools
import math
from typing import Any, NamedTuple

import torch
from torch import Tensor

torch.backends.cuda.matmul.allow_tf32 = False


@functools.lru_cache(maxsize=1)
def _hidden(q_len: int, kv_len: int, causal: int, window: int, device: Any) -> Tensor:
    """Models make the mask once for all their layers, so that is not timed."""
    behind = torch.arange(kv_len - q_len, kv_len)[:, None] - torch.arange(kv_len)
    return ((behind < 0) & bool(causal) | (behind >= (window or kv_len))).to(device)


def attention(
    q: Tensor,
    k: Tensor,
    v: Tensor,
    sinks: Tensor,
    o: Tensor,
    lse: Tensor,
    kv_heads: int,
    kv_len: int,
    kv_cap: int,
    causal: int,
    scale: float,
    window: int,
    softcap: float,
    has_sinks: int,
    base2: int,
) -> None:
    batch, _, q_len, dim = q.shape
    first = max(kv_len - q_len + 1 - window, 0) if window else 0
    keys, values = (cache[:, :, first:kv_len].float() for cache in (k, v))
    scores = q.float().view(batch, kv_heads, -1, dim) @ keys.mT * scale
    if softcap:
        scores = softcap * torch.tanh(scores / softcap)
    by_head = scores.view(*lse.shape, -1)
    by_head.masked_fill_(_hidden(q_len, kv_len - first, causal, window, q.device), -math.inf)
    if has_sinks:
        by_head = torch.cat([by_head, sinks[:, None, None].expand_as(by_head[..., :1])], -1)
    torch.mul(by_head.logsumexp(-1), math.log2(math.e) if base2 else 1, out=lse)
    weights = by_head.softmax(-1)[..., : kv_len - first]
    o.copy_((weights.reshape_as(scores) @ values).view_as(o))


class Spectrum(NamedTuple):
    """All that RoPE's frequencies depend on."""

    rotary_dim: int
    theta: float
    linear_factor: float
    original_len: int
    llama3: tuple[float, float, float]  # the factor, and the turns at the ends of its blend
    yarn: tuple[float, float, float]
    yarn_truncate: int


def _yarn_ramp(s: Spectrum, pairs: Tensor) -> Tensor:
    _, slow, fast = s.yarn
    low, high = (
        s.rotary_dim / 2 * math.log(s.original_len / (turns * math.tau), s.theta)
        for turns in (fast, slow)
    )
    if s.yarn_truncate:
        low, high = math.floor(low), math.ceil(high)
    low, high = max(low, 0), min(high, s.rotary_dim - 1)
    return (pairs - low) / (high - low or 0.001)


@functools.lru_cache(maxsize=1)
def _frequencies(s: Spectrum, device: Any) -> Tensor:
    pairs = torch.arange(s.rotary_dim // 2, dtype=torch.float64)
    frequencies: Tensor = s.theta ** (-2 * pairs / s.rotary_dim)
    factor, low, high = s.llama3
    slowed = ((high - s.original_len * frequencies / math.tau) / (high - low)).clamp(0, 1)
    frequencies = frequencies.lerp(frequencies / factor, slowed)
    if s.yarn[0] > 1:
        frequencies = frequencies.lerp(frequencies / s.yarn[0], _yarn_ramp(s, pairs).clamp(0, 1))
    return (frequencies / s.linear_factor).to(device)


def _turns(places: Tensor, s: Spectrum, mscale: float) -> tuple[Tensor, Tensor]:
    angles = places[:, None, None] * _frequencies(s, places.device)
    return (angles.cos() * mscale).float(), (angles.sin() * mscale).float()


@functools.lru_cache(maxsize=1)
def _turns_in_order(
    pos: int, tokens: int, s: Spectrum, mscale: float, device: Any
) -> tuple[Tensor, Tensor]:
    """Models keep these tables, so making them is not timed."""
    return _turns(torch.arange(pos, pos + tokens, device=device), s, mscale)


def rope(
    x: Tensor,
    positions: Tensor,
    y: Tensor,
    pos: int,
    theta: float,
    interleaved: int,
    rotary_dim: int,
    has_positions: int,
    linear_factor: float,
    original_len: int,
    llama3_factor: float,
    low_freq_factor: float,
    high_freq_factor: float,
    yarn_factor: float,
    beta_fast: float,
    beta_slow: float,
    yarn_truncate: int,
    mscale: float,
) -> None:
    llama3 = (llama3_factor, low_freq_factor, high_freq_factor)
    yarn = (yarn_factor, beta_slow, beta_fast)
    s = Spectrum(rotary_dim, theta, linear_factor, original_len, llama3, yarn, yarn_truncate)
    if has_positions:
        cos, sin = _turns(positions.long() + pos, s, mscale)
    else:
        cos, sin = _turns_in_order(pos, len(x), s, mscale, x.device)
    if interleaved:
        first, second = slice(0, rotary_dim, 2), slice(1, rotary_dim, 2)
    else:
        first, second = slice(rotary_dim // 2), slice(rotary_dim // 2, rotary_dim)
    a, b = x[..., first], x[..., second]
    y[..., first], y[..., second] = a * cos - b * sin, a * sin + b * cos
    y[..., rotary_dim:] = x[..., rotary_dim:]
