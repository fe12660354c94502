"""Lists and ranges in --set, and the plots of what they time."""

import re

import pytest
from conftest import ADD, ROOT

CPU = ("--backend", "cpu")
# Wrong for n = 12 alone, and takes only multiples of 4.
FLAWED = ADD.replace("TERM: 0}", "TERM: 0}\nrequire: n % 4 == 0").replace("+ TERM", "+ (n == 12)")


def planned(tlbench, op, sets):
    done = tlbench("run", "--op", op, "--set", sets, *CPU, "--dry-run", code=0)
    return re.findall(rf"(?m)^{op} f32 (\S+)", done.out)


@pytest.mark.parametrize(
    "written, values",
    [
        ("[1024,4096]", [1024, 4096]),
        ("[ 8, 2*2, min(9,10), 8 ]", [8, 4, 9]),
        ("4..40", [4, 8, 16, 32]),
        ("4..4*16:x4", [4, 16, 64]),
        ("0..6:+3", [0, 3, 6]),
        ("[1, 7..9:1]", [1, 7, 8, 9]),
    ],
)
def test_the_values_of_a_list_or_a_range(tlbench, written, values):
    assert planned(tlbench, "add", f"n={written}") == [f"n={n}" for n in values]


def test_lists_combine_and_a_size_may_follow_another(tlbench):
    assert planned(tlbench, "matmul", "k=2*m,m=[1,2],n=[3,4]") == [
        f"m={m},n={n},k={2 * m}" for m in (1, 2) for n in (3, 4)
    ]


@pytest.mark.parametrize(
    "sets, words",
    [
        ("n=[]", "n=[]: the list is empty"),
        ("n=[1,]", "empty item"),
        ("n=[1,2", "closing ]"),
        ("n=[[1],2]", "one pair of brackets"),
        ("n=1,2", "a list needs brackets"),
        ("n=[4,-4]", "at n=-4: n must be a whole number"),
        ("n=8..4", "ends before it starts"),
        ("n=0..8", "must start above 0"),
        ("n=1..", "has no end"),
        ("n=1.5..8", "start of a range must be a whole number, not '1.5'"),
        ("n=1..8:x1", "multiply by at least 2"),
        ("n=1..8:+0", "add at least 1"),
        ("n=1..1e15:+1", "limit of 1000 values"),
        ("n=1..99:+1,m=1..99:+1", "limit of 1000 combinations"),
        ("n=1..9223372036854775807", "limit of 2^40 elements"),
        ("n=n", "n has no number yet"),
        ("n=[1,2],n=3", "gives n twice"),
    ],
)
def test_a_bad_sweep_is_named(tlbench, sets, words):
    assert words in tlbench("run", "--op", "add", "--set", sets, *CPU, code=2).err


def test_a_sweep_is_judged_and_plotted_at_every_point(tlbench):
    tlbench.need("opencl")
    flags = ("--set", "n=[6,8..16:+4]", "--backend", "opencl", "--kernel", "none")
    out = tlbench("run", tlbench.write("k.cl", FLAWED), *flags, code=1).out
    assert "add f32: rate against n" in out and re.search(r"\n +6 +8 +12 +16\n", out)
    assert "".join(re.findall(r"(?m)^.{16}\|(.*)", out)).count("A") == 2
    assert re.search(r"A  k.cl on opencl.*FAILS at n=12", out)
    assert "k.cl is wrong: it fails 1 of 3 cases" in out.splitlines()[-1]
    shown = tlbench("report", "--set", "n=8..16", "--format", "json", code=0).results
    assert [row["shape"] for row in shown] == ["n=8", "n=16"]


def test_check_takes_every_point_and_names_those_without_a_case(tlbench):
    tlbench.need("opencl")
    command = ("check", tlbench.write("k.cl", FLAWED), "--backend", "opencl", "--pattern", "signed")
    out = tlbench(*command, "--set", "n=[6,8,16]", code=0).out
    assert "covered: n 8 to 16" in out and "not covered: n=6: requires n % 4 == 0" in out
    tlbench(*command, "--set", "n=[8,12,16]", code=1)
    tlbench(*command, "--set", "n=[6,7]", code=3)


def test_each_point_of_a_model_has_its_own_totals(tlbench):
    config = """{"model_type": "llama", "hidden_size": 32, "intermediate_size": 32,
        "vocab_size": 32, "num_attention_heads": 2, "num_hidden_layers": 1,
        "max_position_embeddings": 64}"""
    flags = ("--set", "batch=[1,2],prompt=4,context=8", "--op", "add", "--format", "json", *CPU)
    run = tlbench("run", "--model", tlbench.write("config.json", config), *flags).json["run"]
    assert {part["total"].split(" at ")[1] for part in run["settings"]["parts"]} == {
        "batch=1",
        "batch=2",
    }


def test_unrelated_cases_get_no_plot(tlbench):
    assert "rate against" not in tlbench("report", ROOT / "results/h200-targets.json", code=0).out
