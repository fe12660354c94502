"""`run` and `report`: the main job, its exit codes and what it stores."""

import json
import os
import pty
import re
import sqlite3
import subprocess

import pytest
from conftest import BINARY

SOFTMAX = """/* tlbench
op: softmax
args: x, y, rows, cols
global: rows
local: 1
*/
__kernel void rows_one_by_one(__global const float *x, __global float *y, int rows, int cols) {
    int row = get_global_id(0);
    float top = -INFINITY, sum = 0;
    for (int i = 0; i < cols; i++) top = fmax(top, x[row * cols + i]);
    for (int i = 0; i < cols; i++) sum += exp(x[row * cols + i] - top);
    for (int i = 0; i < cols; i++) y[row * cols + i] = exp(x[row * cols + i] - top) / sum;
}
"""
BROKEN = SOFTMAX.replace("i < cols; i++) sum", "i < cols - 1; i++) sum")
SMALL = ("--set", "rows=5,cols=37")
ON_CPU = ("run", "--op", "softmax", *SMALL, "--backend", "cpu")
FIELDS = """id op params dtype pattern seed kernel backend device status reason max_rel_error
    error_limit correlation median_ns""".split()
NO_DRIVERS = {
    "OCL_ICD_VENDORS": "/nonexistent",
    "VK_DRIVER_FILES": "/nonexistent.json",
    "VK_ICD_FILENAMES": "/nonexistent.json",
    "__EGL_VENDOR_LIBRARY_FILENAMES": "/nonexistent.json",
    "CUDA_VISIBLE_DEVICES": "",
    "HIP_VISIBLE_DEVICES": "-1",
}


@pytest.mark.parametrize("backend", ["cpu", "opencl", "vulkan", "opengl"])
def test_attention_suite_passes(tlbench, backend):
    tlbench.need(backend)
    done = tlbench("run", "--suite", "attention", "--backend", backend, "--format", "json", code=0)
    passed = [r for r in done.results if r["status"] == "pass"]
    ops = "attention attention_scores weighted_sum softmax rope rmsnorm matmul".split()
    assert {(r["op"], r["dtype"]) for r in passed} == {(o, d) for o in ops for d in ("f32", "f16")}
    assert len({(r["op"], r["shape"], r["dtype"], r["pattern"]) for r in passed}) >= 20
    assert all(r["median_ns"] > 0 and r["max_rel_error"] <= r["error_limit"] for r in passed)
    assert all(r["reason"] and r["median_ns"] is None for r in done.results if r not in passed)
    report = tlbench("report", code=0).out
    assert max(map(len, report.splitlines())) <= 100
    assert ("(* software)" in report) == any(r["software"] for r in passed)


def test_without_drivers_cpu_does_the_work(tlbench):
    done = tlbench("run", "--suite", "attention", "--no-time", env=NO_DRIVERS, code=0)
    assert "opencl is unavailable: " in done.out and "vulkan is unavailable: " in done.out
    assert tlbench.sql("SELECT DISTINCT backend FROM results") == [("cpu",)]


def test_a_broken_kernel_fails_everywhere_it_is_told(tlbench):
    tlbench.need("opencl")
    done = tlbench(
        "run", tlbench.write("bad.cl", BROKEN), *SMALL, "--backend", "cpu,opencl", code=1
    )
    rows = tlbench.sql("SELECT status, reason, median_ns FROM results WHERE kernel = 'bad.cl'")
    assert rows and all(s == "fail" and "wrong" in why and ns is None for s, why, ns in rows)
    report = tlbench("report", code=0).out
    assert report == done.out
    assert report.index("Failures") < report.index("bad.cl on opencl") < report.index("Devices")
    assert re.search(r"\nFAIL: .*\n  bad.cl is wrong: it fails on opencl:.*\.\n$", report)
    table = [
        line.split()
        for line in report.splitlines()
        if re.match(r"[ >] \w+:\d+\*? +\S+ +(pass|fail)", line)
    ]
    assert table[-1][0] == ">" and table[-1][2:4] == ["bad.cl", "fail"]
    assert table[-1][5:] == ["-"] * 5


