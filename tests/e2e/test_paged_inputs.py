"""The batches that the ops on a paged cache get hold what breaks real kernels."""

import numpy as np
import pytest
from conftest import ROOT
from dumps import dump_case

WITH_LISTS = ROOT / "tests/kernels/page_lists"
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


def test_page_lists_hold_the_batch_of_the_table(tlbench):
    sizes = BATCH | {"seqs": 300, "min_len": 0, "q_max": 3}
    plain = dump_case(tlbench, "paged_attention", **sizes)
    kernel = WITH_LISTS / "paged_attention.cl"
    case = dump_case(tlbench, "paged_attention", kernel=kernel, csr=1, **sizes)
    given, lens = case.inputs, plain.inputs["lens"]
    live = np.arange(6) * 4 < lens[:, None]
    assert (given["lens"] == lens).all() and (lens == 0).any()
    assert list(given["indptr"]) == [0, *live.sum(1).cumsum()]
    assert (given["indices"][: live.sum()] == plain.inputs["table"][live]).all()
    assert np.isin(np.append(given["indices"][live.sum() :], given["table"]), [-1, 250]).all()
    assert (given["last_page_len"] == lens - 4 * np.maximum(live.sum(1) - 1, 0)).all()
    assert (case.outputs["o"] == plain.outputs["o"]).all()


@pytest.mark.parametrize("tokens, seqs", [(50, 7), (120, 7), (30, 30), (13, 1)])
def test_appended_tokens_end_their_sequences(tlbench, tokens, seqs):
    sizes = {"tokens": tokens, "seqs": seqs, "pages": 30, "page_size": 4, "csr": 1}
    given = dump_case(tlbench, "kv_append", kernel=WITH_LISTS / "kv_append.cl", **sizes).inputs
    indptr, tails, owners = (
        given["indptr"].astype(int),
        given["last_page_len"],
        given["batch_indices"],
    )
    assert len(set(given["indices"][: indptr[-1]]) & set(range(30))) == indptr[-1]
    assert set(tails) <= {1, 2, 3, 4}
    assert set(owners) == set(range(seqs)) and (np.diff(owners) >= 0).all()
    for seq, length in enumerate((np.diff(indptr) - 1) * 4 + tails):
        positions = given["positions"][owners == seq]
        assert list(positions) == list(range(int(length)))[-len(positions) :]


@pytest.mark.parametrize("name", ["paged_attention.cl", "kv_append.cl"])
def test_kernels_that_take_page_lists_pass(tlbench, name):
    words = ("--quick", "--device", "sim:0", "--pattern", "normal", "--format", "json")
    results = tlbench("check", WITH_LISTS / name, *words, code=0).results
    assert sum(result["status"] == "pass" for result in results) >= 20


@pytest.mark.parametrize("kernel", ["paged_attention/cpu_fp8", "kv_append/cpu_fp8"])
def test_kernels_for_caches_of_8_bits_pass(tlbench, kernel):
    tlbench("check", kernel, "--quick", "--dtype", "bf16", code=0)
