"""The ops around a paged cache in NumPy, on whole matrices with masks."""

import numpy as np


def attend(q, k, v, scale, causal, window=0, softcap=0.0, sinks=None, base2=0):
    """Of [heads, length, channels]. The last query lines up with the last key."""
    scale = 1 / np.sqrt(q.shape[-1]) if scale is None else scale
    k, v = (np.repeat(cache, len(q) // len(cache), axis=0) for cache in (k, v))
    scores = q @ k.swapaxes(1, 2) * scale
    scores = softcap * np.tanh(scores / softcap) if softcap else scores
    behind = np.arange(k.shape[1] - q.shape[1], k.shape[1])[:, None] - np.arange(k.shape[1])
    hidden = (behind < 0) & bool(causal) | (behind >= window) & bool(window)
    scores = np.where(hidden, -np.inf, scores)
    lse = np.logaddexp.reduce(scores, axis=-1, initial=-np.inf)
    if sinks is not None and sinks.size:
        lse = np.logaddexp(lse, sinks[:, None])
    return np.exp(scores - lse[..., None]) @ v, lse / (np.log(2) if base2 else 1)


def gather(cache, pages, length):
    """A sequence's [heads, length, channels]."""
    used = pages[: -(-length // cache.shape[1])].astype(int)
    return cache[used].reshape(-1, *cache.shape[2:])[:length].swapaxes(0, 1)


def unpack(k, v, k_pack):
    """Views [pages, page_size, kv_heads, dim / x, x] of caches in the order of vLLM's kernel."""
    pages, size, heads, _ = k.shape
    return (
        cache.reshape(pages, heads, -1, size, x).transpose(0, 3, 1, 2, 4)
        for cache, x in ((k, k_pack), (v, 1))
    )


def paged_attention(
    q,
    k,
    v,
    table,
    lens,
    q_starts,
    sinks=None,
    scale=None,
    window=0,
    softcap=0.0,
    k_scale=1.0,
    v_scale=1.0,
    base2=0,
    k_pack=0,
):
    if k_pack:
        k, v = [cache.reshape(k.shape) for cache in unpack(k, v, k_pack)]
    parts = []
    for queries, pages, length in zip(
        np.split(q, q_starts[1:-1].astype(int)), table, lens.astype(int), strict=True
    ):
        keys, values = gather(k, pages, length) * k_scale, gather(v, pages, length) * v_scale
        if window:  # what no query sees may be poison
            start = max(length - len(queries) + 1 - window, 0)
            keys, values = keys[:, start:], values[:, start:]
        parts.append(
            attend(queries.swapaxes(0, 1), keys, values, scale, 1, window, softcap, sinks, base2)
        )
    o, lse = (np.concatenate(each, axis=1).swapaxes(0, 1) for each in zip(*parts, strict=True))
    return {"o": o, "lse": lse}


def mla_decode(q, kv, table, lens, dim, scale=None, base2=0):
    cache, starts = kv[:, :, None], np.arange(len(q) + 1)
    return paged_attention(
        q, cache, cache[..., :dim], table, lens, starts, scale=scale, base2=base2
    )


def kv_append(new_k, new_v, slots, k, v, k_scale=1.0, v_scale=1.0, k_pack=0):
    k, v, stored = k.copy(), v.copy(), slots >= 0
    place = np.divmod(slots[stored].astype(int), k.shape[1])
    views = unpack(k, v, k_pack) if k_pack else (k, v)
    for cache, new in zip(views, (new_k / k_scale, new_v / v_scale), strict=True):
        cache[place] = new[stored].reshape(-1, *cache.shape[2:])
    return {"k": k, "v": v}


def merge_attention(a, lse_a, b, lse_b, base2=0):
    add, power = (np.logaddexp2, np.exp2) if base2 else (np.logaddexp, np.exp)
    lse = add(lse_a, lse_b)
    whole = np.where(np.isinf(lse), 0, lse)
    return {
        "o": power(lse_a - whole)[..., None] * a + power(lse_b - whole)[..., None] * b,
        "lse": lse,
    }