def test_a_users_kernel_is_ranked_beside_the_built_in_ones(tlbench):
    tlbench.need("opencl")
    files = tlbench.write("a.cl", SOFTMAX), tlbench.write("b.cl", SOFTMAX)
    done = tlbench("run", *files, *SMALL, "--backend", "cpu,opencl", "--format", "json", code=0)
    timed = {r["kernel"]: r for r in done.results if r["median_ns"]}
    assert {"a.cl", "b.cl", "softmax/cpu", "softmax/naive"} <= set(timed)
    assert timed["a.cl"]["sample_count"] == timed["b.cl"]["sample_count"]
    assert (timed["a.cl"]["tier"], timed["softmax/naive"]["tier"]) == ("native", "portable")
    assert len({r["input_hash"] for r in timed.values()}) == 1


def test_json_and_the_view_agree(tlbench):
    done = tlbench(*ON_CPU, "--label", "first", "--seed", 7, "--format", "json", code=0)
    (result,) = done.results
    (row,) = tlbench.sql(f"SELECT run_id, {', '.join(FIELDS)} FROM results")
    stored = dict(zip(FIELDS, row[1:], strict=True))
    stored["params"] = json.loads(stored["params"])
    assert stored == {name: result[name] for name in FIELDS}
    assert (result["params"], result["seed"], result["device"]) == (
        {"rows": 5, "cols": 37},
        7,
        "cpu:0",
    )
    run = done.json["run"]
    assert (run["id"], run["label"], run["exit_code"]) == (row[0], "first", 0)
    assert run["command"].startswith("tlbench run --op softmax") and run["host"]
    samples = sorted(ns for (ns,) in tlbench.sql("SELECT ns FROM samples"))
    assert len(samples) == result["sample_count"] >= 3
    assert samples[0] == result["min_ns"] <= result["median_ns"] <= samples[-1]
    assert tlbench.sql("PRAGMA user_version")[0][0] >= 2


def test_only_a_patient_run_learns_the_pace_of_the_cpu(tlbench):
    cache = tlbench.folder / "cache"
    tlbench.env["TLBENCH_CACHE"] = str(cache)
    for seconds, entries in (("0", 0), ("0.5", 1)):
        tlbench(*ON_CPU, env={"TLBENCH_PATIENCE": seconds}, code=0)
        assert len(list(cache.glob("pace/*"))) == entries
    refused = tlbench(*ON_CPU, env={"TLBENCH_PATIENCE": "long"}, code=3)
    assert "TLBENCH_PATIENCE must be a number of seconds, not 'long'" in refused.err


def test_the_git_commit_is_recorded(tlbench):
    git = ["git", "-C", tlbench.folder, "-c", "user.name=t", "-c", "user.email=t@localhost"]
    try:
        subprocess.run([*git, "init", "-q"], check=True)
    except FileNotFoundError:
        pytest.skip("git is not installed")
    subprocess.run([*git, "commit", "-q", "--allow-empty", "-m", "x"], check=True)
    head = subprocess.check_output([*git, "rev-parse", "HEAD"], text=True).strip()
    assert tlbench(*ON_CPU, "--format", "json", code=0).json["run"]["git_commit"] == head


def test_report_finds_runs_by_id_and_label(tlbench):
    for label in ("old", "new"):
        tlbench(*ON_CPU, "--label", label, "--no-time", code=0)
    for name, label in [((), "new"), ((1,), "old"), (("old",), "old"), (("new",), "new")]:
        assert tlbench("report", *name, "--format", "json", code=0).json["run"]["label"] == label
    assert "'other'" in tlbench("report", "other", code=2).err


def test_inputs_depend_on_the_seed_but_not_on_the_threads(tlbench):
    def fingerprint(seed, threads):
        args = ("run", "--op", "softmax", "--set", "rows=300,cols=1001", "--backend", "cpu")
        done = tlbench(
            *args,
            "--no-time",
            "--seed",
            seed,
            "--format",
            "json",
            env={"TLBENCH_THREADS": threads},
            code=0,
        )
        return [done.results[0][name] for name in ("input_hash", "max_rel_error", "correlation")]

    assert fingerprint(1, "1") == fingerprint(1, "7")
    assert fingerprint(1, "1")[0] != fingerprint(2, "1")[0]


