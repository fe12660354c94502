"""What a report concludes, from runs whose times are made up."""

import json

import pytest
from conftest import ROOT

RECEIPT = json.loads((ROOT / "results/h200-targets.json").read_text())
FAILS = {"status": "fail", "median_ns": None, "reason": "y is wrong"}
SKIPPED = {"status": "skip", "median_ns": None, "reason": "requires n > 1"}


def row(kernel, device, us, n=1, margin=0.001, **fields):
    times = {"median_ns": us, "low_ns": us * (1 - margin), "high_ns": us * (1 + margin)}
    return (
        {name: value for name, value in RECEIPT["results"][0].items() if "baseline" not in name}
        | {name: 1000 * time for name, time in times.items()}
        | {"kernel": kernel, "builtin": "." not in kernel, "tier": "native"}
        | {"device": f"{device}:0", "backend": device, "shape": f"n={n}", "params": {"n": n}}
        | fields
    )


@pytest.fixture
def report(tlbench):
    def words(*rows, flags=(), code=0):
        run = RECEIPT["run"] | {"notes": [], "exit_code": code, "result_count": len(rows)}
        results = [one | {"position": i} for i, one in enumerate(rows)]
        receipt = json.dumps(RECEIPT | {"run": run, "results": results})
        out = tlbench("report", tlbench.write("run.json", receipt), *flags, code=0).out
        return " ".join(out.split())

    return words


MINE, BEST = row("my.cu", "cuda", 30), row("tiled", "cuda", 10)


@pytest.mark.parametrize(
    "rows, ending",
    [
        ([MINE, BEST], "on this case, and on cuda:0 it is 3.00x slower than the best, tiled."),
        ([MINE, row("tiled", "cuda", 60)], "it is 2.00x faster than the best other, tiled."),
        ([MINE, row("tiled", "cuda", 30)], "it is as fast as the best, tiled."),
        ([MINE, row("tiled", "cuda", 25, margin=0.5)], "within the noise, than the best, tiled."),
        (
            [MINE, BEST, row("tiled", "vulkan", 5)],
            "6.00x slower than the best, tiled on vulkan:0 "
            "(3.00x slower than tiled on its own device).",
        ),
        (
            [MINE, BEST, row("my.cu", "cuda", 120, 2), row("wide", "cuda", 10, 2)],
            "2 cases, and on cuda:0 it is on average 6.00x slower than the best of each case.",
        ),
        (
            [MINE, BEST, row("tiled", "cuda", 1, 2, **FAILS)],
            "takes 30.0 us on cuda:0; no other right kernel was timed.",
        ),
        (
            [MINE, row("my.cu", "cuda", 1, 2, **SKIPPED)],
            "right on 1 of 2 cases (1 skipped), and takes 30.0 us on cuda:0; "
            "no other right kernel was timed.",
        ),
        ([MINE, row("my.cu", "vulkan", 1, **FAILS)], "my.cu is wrong: it fails on vulkan:0."),
        ([MINE | FAILS | {"status": "build_error"}], "my.cu does not build on cuda:0."),
        ([MINE | SKIPPED, BEST], "my.cu has no verdict, for all of its cases were skipped."),
        ([MINE | {"median_ns": None}], "my.cu is right on this case, and was not timed."),
    ],
)
def test_the_last_sentence(report, rows, ending):
    assert report(*rows).endswith(ending)


def test_no_sentence_claims_more_than_the_run(report):
    assert report(MINE, BEST, code=3).endswith("but the run is incomplete.")
    wrong_later = (MINE, row("my.cu", "cuda", 1, 2, **FAILS))
    assert "is right" not in report(*wrong_later, flags=("--status", "pass"))


def test_a_ratio_is_over_the_best_where_cpu_did_not_run(report):
    assert "vs best" in report(BEST, row("naive", "cuda", 20))
    assert "vs cpu" in report(BEST, row("cpu", "cpu", 20))
    assert "> cuda:0 my.cu" in report(MINE, BEST)
    assert " 0.33x" in report(MINE, BEST, flags=("--kernel", "my.cu"))


def test_a_rate_is_in_the_unit_of_its_limit(report):
    work = {"flops": 2e4, "bytes": 1e4, "limit_share": 0.5}
    assert "2.00 GFLOP/s 50% ops" in report(BEST | work | {"bound": "arithmetic"})
    assert "1.00 GB/s 50% mem" in report(BEST | work | {"flops": 1e6, "bound": "memory"})


def test_devices_are_compared_on_the_cases_that_both_ran(report):
    cuda = [row("a", "cuda", 10), row("a", "cuda", 1000, 2)]
    vulkan = [row("a", "vulkan", 20), row("a", "vulkan", 8000, 2)]
    out = report(*cuda, *vulkan, row("a", "opencl", 30))
    assert "add 2 fastest 3.00x slower (1) 4.00x slower -" in out


def test_the_headline_of_a_real_run(tlbench):
    out = tlbench("report", ROOT / "results/h200-targets.json", "--format", "markdown", code=0).out
    assert "matmul (1.72x over vulkan:0)" in out and "No device is clearly fastest for add" in out
