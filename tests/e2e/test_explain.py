"""`explain`, and the gate on its counts.

Each kernel in tests/explain is slow for one reason, which its comment names. With SLOW=0 it is its
own fast twin.
"""

import html
import json
import re
import shutil

import pytest
from conftest import ROOT
from stub_drivers import cuda_card
from test_against import commit, notes

PLANTED = sorted((ROOT / "tests/explain").iterdir())
# y = a + b, through shared memory. One subgroup runs it, so counts can be worked out by hand.
PROBE = """/* tlbench
op: add
args: a, b, y, n
global: n
local: 32
require: n % 32 == 0
define: {STEP: 1, PITCH: 1, TYPE: float, TERM: 0}
*/
__kernel void add(__global const float *a, __global const float *b, __global float *y, int n) {
    __local TYPE held[32 * PITCH + 1];
    int lane = get_local_id(0), id = get_global_id(0), i = id * STEP % n + id * STEP / n;
    held[lane * PITCH] = (TYPE)a[i]; // <first> & "only"
    barrier(CLK_LOCAL_MEM_FENCE);
    y[i] = *(__local float *)&held[lane * PITCH] + b[i] + TERM;
}
"""
FIRST, LAST = 12, 14
# Each subgroup copies from so many lines of the cache into 32 different banks.
COPY = """/* tlbench
op: add
args: a, b, y
groups: 1
local: 128
require: n == 128
define: {LINES: 1}
*/
__global__ void add(const float *a, const float *b, float *y) {
    __shared__ float held[128];
    int t = threadIdx.x, i = t % LINES * (128 / LINES) + t / LINES;
    asm volatile("cp.async.ca.shared.global [%0], [%1], 4; cp.async.wait_all;"
                 ::"r"((unsigned)__cvta_generic_to_shared(held + t)), "l"(a + i) : "memory");
    y[i] = held[t] + b[i];
}
"""
# It runs its worker, and then prints what ncu 2025.3 does.
NCU = """#!/bin/sh
while [ "$1" != --metrics ]; do shift; done
shift 2
"$@"
cat "$(dirname "$0")/printed"
"""


def explain(tlbench, *words, code=0, **options):
    done = tlbench("explain", *words, "--format", "json", **options)
    if done.code == 3 and str(words[0]).endswith(".cu") and "lacks a compiler" in done.err:
        pytest.skip("no CUDA compiler")
    assert done.code == code, str(done)
    return done


def probe(tlbench, *words, n=1024, **options):
    return explain(tlbench, tlbench.write("k.cl", PROBE), "--set", f"n={n}", *words, **options).json


def line_of(found, number):
    return next(line for line in found["lines"] if line["line"] == number)


@pytest.mark.parametrize("path", PLANTED, ids=lambda path: path.name)
def test_the_planted_cause_comes_first_and_the_twin_has_none(tlbench, path):
    source = path.read_text()
    cause, case = re.search(r"// finds (\w+) at --set (\S+)", source).groups()
    marked = [n for n, line in enumerate(source.splitlines(), 1) if line.endswith("// planted")]
    first = explain(tlbench, path, "--set", case).json["findings"][0]
    assert (first["cause"], [first["line"]]) == (cause, marked or [None])
    twin = explain(tlbench, path, "--set", case, "-D", "SLOW=0").json
    assert (twin["status"], twin["findings"]) == ("pass", [])


@pytest.mark.parametrize(
    ("overrides", "sectors", "conflicts"),
    [
        ((), 4, 0),
        (("STEP=2", "PITCH=2"), 8, 1),
        (("STEP=32", "PITCH=32"), 32, 31),
        (("TYPE=float4", "PITCH=2"), 4, 4),
    ],
)
def test_the_counts_of_a_line_are_exact(tlbench, overrides, sectors, conflicts):
    found = probe(tlbench, *(word for one in overrides for word in ("-D", one)))
    line, subgroups = line_of(found, FIRST), 1024 // 32
    assert line["file"] == "k.cl" and line["instructions"] % subgroups == 0 < line["instructions"]
    assert (line["global_sectors"], line["ideal_sectors"]) == (sectors * subgroups, 4 * subgroups)
    assert line["bank_conflicts"] == conflicts * subgroups
    assert line_of(found, LAST)["global_sectors"] == 2 * sectors * subgroups
    assert (found["moved_bytes"], found["least_bytes"]) == (3 * 1024 * sectors, 3 * 4096)
    assert not (tlbench.folder / "tlbench.db").exists()


