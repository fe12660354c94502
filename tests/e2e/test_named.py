"""What the user names either runs or is exit 3, and a pass says how far it holds."""

import json
import re

import pytest
from conftest import ADD, TORCH

CPU = ("--backend", "cpu")
ALONE = (*CPU, "--kernel", "none", "--no-time")


def add(header="", first="", term="0"):
    """y = a + b on the host. `first` may decline a case, and `term` spoils element i."""
    return f"""/* tlbench
op: add
args: a, b, y, n
{header}
*/
#include <math.h>
#include <tlbench.h>
int add(const tlbench_call *call) {{
    const float *a = call->args[0].pointer, *b = call->args[1].pointer;
    float *y = call->args[2].pointer;
    long n = call->args[3].integer;
    {first}
    for (long i = 0; i < n; i++) y[i] = {term} ? 0 : a[i] + b[i];
    return 0;
}}
"""


def declining(condition, header=""):
    return add(header, f"if ({condition}) return TLBENCH_SKIP;")


def suite(tlbench, keys):
    return "--suite", tlbench.write("s.yaml", f"cases: [{{op: add, {keys}}}]")


@pytest.mark.parametrize("flags", [(), ("--dtype", "f32,bf16")], ids=["header", "flag"])
@pytest.mark.parametrize("command", [("check", "--quick", *CPU), ("run", "--set", "n=9", *ALONE)])
def test_a_claimed_dtype_must_run(tlbench, command, flags):
    tlbench.write("k.c", declining("call->dtype != TLBENCH_DTYPE_F32", "dtype: [f32, bf16]"))
    assert "bf16" in tlbench(*command, "k.c", *flags, code=3).err
    tlbench(*command, "k.c", "--dtype", "f32", code=0)


LACKS_BF16 = """# tlbench
# op: add
# dtype: [f32, bf16]
import torch
def add(a, b):
    return a & b if a.dtype == torch.bfloat16 else a + b
"""


def test_a_dtype_that_pytorch_lacks_did_not_run(tlbench):
    command = ("check", tlbench.write("k.py", LACKS_BF16), "--set", "n=9", *CPU)
    assert "not implemented for 'BFloat16'" in tlbench(*command, env=TORCH, code=3).err


def test_a_named_dtype_that_no_named_kernel_lists_is_missed(tlbench):
    tlbench.write("k.c", add())
    for command in (("check", "--quick"), ("run", "--set", "n=9", "--no-time")):
        assert "f16 never ran" in tlbench(*command, "k.c", *CPU, "--dtype", "f32,f16", code=3).err


def test_a_named_pattern_must_run(tlbench):
    tlbench.write(
        "k.c", add(first="for (long i = 0; i < n; i++) if (isnan(a[i])) return TLBENCH_SKIP;")
    )
    flags = ("k.c", "--set", "n=999", "--pattern", "signed,nan")
    assert "nan" in tlbench("check", *flags, *CPU, code=3).err
    assert "nan" in tlbench("run", *flags, *ALONE, code=3).err


def test_a_named_builtin_must_run(tlbench):
    command = ("run", "--op", "add", "--set", "n=9", *CPU, "--no-time", "--kernel")
    assert "naive never ran" in tlbench(*command, "cpu,naive", code=3).err
    tlbench(*command, "cpu", code=0)


def test_a_suites_case_must_run_unless_the_header_rules_it_out(tlbench):
    cases = suite(tlbench, "params: {n: [100, 5000]}")
    tlbench.write("k.c", declining("n > 1000"))
    assert "f32 n=5000" in tlbench("run", "k.c", *cases, *ALONE, code=3).err
    tlbench("replay", "tlbench.db", code=3)
    tlbench.write("k.c", declining("n > 1000", "require: n <= 1000"))
    tlbench("run", "k.c", *cases, *ALONE, code=0)


def test_a_large_case_is_left_out_only_where_its_suite_says_so(tlbench):
    tlbench.write("k.c", add())
    text = "cases: [{op: add, params: {n: 9}}, {op: add, params: {n: 1 << 30}%s}]"
    command = ("run", "k.c", "--suite", "s.yaml", *ALONE)
    tlbench.write("s.yaml", text % ", large: true")
    tlbench(*command, code=0)
    tlbench.write("s.yaml", text % "")
    assert "--large" in tlbench(*command, code=3).err


def test_each_named_backend_must_run_the_case_but_any_device_will_do_otherwise(tlbench):
    tlbench.need("opencl")
    tlbench.need("vulkan")
    starter = tlbench("new", "add", "--lang", "portable", code=0).out
    tlbench.write("k.tl", starter.replace("{WG: 256}", "{WG: 'n > 1000 ? 2048 : 64'}"))
    command = (
        "run",
        "k.tl",
        *suite(tlbench, "params: {n: [100, 5000]}"),
        "--kernel",
        "none",
        "--no-time",
    )
    done = tlbench(*command, "--format", "json")
    backends = {
        r["backend"] for r in done.results if r["status"] == "pass" and r["shape"] == "n=5000"
    }
    if "opencl" not in backends or "vulkan" in backends:
        pytest.skip("this needs groups of 2048 threads on OpenCL, and none on Vulkan")
    assert done.code == 0
    assert "on vulkan:" in tlbench(*command, "--backend", "opencl,vulkan", code=3).err