@pytest.mark.parametrize(
    ("args", "wrong", "nearest"),
    [
        ("run --suite atention", "atention", "attention"),
        ("run --op sofmax", "sofmax", "softmax"),
        ("run --op softmax --set rows=4,colls=8", "colls", "cols"),
        ("run --suite attention --verbos", "--verbos", "--verbose"),
        ("run --suite attention --backend vulcan", "vulcan", "vulkan"),
        ("run --suite attention --device opecl:0", "opecl", "opencl"),
        ("run --op softmax --dtype f61", "f61", "f16"),
        ("run --op softmax --pattern peeked", "peeked", "peaked"),
        ("run --op softmax --kernel naiv", "naiv", "naive"),
        ("run --op softmax --format jsno", "jsno", "json"),
        ("reprot", "reprot", "report"),
    ],
)
def test_an_unknown_name_gets_the_nearest(tlbench, args, wrong, nearest):
    done = tlbench(*args.split(), code=2)
    assert f"'{wrong}'" in done.err and f"'{nearest}'" in done.err
    assert done.err.count("\n") == 1 and not done.out
    assert not (tlbench.folder / "tlbench.db").exists()


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("run", "say what to run"),
        ("run --op softmax --set rows=4", "needs a value for cols"),
        ("run --op softmax --set rows=-1,cols=4", "at least 0"),
        ("run --op softmax --set rows=4,rows=5,cols=4", "rows twice"),
        ("run --op softmax --set rows=4e9,cols=4e9", "limit of 2^40"),
        ("run --op softmax --dtype f64", "no dtype f64"),
        ("run --op rope --set tokens=1,heads=1,dim=3", "dim % 2 == 0"),
        ("run --op softmax --timeout soon", "--timeout"),
        ("run --op softmax --seed -1", "--seed"),
        ("run --op softmax --output no/such/file", "no/such/file"),
        ("run --suite attention --set rows=1", "--set"),
        ("run missing.cl", "missing.cl"),
        ("report", "no database"),
    ],
)
def test_bad_usage_names_its_cause(tlbench, args, cause):
    assert cause in tlbench(*args.split(), code=2).err
    assert not (tlbench.folder / "tlbench.db").exists()


@pytest.mark.parametrize(
    "place", ["--backend=cpu,vulkan", "--device=cpu:0,cpu:5", "--device=cpu:0,vulkan:0"]
)
def test_a_named_place_that_never_ran_is_exit_3(tlbench, place):
    done = tlbench("run", "--op", "softmax", *SMALL, place, env=NO_DRIVERS, code=3)
    assert place.split(",")[1].removesuffix(":0") in done.err
    assert done.out.splitlines()[-1].startswith("INCOMPLETE: 1 passed")


def test_a_named_file_that_never_ran_is_exit_3(tlbench):
    done = tlbench("run", tlbench.write("a.cl", SOFTMAX), *SMALL, env=NO_DRIVERS, code=3)
    assert "a.cl never ran a case" in done.err


def test_a_run_of_only_skips_is_exit_3(tlbench):
    tlbench.write("big.yaml", "cases: [{op: softmax, params: {rows: 2, cols: 8}, large: true}]")
    assert "--large" in tlbench("run", "--suite", "big.yaml", "--backend", "cpu", code=3).out
    tlbench("run", "--suite", "big.yaml", "--backend", "cpu", "--large", code=0)


def test_a_case_beyond_the_device_names_the_limit(tlbench):
    done = tlbench(
        "run", "--op", "softmax", "--set", "rows=1e6,cols=1e6", "--backend", "cpu", code=3
    )
    assert re.search(r"limit of \d+ MiB for one buffer", done.out)


def test_auto_falls_back_to_cpu_with_one_warning(tlbench):
    done = tlbench("run", "--op", "softmax", *SMALL, "--backend", "auto", env=NO_DRIVERS, code=0)
    assert done.err.count("warning") == 1
    assert tlbench.sql("SELECT device FROM results") == [("cpu:0",)]