def test_atomics_and_copies_are_counted_as_an_h200_does(tlbench):
    total = explain(tlbench, ROOT / "tests/explain/one_sum.cu", "--set", "n=16384").json["total"]
    assert (total["global_sectors"], total["atomics"], total["atomic_queue"]) == (3072, 1024, 1024)
    for lines, conflicts in ((1, 0), (4, 3)):
        words = (tlbench.write("k.cu", COPY), "--set", "n=128", "-D", f"LINES={lines}")
        assert explain(tlbench, *words).json["total"]["bank_conflicts"] == 4 * conflicts


def test_a_sample_of_the_groups_is_scaled_up_and_is_no_pass(tlbench):
    whole, sample = probe(tlbench, n=32768), probe(tlbench, "--timeout", "0.2ms", n=32768)
    assert (whole["status"], sample["status"], sample["sampled"]) == ("pass", "skip", True)
    assert sample["launches"][0]["groups_run"] < 100
    assert sample["total"] == whole["total"]


def test_an_empty_case_has_counts_of_nothing(tlbench):
    found = probe(tlbench, n=0)
    assert (found["lines"], found["findings"], found["moved_bytes"]) == ([], [], 0)


def test_a_wrong_kernel_fails_and_still_has_its_counts(tlbench):
    found = probe(tlbench, "-D", "TERM=1", code=1)
    assert found["status"] == "fail" and found["lines"]
    found = probe(tlbench, "-D", "PITCH=0", code=1)
    assert found["cause"].startswith("race") and not found["lines"]


def test_registers_and_occupancy_are_those_of_the_named_card(tlbench):
    words = (ROOT / "tests/explain/hoarding.cu", "--set", "n=64", "--arch")
    for card, groups, share in (("sm_90", 2, 4 / 64), ("rtx4090", 1, 2 / 48), ("t4", 0, 0)):
        (launch,) = explain(tlbench, *words, card).json["launches"]
        assert (launch["groups_per_unit"], launch["limited_by"]) == (groups, "shared memory")
        assert launch["occupancy"] == pytest.approx(share) and 4 < launch["registers"] < 64


def test_the_text_leads_with_the_causes_and_the_page_has_the_source(tlbench):
    flags = ("--set", "n=1024", "-D", "STEP=32", "-D", "PITCH=32")
    words = ("explain", tlbench.write("k.cl", PROBE), *flags)
    shown = tlbench(*words, code=0).out
    assert re.findall(r"(?m)^\d\. (.*?) at k.cl", shown)[:2] == [
        "Uncoalesced accesses",
        "Bank conflicts",
    ]
    assert re.search(rf"(?m)^ +{FIRST} .* 1024 +128 +992 +held\[lane", shown)
    page = tlbench(*words, "--format", "html", code=0).out
    assert "<first>" not in page
    listed = [html.unescape(cell) for cell in re.findall(r'class="code">(.*?)</td>', page)]
    assert [line for line in listed if "gives no line" not in line] == PROBE.splitlines()
    assert all(f'id="{target}"' in page for target in re.findall(r'href="#(\w+)"', page))


@pytest.mark.parametrize(("override", "code"), [("TERM=0", 0), ("PITCH=0", 1)])
def test_it_writes_over_its_own_earlier_reports(tlbench, override, code):
    words = (tlbench.write("k.cl", PROBE), "--set", "n=32", "-D", override, "--output", "out")
    for kind in ("table", "json", "html", "table"):
        tlbench("explain", *words, "--format", kind, code=code)


@pytest.mark.parametrize(
    ("words", "code", "message"),
    [
        ((), 2, "one kernel's file"),
        (("k.cl", "--arch", "h1000"), 2, "unknown card 'h1000'; explain knows h100"),
        (("k.cl", "--format", "csv"), 2, "table, json or html"),
        (("k.cl", "--dtype", "f32,f16"), 2, "one dtype"),
        (("k.cl", "--device", "cuda:0"), 2, "--device needs --ncu"),
        (("k.cl", "--output", "k.cl"), 2, "k.cl"),
        (("k.cl", "--set", "n=33"), 3, "n % 32 == 0"),
        (("add/cpu",), 3, "the simulator does not run add/cpu"),
        ((ROOT / "tests/explain/tile.cu", "--arch", "mi300x"), 2, "not for the mi300x"),
    ],
)
def test_what_cannot_be_explained_is_refused(tlbench, words, code, message):
    tlbench.write("k.cl", PROBE)
    assert message in tlbench("explain", *words, code=code).err


