"""The batches that the ops on a paged cache get hold what breaks real kernels."""

import numpy as np
import pytest
from dumps import dump_case

BATCH = {"seqs": 40, "heads": 1, "dim": 2, "pages": 250, "page_size": 4, "max_pages": 6}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_pages_are_shuffled_and_shared_and_the_rest_is_poison(tlbench, seed):
    given = dump_case(tlbench, "paged_attention", seed=seed, q_max=5, **BATCH).inputs
    table, lens = given["table"].astype(int), given["lens"].astype(int)
    queries = np.diff(given["q_starts"])
    assert {0, 1, 5} <= set(queries) <= set(range(6))
    assert (lens >= np.maximum(queries, 1)).all()
    assert lens.max() > 20
    live = np.arange(6) * 4 < lens[:, None]
    assert np.isin(table[~live], [-1, 250]).all()
    assert len(set(table[live])) < live.sum()
    assert (np.diff(table)[live[:, 1:]] != 1).mean() > 0.9
    used = np.zeros((250, 4), bool)
    for pages, length in zip(table, lens, strict=True):
        used[pages[np.arange(length) // 4], np.arange(length) % 4] = True
    assert (used.any(1) & ~used.all(1)).sum() > 10
    for cache in ("k", "v"):
        assert ((np.abs(given[cache]) <= 1) == used[..., None, None]).all()


def test_empty_sequences_give_zeros(tlbench):
    case = dump_case(tlbench, "paged_attention", min_len=0, **BATCH)
    empty = case.inputs["lens"] == 0
    assert 0 < empty.sum() < 40
    assert not case.outputs["o"][empty].any()
    assert (np.isneginf(case.outputs["lse"][:, 0]) == empty).all()


def test_slots_are_distinct_but_for_padding(tlbench):
    slots = dump_case(tlbench, "kv_append", tokens=60, pages=15, page_size=4).inputs["slots"]
    stored = slots[slots != -1]
    assert 30 < len(stored) == len(set(stored)) < 60


@pytest.mark.parametrize("kernel", ["paged_attention/cpu_fp8", "kv_append/cpu_fp8"])
def test_kernels_for_caches_of_8_bits_pass(tlbench, kernel):
    tlbench("check", kernel, "--quick", "--dtype", "bf16", code=0)
