"""Strides, outputs that are added to or optional, tensors that are updated, and sizes of 0.
tests/kernels has more wrong and right kernels for each."""

import re
import shlex

import numpy as np
import pytest
from conftest import ROOT, TORCH

KERNELS = ROOT / "tests/kernels"
JSON = ("--format", "json")
ONE = ("--pattern", "signed", *JSON)

MATVEC = """/* tlbench
op: matvec
dtype: f32, f16
args: a, x, y, m, k, stride(a, 0), stride(a, 1), stride(x, 0), stride(y, 0)
global: m
local: 32
empty: m, k
require: k <= 4096
define: {KEEP: 0}
*/
kernel void matvec(in T a[], in T x[], out T y[], int m, int k, int a_row, int a_col, int x_step,
                   int y_step) {
    int row = global_id(0);
    if (row >= m)
        return;
    float sum = 0.0f;
    for (int j = 0; j < k; j++)
        sum += load(a, row * a_row + j * a_col) * load(x, j * x_step);
    store(y, row * y_step, sum);
}
"""

# y = a + b in C, through `strides`. BODY stands for the loop.
HOST_ADD = """/* tlbench
op: add
args: a, b, y, n
KEYS
*/
#include <tlbench.h>
#define AT(arg) ((float *)call->args[arg].pointer)[i * call->strides[arg][0]]
#define EACH for (int64_t i = 0; i < call->args[3].integer; i++)
int add(const tlbench_call *call) {
    BODY
    return 0;
}
"""


def host_add(tlbench, keys, body="EACH AT(2) = AT(0) + AT(1);"):
    source = HOST_ADD.replace("KEYS", keys).replace("BODY", body)
    return tlbench.write("add.c", source)


def strides_of(results):
    return [{k: v for k, v in r["params"].items() if k.startswith("stride(")} for r in results]


def passed(outcome):
    assert {r["status"] for r in outcome.results} == {"pass"}, str(outcome)
    return outcome.results


@pytest.mark.parametrize("backend", ["opencl", "vulkan", "opengl"])
def test_a_kernel_that_names_strides_gets_every_kind_of_layout(tlbench, backend):
    tlbench.need(backend)
    kernel = tlbench.write("k.tl", MATVEC)
    flags = ("--quick", "--dtype", "f16", "--backend", backend)
    results = tlbench("check", kernel, *flags, *JSON, code=0).results
    cases = [r["params"] for r in results if r["status"] == "pass"]
    rows = [(c["stride(a,0)"], c["k"]) for c in cases if "stride(a,0)" in c]
    assert any(k < stride < 2 * k for stride, k in rows), "padded"
    assert any(stride >= 2 * k for stride, k in rows), "sliced"
    assert any(stride == 1 < k for stride, k in rows), "transposed"
    assert any(stride == 0 for stride, _ in rows), "broadcast"
    assert min(c["stride(y,0)"] for c in cases if "stride(y,0)" in c and c["m"] > 1) > 1
    assert any(c["k"] == 0 < c["m"] for c in cases) and any(c["m"] == 0 for c in cases)


def test_only_named_strides_vary_and_require_binds_them(tlbench):
    keys = "strides: a, y\nrequire: stride(a, 0) % 4 == 0 && stride(y, 0) == stride(a, 0)"
    results = passed(tlbench("check", host_add(tlbench, keys), "--quick", *ONE, code=0))
    found = strides_of(results)
    assert all(set(s) == {"stride(a,0)", "stride(y,0)"} for s in found)
    assert all(s["stride(y,0)"] == s["stride(a,0)"] and s["stride(a,0)"] % 4 == 0 for s in found)
    assert len({s["stride(a,0)"] for s in found}) > 1


def test_a_header_that_names_no_stride_gets_none(tlbench):
    kernel = host_add(tlbench, "")
    assert not any(strides_of(passed(tlbench("check", kernel, "--quick", *ONE, code=0))))
    refused = tlbench("run", kernel, "--set", "n=8,stride(a,0)=2", "--backend", "cpu")
    assert refused.code == 3 and "does not name stride(a,0)" in refused.out + refused.err