def test_ncu_gets_one_launch_and_its_figures_are_read(tlbench):
    words = (ROOT / "tests/explain/one_group.cu", "--set", "n=1000", "--ncu")
    env = cuda_card(tlbench, 90) | {"CUDA_HOME": str(tlbench.folder / "kit")}
    (tlbench.folder / tlbench.write("kit/bin/ncu", NCU)).chmod(0o755)
    shutil.copy(ROOT / "tests/stored/ncu.csv", tlbench.folder / "kit/bin/printed")
    (launch,) = explain(tlbench, *words, env=env).json["ncu"]["launches"]
    assert (launch["global_sectors"], launch["bank_conflicts"]) == (4096, 15872)
    assert launch["ns"] == 3264 and launch["entry"].startswith("transpose")
    assert (tlbench.folder / "launches").read_text() == "plain 1000\n"
    tlbench.write("kit/bin/printed", "==ERROR== ERR_NVGPUCTRPERM - no permission\n")
    refused = explain(tlbench, *words, env=env, code=3)
    assert "ncu says: ERR_NVGPUCTRPERM" in refused.err and refused.json["lines"]


def count(tlbench, *words, source=PROBE, code=0):
    path = tlbench.write("k.cl", source)
    return tlbench(
        "run", path, "--set", "n=1024", "--counts", "--format", "json", *words, code=code
    )


STRIDED = PROBE.replace("STEP: 1", "STEP: 32")


def test_compare_gates_on_stored_counts_when_asked(tlbench):
    tlbench.write("base.json", count(tlbench).out)
    count(tlbench, "--label", "same", source=PROBE.replace("*/", "*/\n"))
    count(tlbench, "--label", "strided", source=STRIDED)
    stored = "SELECT json_extract(counts, '$.total.global_sectors') FROM results ORDER BY id"
    assert tlbench.sql(stored) == [(384,), (384,), (3072,)]
    tlbench("compare", "base.json", "same", "--counts", "--threshold", "0.1%", code=0)
    tlbench("compare", "base.json", "strided", code=0)
    shown = tlbench("compare", "base.json", "strided", "--counts", code=4).out
    assert f"global_sectors 384 to 3072, most at k.cl:{LAST}" in shown
    done = tlbench("compare", "strided", "base.json", "--counts", "--format", "json", code=0)
    assert done.results[0]["verdict"] == "faster"
    assert done.results[0]["changed_counts"]["global_sectors"] == {"base": 3072, "new": 384}
    tlbench("run", "k.cl", "--set", "n=1024", "--device", "sim:0", "--label", "bare", code=0)
    assert "no counts" in tlbench("compare", "base.json", "bare", "--counts", code=3).err


def test_a_count_may_grow_in_a_trade_that_lowers_the_cost(tlbench):
    receipt = count(tlbench, source=STRIDED).json
    tlbench.write("base.json", json.dumps(receipt))
    total = receipt["results"][0]["counts"]["total"]
    for sectors, code in ((3072, 4), (384, 0)):
        total |= {"shared_wavefronts": 500, "global_sectors": sectors}
        path = tlbench.write("new.json", json.dumps(receipt))
        tlbench("compare", "base.json", path, "--counts", code=code)


def test_against_gates_on_counts_without_a_device(tlbench):
    commit(tlbench, {"k.cl": PROBE})
    same = count(tlbench, "--against", "main", source=PROBE + "// a remark\n")
    assert {row["device"] for row in same.results} == {"sim:0"}
    (note,) = notes(count(tlbench, "--against", "main", source=STRIDED, code=4), "slower")
    assert "by its counts, slower than at main: global_sectors 384 to 3072" in note["text"]


def test_a_case_without_counts_is_no_pass(tlbench):
    cases = "cases:\n  - {op: add, params: {n: [32, 65536]}}\n"
    path, suite = tlbench.write("k.cl", PROBE), tlbench.write("cases.yaml", cases)
    done = tlbench("run", path, "--suite", suite, "--counts", "--timeout", "0.2ms", code=3)
    assert "no counts for 1 of its cases" in done.err
