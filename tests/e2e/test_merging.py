"""A merge loses no failure, no regression and no samples."""

import json

RUN = ("run", "--op", "add", "--dtype", "f32,f16", "--set", "n=9", "--backend", "cpu")


def save(tlbench, name, receipt, status="pass", **run):
    results = [row | {"status": status} for row in receipt["results"]]
    return tlbench.write(name, json.dumps({"run": receipt["run"] | run, "results": results}))


def test_a_shard_that_is_run_again_does_not_hide_its_earlier_failure(tlbench):
    for i in (1, 2):
        flags = ("--shard", f"{i}/2", "--db", f"{i}.db", "--no-time", "--format", "json")
        receipt = tlbench(*RUN, *flags, code=0).json
    cut_short = {"uuid": "0", "exit_code": None, "finished_at": None, "result_count": None}
    for status, code in [("pass", 0), ("fail", 1)]:
        path = save(tlbench, "first-try.json", receipt, status, **cut_short)
        tlbench("merge", path, "1.db", "2.db", "--db", f"{status}.db", code=code)


def test_a_merge_ends_as_its_worst_run_did(tlbench):
    receipt = tlbench(*RUN, "--no-time", "--format", "json", code=0).json
    slower = save(tlbench, "slower.json", receipt, uuid="1", exit_code=4)
    assert "slower" in tlbench("merge", slower, "tlbench.db", "--db", "all.db", code=4).err
    wrong = save(tlbench, "wrong.json", receipt, "fail", uuid="2")
    tlbench("merge", wrong, slower, "--db", "all.db", code=1)


def test_a_shards_json_does_not_displace_its_samples(tlbench):
    for i in (1, 2):
        tlbench(*RUN, "--shard", f"{i}/2", "--format", "json", "--output", f"{i}.json", code=0)
    before = tlbench.sql("SELECT count(*) FROM samples")
    tlbench("merge", "1.json", "2.json", code=0)
    assert tlbench.sql("SELECT count(*) FROM samples") == before != [(0,)]