def test_strides_in_macros_cost_few_builds(tlbench):
    tlbench.need("opencl")
    source = MATVEC.replace("{KEEP: 0}", "{A_ROW: stride(a, 0)}").replace("* a_row", "* A_ROW")
    flags = ("--set", "m=5,k=6", "--dtype", "f32", "--backend", "opencl")
    results = tlbench("check", tlbench.write("k.tl", source), *flags, *JSON, code=0).results
    assert 1 < len({s.get("stride(a,0)") for s in strides_of(results)}) <= 6


def test_set_strides_are_timed_stored_dumped_and_replayed(tlbench):
    kernel = host_add(tlbench, "strides: a, b, y")
    sizes = "n=1000, stride(a, 0) = 3,stride(b,0)=0,stride(y,-1)=n/500"
    flags = ("--set", sizes, "--backend", "cpu", "--kernel", "none", "--dump", "out")
    [result] = passed(tlbench("run", kernel, *flags, *JSON, code=0))
    assert result["shape"] == "n=1000,stride(a,0)=3,stride(b,0)=0,stride(y,0)=2"
    assert result["bytes"] == 4 * (1000 + 1 + 1000) and result["rounds"]
    [folder] = (tlbench.folder / "out").iterdir()
    a, b, y = (np.load(folder / f"{name}.npy") for name in ("a", "b", "y.actual"))
    assert len(set(b)) == 1 and np.array_equal(y, a + b)
    assert list(np.load(folder / "a.strides.npy")) == [3]
    [again] = passed(tlbench("replay", result["id"], *JSON, code=0))
    assert (again["shape"], again["input_hash"]) == (result["shape"], result["input_hash"])


def test_a_suite_sets_strides_and_a_failure_keeps_them(tlbench):
    body = "EACH ((float *)call->args[2].pointer)[i] = AT(0) + AT(1);"
    kernel = host_add(tlbench, "strides: a, y", body)
    suite = "cases:\n  - op: add\n    params: {n: 300, stride(a, 0): 5, stride(y, 0): [1, 9]}\n"
    flags = ("--suite", tlbench.write("s.yaml", suite), "--backend", "cpu", "--kernel", "none")
    outcome = tlbench("run", kernel, *flags, "--no-time", *JSON, code=1)
    assert [r["status"] for r in outcome.results] == ["pass", "fail"]
    smallest = outcome.failures[0]["smallest"]
    assert smallest["shape"] == "n=2,stride(y,0)=2"
    [again] = tlbench(*shlex.split(smallest["reproduce"])[1:], *JSON, code=1).results
    assert (again["shape"], again["cause"]) == (smallest["shape"], "gap write y")


@pytest.mark.parametrize(
    ("keys", "body", "code", "cause"),
    [
        ("strides: y\nzero: y", "EACH AT(2) += AT(0) + AT(1);", 0, None),
        ("strides: y\naccumulate: y", "EACH AT(2) += AT(0) + AT(1);", 0, None),
        ("strides: y\ninplace: {y: a}", "EACH AT(2) = AT(0) + AT(1);", 0, None),
        ("strides: a", "EACH AT(2) = AT(0) + AT(1), AT(0) = 7;", 1, "modified a"),
        ("strides: a", "EACH AT(2) = AT(0) + AT(1), (&AT(0))[!i] = AT(0);", 1, "gap write a"),
        ("accumulate: y", "EACH AT(2) = AT(0) + AT(1);", 1, "overwrites y"),
        ("accumulate: y", "EACH AT(2) = 0.9f * AT(2) + AT(0) + AT(1);", 1, "wrong"),
    ],
)
def test_strides_go_with_the_other_keys(tlbench, keys, body, code, cause):
    stride = {"strides: y": ",stride(y,0)=3", "strides: a": ",stride(a,0)=3"}.get(keys[:10], "")
    stride = ",stride(a,0)=3" if "inplace" in keys else stride
    flags = ("--set", "n=5000" + stride, "--backend", "cpu", "--kernel", "none")
    outcome = tlbench("run", host_add(tlbench, keys, body), *flags, *JSON, code=code)
    assert [r["cause"] for r in outcome.failures] == ([cause] if cause else [])
    assert code or outcome.results[0]["rounds"]


