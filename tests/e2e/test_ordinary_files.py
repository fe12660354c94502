"""Files as people save and type them give the results of a clean one."""

import json
import re
import subprocess

import pytest
from conftest import ROOT

SUITE = """cases:
  - op: rmsnorm
    dtype: [f16]
    time: 0
    params:
      rows: 1000
      cols: 4096
      eps: 0.5
"""
HEADER = """/* tlbench
op: silu
dtype: f16
args: x, y, n
groups: cdiv(n, 1000)
local: 64
define:
  EACH: 4096 / 256
  FAST: 1
*/
"""
BODY = """kernel void silu(in T x[], out T y[], int n) {
    for (int j = 0; j < EACH; j++) {
        int i = EACH * global_id(0) + j;
        if (i < n && FAST == 1)
            store(y, i, load(x, i) / (1.0f + exp(-load(x, i))));
    }
}
"""
CONFIG = (ROOT / "examples/model/config.json").read_text()

ENCODINGS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "trailing spaces": lambda text: text.replace("\n", " \t\n"),
    "no last line end": lambda text: text.rstrip(),
    "tabs": lambda text: re.sub(r"(?m)^(  )+", lambda m: "\t" * (len(m[0]) // 2), text),
    "tabs after colons": lambda text: text.replace(": ", ":\t"),
}
SPELLINGS = {
    "quoted numbers": lambda text: re.sub(r"(?m)(: )([\d.]+)$", r'\1"\2"', text),
    "1e3": lambda text: re.sub(r"\b1000\b", "1e3", text),
    "4_096": lambda text: text.replace("4096", "4_096"),
    "true and false": lambda text: text.replace(": 1\n", ": true\n").replace(": 0\n", ": false\n"),
    **{name: lambda text, n=name: text.replace("f16", n) for name in ("F16", "fp16", "float16")},
}
SUITES = ENCODINGS | SPELLINGS
SUITES["anchors"] = lambda text: text.replace("- op", "- &a\n    op") + "  - {<<: *a}\n"
COMMENTS = {
    "licence": lambda text: "/* Copyright: nobody.\n * Use it with tlbench. */\n// SPDX\n" + text,
    "slashes": lambda text: re.sub(r"(?m)^(/\* )?(?=.)", "// ", text.replace("*/\n", "")),
    "stars": lambda text: re.sub(r"\n(?=[^*])", "\n * ", text).replace("/* ", "/**\n * "),
    "anchors": lambda text: text.replace("64", "&one 64").replace("FAST", "WG: *one\n  FAST"),
}


def plan_of(tlbench, *args, env=None):
    flags = ("--backend", "cpu", "--dry-run", "--format", "json")
    return tlbench("run", *args, *flags, env=env, code=0).json["plan"]


@pytest.mark.parametrize("form", SUITES)
def test_suites(tlbench, form):
    clean = plan_of(tlbench, "--suite", tlbench.write("clean.yaml", SUITE))
    assert plan_of(tlbench, "--suite", tlbench.write("à b/ç d.yaml", SUITES[form](SUITE))) == clean


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf16_without_a_mark_is_refused(tlbench, encoding):
    suite = tlbench.write("wide.yaml", SUITE.encode(encoding))
    kernel = tlbench.write("wide.tl", (HEADER + BODY).encode(encoding))
    for args in (("run", "--suite", suite), ("check", kernel)):
        assert "UTF-16 with a byte order mark" in " ".join(tlbench(*args, code=2).err.split())


@pytest.mark.parametrize("form", [*ENCODINGS, *SPELLINGS, *COMMENTS])
def test_kernels(tlbench, form):
    tlbench.need("opencl")
    if form in ENCODINGS:
        source = ENCODINGS[form](HEADER + BODY)
    else:
        source = (SPELLINGS | COMMENTS)[form](HEADER) + BODY
    flags = ("--set", "n=3001", "--kernel", "none", "--backend", "opencl", "--no-time")
    done = tlbench("run", tlbench.write("à b/ç d.tl", source), *flags, "--format", "json", code=0)
    assert [(r["dtype"], r["status"]) for r in done.results] == [("f16", "pass")]


@pytest.mark.parametrize("form", [*ENCODINGS, "quoted numbers", "1e3"])
def test_model_configs(tlbench, form):
    forms = SUITES | {"quoted numbers": lambda text: re.sub(r": (\d+),", r': "\1",', text)}
    clean = plan_of(tlbench, "--model", tlbench.write("config.json", CONFIG))
    assert (
        plan_of(tlbench, "--model", tlbench.write("à b/config.json", forms[form](CONFIG))) == clean
    )


@pytest.mark.parametrize("form", ["crlf", "bom", "utf-16"])
def test_a_runs_json(tlbench, form):
    run = tlbench("run", "--op", "add", "--backend", "cpu", "--format", "json", code=0).out
    path = tlbench.write("base.json", ENCODINGS[form](run))
    assert tlbench("report", path, code=0).out == tlbench("report", code=0).out


def test_a_filtered_run_is_not_taken_for_the_whole(tlbench):
    tlbench("run", "--op", "add", "--set", "n=9", "--backend", "cpu,opencl", "--no-time")
    tlbench.need("opencl")
    tlbench("report", "--backend", "cpu", "--format", "json", "--output", "r.json", code=0)
    assert "filtered" in tlbench("compare", "r.json", "r.json", code=2).err
    assert "only a part" in tlbench("replay", "r.json", code=0).out


def test_a_configs_dtype_in_any_spelling_and_its_misspelt_keys(tlbench):
    def config(**changes):
        kept = {key: value for key, value in json.loads(CONFIG).items() if "dtype" not in key}
        return tlbench.write("config.json", json.dumps(kept | changes))

    plans = [
        plan_of(tlbench, "--model", config(dtype=name))
        for name in ("float32", "float16", "fp16", "F16", "half", "torch.float16")
    ]
    assert all(plan == plans[1] != plans[0] for plan in plans[1:])
    path = tlbench.write("config.json", CONFIG.replace("value_heads", "value_head"))
    assert "did you mean 'num_key_value_heads'" in tlbench("run", "--model", path, code=2).err


def test_a_time_that_has_become_text_is_refused(tlbench):
    run = tlbench("run", "--op", "add", "--backend", "cpu", "--format", "json", code=0).json
    run["results"][0]["median_ns"] = "12"
    assert "median_ns" in tlbench("report", tlbench.write("r.json", json.dumps(run)), code=2).err


def test_a_locale_with_decimal_commas(tlbench):
    tlbench.need("opencl")
    make = ["localedef", "-i", "de_DE", "-f", "UTF-8", tlbench.folder / "de_DE.UTF-8"]
    subprocess.run(make, check=True)
    german = {"LOCPATH": str(tlbench.folder), "LC_ALL": "de_DE.UTF-8"}
    assert subprocess.check_output(["/usr/bin/printf", "%.1f", "1"], env=german) == b"1,0"
    tlbench.write("s.yaml", SUITE.replace("1000", "3"))
    flags = ("run", "--suite", "s.yaml", "--backend", "cpu,opencl", "--timeout", "20.5")
    done = tlbench(*flags, "--format", "json", env=german, code=0)
    assert {r["params"]["eps"] for r in done.results} == {0.5}
    assert tlbench("report", env=german).out == tlbench("report").out


@pytest.mark.parametrize(
    "old, new, words",
    [
        ("eps: 0.5", "eps: 0,5", "s.yaml:8"),
        ("1000", "1,000", "s.yaml:6"),
        ("1000", "1.5", "s.yaml:6"),
        ("1000", "1.000", "could be 1 or 1000"),
        ("1000", "2^10", "pow(2, 10)"),
        ("eps: 0.5", "eps: [0,001]", "s.yaml:8: the comma before 001"),
        ("time: 0", "tolerance: {error: 0,5}", "s.yaml:4: the comma before 5"),
        ("eps: 0.5", "rows: 5", "s.yaml:8: duplicate key 'rows' (first at s.yaml:6)"),
        ("time:", "tiem:", "s.yaml:4: unknown key 'tiem'; did you mean 'time'"),
        ("    time", "\ttime", "spaces"),
    ],
)
def test_what_is_ambiguous_or_misspelt_is_named(tlbench, old, new, words):
    path = tlbench.write("s.yaml", SUITE.replace(old, new))
    assert words in tlbench("run", "--suite", path, code=2).err