def test_shards_answer_for_their_own_cases_and_merge_for_the_names(tlbench):
    cases = suite(tlbench, "dtype: [f32, f16], params: {n: 9}")
    for dtypes, code in (("f32,f16", 0), ("f32,f16,bf16", 3)):
        parts = [f"{code}-{i}.db" for i in (1, 2)]
        for i, part in enumerate(parts, 1):
            flags = ("--dtype", dtypes, "--shard", f"{i}/2", "--db", part)
            tlbench("run", *cases, *CPU, "--no-time", *flags, code=0)
        tlbench("merge", *parts, "--db", f"all-{code}.db", code=code)


def test_a_named_pattern_gates_in_run_as_in_check(tlbench):
    tlbench.write("k.c", add(term="isnan(a[i] + b[i])"))
    tlbench("run", "k.c", "--set", "n=999", "--pattern", "signed,nan", *ALONE, code=1)
    tlbench("replay", "tlbench.db", code=1)
    cases = suite(tlbench, "params: {n: 999}, pattern: [signed, nan]")
    tlbench("run", "k.c", *cases, *ALONE, code=1)
    tlbench("check", "k.c", "--set", "n=999", *CPU, code=0)


def test_a_built_in_suites_advisory_patterns_only_warn(tlbench):
    tlbench.write(
        "k.c",
        add(term="isnan(a[i])")
        .replace("op: add", "op: silu_mul")
        .replace("args: a, b", "args: gate, up")
        .replace("a[i] + b[i];", "a[i] / (1 + exp(-a[i])) * b[i];"),
    )
    tlbench.write("mine.yaml", "include: stability")
    for name in ("stability", "mine.yaml"):
        done = tlbench("run", "k.c", "--suite", name, *ALONE, "--format", "json", code=0)
        assert "advisory" in {r["cause"] for r in done.results}


def test_an_advisory_pattern_excuses_no_fault_of_a_shape(tlbench):
    command = ("check", "k.c", "--quick", *CPU, "--format", "json")
    tlbench.write(
        "k.c",
        add(first='long wrong = atol(getenv("WRONG"));', term="n == wrong").replace(
            "math.h", "stdlib.h"
        ),
    )
    results = tlbench(*command, env={"WRONG": "0"}, code=0).results
    sizes = [
        {r["params"]["n"] for r in results if (r["pattern"] in ("nan", "inf")) == advisory}
        for advisory in (True, False)
    ]
    tlbench(*command, env={"WRONG": str(max(sizes[0] - sizes[1]))}, code=1)


def test_the_pass_line_says_how_far_it_holds(tlbench):
    tlbench.write("k.c", declining("n > 100"))
    lines = tlbench("check", "k.c", "--quick", *CPU, code=0).out.splitlines()
    ((largest,),) = tlbench.sql(
        "SELECT max(json_extract(params, '$.n')) FROM results"
        " WHERE status = 'pass' AND backend = 'cpu'"
    )
    for line in (lines[0], lines[-1]):
        assert line.startswith("PASS") and f"only up to n={largest}" in line
    assert f"only up to n={largest}" in tlbench("report", "--format", "markdown").out
    tlbench.write("k.c", declining("n % 2 && n < 100"))
    assert "could not run" in tlbench("check", "k.c", "--quick", *CPU, code=0).out.splitlines()[-1]
    tlbench.write("k.c", add())
    assert tlbench("check", "k.c", "--quick", *CPU, code=0).out.endswith(" 0 skipped\n")


@pytest.mark.parametrize(
    "require",
    [
        "m % 128 == 0 && n % 128 == 0 && k % 128 == 0",
        "m % 1024 == 0 && n % 1024 == 0 && k % 1024 == 0",
        "m == n && n == k && m % 512 == 0",
        "m >= 2048 && n >= 2048 && k % 64 == 0",
    ],
)
def test_a_quick_check_under_a_tight_require_has_several_shapes_and_every_pattern(tlbench, require):
    def plan(clause, *flags):
        header = f"op: matmul\nargs: a, b, c, m, n, k\nrequire: {clause}"
        tlbench.write("k.c", add().replace("op: add\nargs: a, b, y, n", header))
        done = tlbench("check", "k.c", *CPU, *flags, "--dry-run", "--format", "json", code=0)
        return json.loads(done.out)["plan"]

    cases = plan(require, "--quick")
    assert {c["pattern"] for c in cases} == {c["pattern"] for c in plan("m > 0")}
    assert len({str(c["params"]) for c in cases}) >= 3
    for size in "mnk":
        assert len({c["params"][size] for c in cases}) >= 2


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("k.c --backend cpu,opencl", 3),
        ("k.c --device cpu:0,opencl:0", 3),
        ("k.c --backend cpu,opencl --kernel cpu", 3),
        ("k.c --backend cpu,opencl --kernel naive", 0),
        ("k.c k.cl --backend cpu,opencl", 0),
        ("k.cl --backend cpu,opencl", 0),  # for the report's speed-ups over the cpu
        ("k.cl large.c --backend cpu,opencl", 3),
    ],
)
def test_a_named_place_must_run_a_kernel_that_was_asked_for(tlbench, words, code):
    tlbench.need("opencl")
    tlbench.write("k.c", add())
    tlbench.write("k.cl", ADD)
    tlbench.write("large.c", add("backend: [cpu, opencl]\nrequire: n > 9"))
    done = tlbench("run", *words.split(), "--set", "n=9", "--no-time", code=code)
    assert bool(re.search(r"(cpu|opencl)(:0)? never ran a case", done.err)) == (code == 3)