@pytest.mark.parametrize(
    ("keys", "flags", "words"),
    [
        ("strides: z", (), "unknown tensor 'z'"),
        ("require: stride(a, 1) == 1", (), "has no dimension 1"),
        ("require: stride(a) == 1", (), "as in stride(a, 0)"),
        ("empty: rows", (), "unknown size 'rows'"),
        ("accumulate: a", (), "unknown output 'a'"),
        ("accumulate: y\nzero: y", (), "under 'accumulate'"),
        ("accumulate: y\ninplace: {y: a}", (), "written in place"),
        ("returns: y", (), "is for Python"),
        ("strides: y", ("--set", "n=4,stride(y,0)=0"), "cannot be broadcast"),
        ("strides: y", ("--set", "n=4,stride(y,0)=-1"), "at least 0"),
        ("strides: y", ("--set", "n=4,stride(y,0)=2,stride(y,0)=3"), "twice"),
        ("strides: y", ("--set", "n=4,stride(y,0)=1<<50"), "limit of 2^40"),
    ],
)
def test_mistakes_are_named(tlbench, keys, flags, words):
    assert words in tlbench("check", host_add(tlbench, keys), *flags, code=2).err


def test_overlapping_strides_are_refused(tlbench):
    sizes = "m=4,k=8,stride(a,0)=5"
    assert "overlap" in tlbench("check", tlbench.write("k.tl", MATVEC), "--set", sizes, code=2).err


def test_timed_launches_that_add_are_all_done(tlbench):
    """The kernel works only on buffers that it has met alone, or that lie highest of several."""
    body = """static char *last, *highest;
    char *y = call->args[2].pointer;
    int is_skipped = y != last && y < highest && highest - y < 1 << 20;
    highest = is_skipped ? highest : y;
    last = y;
    if (!is_skipped) EACH AT(2) += AT(0) + AT(1);"""
    flags = ("--set", "n=2000", "--backend", "cpu", "--kernel", "none")
    outcome = tlbench("run", host_add(tlbench, "accumulate: y", body), *flags, *JSON, code=1)
    assert outcome.failures[0]["cause"] == "timed"
    assert "skips launches" in outcome.failures[0]["reason"]


def test_timed_launches_that_add_have_ended(tlbench):
    """Once it has seen several buffers, it leaves the work until its caller is asleep."""
    body = """static char *first;
    static pthread_t thread;
    static int is_pending, is_timed;
    is_dropped = is_pending && call->args[2].pointer <= kept.args[2].pointer;
    if (is_pending) pthread_join(thread, NULL);
    is_dropped = 0;
    first = first ? first : call->args[2].pointer;
    is_timed |= first != call->args[2].pointer;
    kept = *call;
    kept.args = memcpy(kept_args, call->args, sizeof(kept_args));
    is_pending = is_timed && !pthread_create(&thread, NULL, work, &thread);
    if (!is_pending) work(NULL);"""
    helper = """*/
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <tlbench.h>
#include <unistd.h>
static _Atomic int is_dropped; /* so that a batch does not inherit work */
static tlbench_call kept;
static tlbench_arg kept_args[4];
static void *work(void *late) {
    float *a = kept.args[0].pointer, *b = kept.args[1].pointer, *y = kept.args[2].pointer;
    for (char state = 0; late && state != 'S'; usleep(20)) {
        FILE *status = fopen("/proc/self/stat", "r");
        fscanf(status, "%*d (%*[^)]) %c", &state);
        fclose(status);
    }
    for (int i = 0; !is_dropped && i < kept.args[3].integer; i++) y[i] += a[i] + b[i];
    return late;
}"""
    path = tlbench.folder / host_add(tlbench, "accumulate: y\noptions: -pthread", body)
    path.write_text(path.read_text().replace("*/", helper, 1))
    flags = ("--set", "n=2000", "--backend", "cpu", "--kernel", "none")
    assert tlbench("run", path, *flags, *JSON, code=1).failures[0]["cause"] == "timed"


