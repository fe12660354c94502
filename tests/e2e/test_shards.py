"""`run --shard` and `merge`."""

import pytest
from conftest import ADD, WRONG_ADD

RUN = ("run", "--suite", "smoke", "--backend", "cpu", "--no-time")


def verdicts(results):
    keys = ("op", "shape", "dtype", "pattern", "kernel", "device", "status", "input_hash")
    return sorted(tuple(str(r[key]) for key in keys) for r in results)


def test_merged_shards_equal_the_whole_and_merge_again_without_duplicates(tlbench):
    whole = tlbench(*RUN, "--db", "whole.db", "--format", "json", code=0).results
    tlbench(*RUN, "--shard", "1/3", "--db", "1.db", code=0)
    tlbench(*RUN, "--shard", "2/3", "--db", "x.db", "--format=json", "--output=2.json", code=0)
    slurm = {"ID": "30", "MIN": "10", "MAX": "30", "STEP": "10", "COUNT": "3"}
    slurm = {f"SLURM_ARRAY_TASK_{name}": value for name, value in slurm.items()}
    assert "shard 3/3" in tlbench(*RUN, "--db", "3.db", env=slurm, code=0).err

    assert "2" in tlbench("merge", "1.db", "3.db", code=3).err.split("missing")[0]
    tlbench("compare", "whole.db", "tlbench.db", code=3)
    assert "merge its shards" in tlbench("compare", "1.db", "whole.db", code=3).err
    for files in (["2.json"], ["3.db", "2.json", "1.db"], ["1.db"]):
        merged = tlbench("merge", *files, "--format", "json", code=0)
        assert verdicts(merged.results) == verdicts(whole)
        assert tlbench.sql("SELECT count(*) FROM results") == [(len(whole),)]


def test_shards_are_balanced_by_work(tlbench):
    sizes = [8, 1200, 16, 32]
    tlbench.write("s.yaml", f"cases: [{{op: matmul, params: {{m: {sizes}, n: 1200, k: 1200}}}}]")
    flags = ("run", "--suite", "s.yaml", "--backend", "cpu", "--no-time", "--format", "json")
    shares = [tlbench(*flags, "--shard", f"{i}/2", code=0).results for i in (1, 2)]
    assert [[r["params"]["m"] for r in share] for share in shares] == [[1200], [8, 16, 32]]


def test_shards_of_different_code_do_not_make_a_whole(tlbench):
    tlbench.need("opencl")
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: [5, 6]}}]")
    flags = ("run", "k.cl", "--suite", "s.yaml", "--kernel", "none", "--no-time")
    tlbench.write("k.cl", ADD)
    tlbench(*flags, "--shard", "1/2", "--db", "1.db", code=0)
    tlbench.write("k.cl", ADD + "\n")
    tlbench(*flags, "--shard", "2/2", "--db", "2.db", code=0)
    assert "sources" in tlbench("merge", "1.db", "2.db", code=3).err
    tlbench.write("k.cl", WRONG_ADD)
    for i in (1, 2):
        tlbench(*flags, "--shard", f"{i}/2", "--db", f"wrong{i}.db", code=1)
    tlbench("merge", "wrong1.db", "wrong2.db", "--db", "wrong.db", code=1)


def test_the_report_of_a_merge_is_that_of_its_worst_run(tlbench):
    tlbench.need("opencl")
    flags = ("run", "k.cl", "--set", "n=5", "--kernel", "none", "--no-time")
    for name, source, code in [("1.db", WRONG_ADD, 1), ("2.db", ADD, 0)]:
        tlbench.write("k.cl", source)
        tlbench(*flags, "--db", name, code=code)
    *_, verdict, sentence = tlbench("merge", "1.db", "2.db", code=1).out.splitlines()
    assert verdict.startswith("FAIL") and "k.cl is wrong" in sentence
    assert "no result of the new run passed" in tlbench("compare", "1.db", "1.db", code=3).err
    tlbench("run", "./k.cl", *flags[2:-1], "--db", "timed.db", code=0)
    assert "no time could be compared" in tlbench("compare", "2.db", "timed.db", code=3).err


@pytest.mark.parametrize("flags", [["0/2"], ["3/2"], ["half"], ["1/2", "--seed", "random"]])
def test_bad_shards(tlbench, flags):
    assert "shard" in tlbench(*RUN, "--shard", *flags, code=2).err