def test_auto_takes_one_device_and_prefers_any_gpu_api(tlbench):
    tlbench.need("opencl")
    assert not tlbench(
        "run", "--op", "softmax", *SMALL, "--backend", "auto", "--no-time", code=0
    ).err
    ((backend, software),) = tlbench.sql("SELECT DISTINCT backend, software FROM results")
    assert backend == "opencl" or not software and backend != "cpu"


def test_dry_run_lists_the_plan_and_runs_nothing(tlbench):
    done = tlbench("run", "--suite", "attention", "--backend", "cpu", "--dry-run", code=0)
    assert "MiB of tensors" in done.out and "skip: too large" in done.out
    assert not (tlbench.folder / "tlbench.db").exists()


def test_buffers_are_reused(tlbench):
    done = tlbench(
        "run", "--suite", "attention", "--backend", "cpu", "--no-time", "--verbose", code=0
    )
    requests, reused = map(int, re.search(r"(\d+) requests, (\d+) reused", done.err).groups())
    assert reused > requests / 2


def test_an_override_is_reported_and_a_loose_one_is_too_weak(tlbench):
    case = "cases: [{op: softmax, params: {rows: 2, cols: 8}, tolerance: {error: %s}}]"
    args = ("run", "--suite", "s.yaml", "--backend", "cpu")
    tlbench.write("s.yaml", case % "1e-3")
    assert "error limit overridden: 0.001" in tlbench(*args, code=0).out
    tlbench.write("s.yaml", case % "1e-12")
    assert "tlbench replay" in tlbench(*args, code=1).out
    tlbench.write("s.yaml", case % "0.5")
    assert "too weak" in tlbench(*args, code=3).out


def test_a_terminal_gets_a_progress_line(tlbench):
    ours, theirs = pty.openpty()
    subprocess.run(
        [BINARY, *ON_CPU], env=tlbench.env, stdout=subprocess.DEVNULL, stderr=theirs, check=True
    )
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"[1/1] softmax f32 rows=5,cols=37" in shown and shown.endswith(b"\r\x1b[K")
    assert tlbench(*ON_CPU, code=0).err == ""


def test_users_text_cannot_reach_the_terminal_raw(tlbench):
    assert "\x1b" not in tlbench(*ON_CPU, "--label", "a\x1b[2Jb", code=0).out


@pytest.mark.parametrize("kind", ["text", "foreign", "newer"])
def test_a_database_that_is_not_ours_is_left_alone(tlbench, kind):
    path = tlbench.folder / "tlbench.db"
    if kind == "text":
        path.write_text("notes\n" * 100)
    else:
        if kind == "newer":
            tlbench(*ON_CPU, code=0)
        connection = sqlite3.connect(path)
        connection.execute(
            "PRAGMA user_version = 999" if kind == "newer" else "CREATE TABLE mine (x)"
        )
        connection.close()
    before = path.read_bytes()
    cause = "newer tlbench" if kind == "newer" else "not a tlbench database"
    assert cause in tlbench(*ON_CPU, code=3).err
    assert cause in tlbench("report", code=2).err
    assert path.read_bytes() == before


def test_results_that_cannot_be_stored_are_exit_3(tlbench):
    assert "cannot store results" in tlbench(*ON_CPU, "--db", "no/such/folder.db", code=3).err


def test_runs_at_once_share_a_new_database(tlbench):
    runs = [
        subprocess.Popen([BINARY, *ON_CPU], env=tlbench.env, stdout=subprocess.DEVNULL)
        for _ in range(8)
    ]
    assert [run.wait() for run in runs] == [0] * 8
    assert tlbench.sql("SELECT count(DISTINCT run_id), count(*) FROM results") == [(8, 8)]


def test_an_idle_backend_is_told_the_true_cause(tlbench):
    tlbench.need("opencl")
    tlbench.write("never.cl", SOFTMAX.replace("*/", "require: rows < 0\n*/"))
    out = tlbench("check", "never.cl", "--backend", "cpu,opencl", code=3).out
    assert "opencl never ran a case: no kernel had a case for it" in out
    assert "cpu never ran a case: it can build none" in out