def test_the_verdict_counts_the_cases_with_strides(tlbench):
    out = tlbench("check", host_add(tlbench, "strides: a"), "--set", "n=9", code=0).out
    assert re.search(r"covered: n 9; other strides in \d+ cases", out)


@pytest.mark.parametrize(("fault", "code"), [("", 0), (" || k == 0", 1)])
def test_a_sum_of_no_terms_is_zero(tlbench, fault, code):
    tlbench.need("opencl")
    source = MATVEC.replace("empty: m, k\n", "").replace("row >= m", "row >= m" + fault)
    flags = ("--set", "k=0", "--quick", "--dtype", "f32", "--backend", "opencl")
    outcome = tlbench("check", tlbench.write("k.tl", source), *flags, *JSON, code=code)
    assert {r["cause"] for r in outcome.failures} == ({"unwritten"} if fault else set())


@pytest.mark.parametrize(
    ("guard", "keys", "code"),
    [
        ("if (m == 0 || k == 0) return 0;", "", 1),
        ("if (!k) { return 0; }", "", 1),
        ("if ((long)m * k == 0) return 0;", "", 1),
        ("long count = m * k; if (0 == count) return 0;", "", 1),
        ("if (m % (k + 1) == 0 && m < 0) return 0;", "", 0),
        ("if (k == 0) return 0;", "require: k > 0", 0),
        ("if (k <= 0) return 1;", "", 0),
    ],
)
def test_a_size_of_zero_is_tried_where_the_source_returns_for_it(tlbench, guard, keys, code):
    source = f"""/* tlbench\nop: matvec\nargs: a, x, y, m, k\n{keys}\n*/
    #include <tlbench.h>
    int f(const tlbench_call *call) {{
        float *a = call->args[0].pointer, *x = call->args[1].pointer, *y = call->args[2].pointer;
        long m = call->args[3].integer, k = call->args[4].integer;
        {guard}
        for (long row = 0; row < m; row++) {{
            double sum = 0;
            for (long j = 0; j < k; j++) sum += (double)a[row * k + j] * x[j];
            y[row] = sum;
        }}
        return 0;
    }}"""
    flags = ("--set", "m=3", "--quick", "--pattern", "signed", "--backend", "cpu", *JSON)
    outcome = tlbench("check", tlbench.write("k.c", source), *flags, code=code)
    assert {r["cause"] for r in outcome.failures} == ({"unwritten"} if code else set())


def test_built_in_kernels_take_a_size_of_zero_only_if_they_say_so(tlbench):
    tlbench.need("opencl")
    flags = ("--op", "matmul", "--set", "m=3,n=5,k=0", "--backend", "opencl")
    results = tlbench("run", *flags, *JSON, code=0).results
    assert {r["kernel"] for r in results if r["status"] == "pass"} == {"matmul/naive"}
    assert {r["cause"] for r in results if r["status"] != "pass"} == {"require"}


def test_a_case_with_nothing_to_write_is_checked_but_not_timed(tlbench):
    flags = ("--set", "n=0", "--backend", "cpu", "--kernel", "none", *JSON)
    [result] = passed(tlbench("run", host_add(tlbench, ""), *flags, code=0))
    assert not result["rounds"]
    tuned = host_add(tlbench, "tune: {UNUSED: [1, 2]}")
    assert "no time to tune" in tlbench("tune", tuned, "--set", "n=0", code=2).err
    stray = host_add(tlbench, "", "int i = 0; AT(2) = 1;")
    assert tlbench("run", stray, *flags, code=1).failures[0]["cause"] == "overrun y"


