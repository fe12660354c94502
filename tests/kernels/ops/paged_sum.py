"""The weighted sum of each sequence's values, which lie in pages of four."""

import numpy as np

OP = {
    "inputs": {
        "p": "seqs, 4 * pages",
        "cache": "seqs * pages + 2, 4, dim",
        "table": "i32[seqs, pages]",
        "lens": "i32[seqs]",
    },
    "outputs": {"o": "seqs, dim"},
    "structure": {"table": "distinct(0, seqs * pages + 1)", "lens": "lengths(0, 4 * pages)"},
    "sizes": {"seqs": 8, "pages": 16, "dim": 32},
    "dtypes": "f32",
}


def live(lens, pages):
    return np.arange(4 * pages) < lens[:, None]


def reference(p, cache, table, lens, seqs, pages, dim):
    return np.einsum("st,std->sd", p * live(lens, pages), cache[table].reshape(seqs, -1, dim))


def unused(cache, table, lens, seqs, pages):
    slots = live(lens, pages).reshape(seqs, pages, 4)
    used = np.zeros(cache.shape[:2], bool)
    used[table] = slots
    return {"cache": ~used, "table": ~slots[:, :, 0]}


def flops(lens, dim):
    return 2 * lens.sum() * dim