MOMENTUM = """import numpy as np
OP = {
    "inputs": {"g": "n", "m": "n", "counts": "n"},
    "outputs": {"norm": "1", "counts": "n", "m": "n"},
    "optional": "norm",
    "dtypes": "f32",
    "patterns": "signed, saturated",
    "terms": "n",
}
def reference(g, m, counts):
    counts[::2] += 1
    return np.sqrt(np.sum(g * g)), counts, 0.75 * m + 0.25 * g
"""
MOMENTUM_KERNEL = """# tlbench
# op: ./momentum.py
# KEYS
def step(g, m, counts):
    m.copy_(m * 0.7 + g * 0.25 + m * 0.05)
    counts[::2] += 1
    END
"""


@pytest.mark.parametrize(
    ("keys", "end", "cause"),
    [
        ("strides: g, m, counts", "pass", None),
        ("returns: norm\n# empty: n", "return g.double().norm().float().reshape(1)", None),
        ("returns: norm", "return g.sum().reshape(1)", "wrong"),
        ("dtype: f32", "counts[1::2] *= 1.0000002", "modified counts"),
    ],
)
def test_python_ops_and_kernels_update_in_place(tlbench, keys, end, cause):
    """With the pattern `saturated`, m comes out as it was, but only by chance."""
    tlbench.write("momentum.py", MOMENTUM)
    kernel = tlbench.write("k.py", MOMENTUM_KERNEL.replace("KEYS", keys).replace("END", end))
    flags = ("--quick", "--fail-fast", "--backend", "cpu")
    outcome = tlbench("check", kernel, *flags, *JSON, env=TORCH, code=1 if cause else 0)
    assert {r["cause"] for r in outcome.failures} == ({cause} if cause else set())
    assert cause or "strides" not in keys or any(strides_of(outcome.results))


def test_python_sees_strides_and_returns_into_them(tlbench):
    source = """# tlbench
# op: matvec
# strides: a, y
def matvec(a, x):
    assert a.stride() == (1, 9) and not a.is_contiguous()
    return a @ x
"""
    sizes = "m=7,k=5,stride(a,0)=1,stride(a,1)=9,stride(y,0)=2"
    flags = ("--set", sizes, "--backend", "cpu", "--kernel", "none")
    passed(tlbench("run", tlbench.write("k.py", source), *flags, *JSON, env=TORCH, code=0))


def test_a_users_op_judges_an_output_that_is_added_to_and_a_broadcast_with_unused_rows(tlbench):
    op = """import numpy as np
OP = {"inputs": {"x": "rows, cols"}, "outputs": {"y": "cols"}, "dtypes": "f32", "terms": "rows"}
def reference(x):
    return x[::2].sum(0)
def unused(x):
    return {"x": np.indices(x.shape)[0] % 2 == 1}
"""
    source = "# tlbench\n# op: ./even.py\n# accumulate: y\n# strides: x\n# empty: rows\n"
    source += "def even(x, y):\n    y += x[::2].sum(0)\n"
    tlbench.write("even.py", op)
    flags = ("--quick", "--backend", "cpu", *ONE)
    outcome = tlbench("check", tlbench.write("k.py", source), *flags, env=TORCH, code=0)
    assert any(s.get("stride(x,0)") == 0 for s in strides_of(passed(outcome)))


def test_an_updated_cache_is_timed_and_dumped(tlbench):
    tlbench.need("opencl")
    flags = ("--set", "tokens=4,width=64,spare=100", "--backend", "opencl", "--dump", "out")
    [result] = passed(tlbench("run", KERNELS / "right/cache_append.cl", *flags, *JSON, code=0))
    [folder] = (tlbench.folder / "out").iterdir()
    before, new, after = (
        np.load(folder / f"{n}.npy") for n in ("cache", "new_rows", "cache.actual")
    )
    before[50:54] = new
    assert result["rounds"] and np.array_equal(before, after)
