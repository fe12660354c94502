"""Offsets near and past 2^31 elements, which the simulator reaches by running a few groups."""

import pytest

JSON = ("--format", "json")
# `require` leaves a few small cases and the huge ones, so that even --thorough is quick.
ADD = """/* tlbench
op: add
args: a, b, y, i64(n)
groups: {groups}
local: 64
require: n < 3 || n > 1e8
{header}
*/
#define AT(p, bytes) (*(__global float *)((__global char *)(p) + (bytes)))
__kernel void add(__global float *a, __global float *b, __global float *y, long n) {{
    long i = ({group}) * 64 + get_local_id(0);
    if (i < n) {{ {body}; }}
}}
"""
RIGHT = "y[i] = a[i] + b[i]"
FOLDED = {
    "groups": "1024, cdiv(n, 65536)",
    "group": "get_group_id(1) * 1024 + get_group_id(0)",
}


def check(tlbench, body, *flags, groups="cdiv(n, 64)", group="get_group_id(0)", header=""):
    source = ADD.format(body=body, groups=groups, group=group, header=header)
    words = ("check", tlbench.write("k.cl", source), "--device", "sim:0", "--pattern", "signed")
    outcome = tlbench(*words, *flags, *JSON)
    far = [r for r in outcome.results if (r["case_options"] or {}).get("ends")]
    return outcome.code, {r["params"]["n"] >> 31: r["cause"] or r["status"] for r in far}


@pytest.mark.parametrize(
    "launch",
    [{}, {"group": "get_num_groups(0) - 1 - get_group_id(0)"}, {"header": "zero: y"}, FOLDED],
    ids=["plain", "reversed", "zeroed", "folded"],
)
def test_a_right_kernel_passes_there(tlbench, launch):
    code, verdicts = check(tlbench, RIGHT, "--thorough", **launch)
    assert (code, set(verdicts.values())) == (0, {"pass"}) and 0 in verdicts
    assert launch is FOLDED or sorted(verdicts) == [0, 1, 2]


@pytest.mark.parametrize(
    "body, cause",
    [
        ("y[i] = AT(a, (int)(4 * i)) + b[i]", "bounds"),
        ("y[i] = AT(a, (uint)(4 * i)) + b[i]", "wrong"),
        ("uint at = 4 * i; AT(y, at) = AT(a, at) + AT(b, at)", "unwritten"),
    ],
)
@pytest.mark.parametrize("launch", [{}, {"groups": "cdiv(n, 64) + 1000"}], ids=["tight", "loose"])
def test_an_offset_in_bytes_fails_by_default(tlbench, body, cause, launch):
    assert check(tlbench, body, **launch) == (1, {0: cause})


@pytest.mark.parametrize(
    "index, verdicts",
    [("int", {0: "pass", 1: "bounds", 2: "wrong"}), ("uint", {0: "pass", 1: "pass", 2: "wrong"})],
)
def test_an_offset_in_elements_fails_under_thorough(tlbench, index, verdicts):
    body = f"y[i] = a[({index})i] + b[i]"
    assert check(tlbench, body) == (0, {0: "pass"})
    assert check(tlbench, body, "--thorough") == (1, verdicts)


SUM = """/* tlbench
op: sum_squares
require: n < 300 || n > 1e8
%s
*/
__kernel void square(__global const float *x, __global float *to, long n) {
    long i = get_global_id(0);
    if (i < n) to[i] = x[i] * x[i];
}
__kernel void total(__global const float *from, __global float *y, long n) {
    long i = get_global_id(0);
    if (i >= n) return;
    volatile __global uint *sum = (volatile __global uint *)y;
    uint old, seen = *sum;
    do old = seen, seen = atomic_cmpxchg(sum, old, as_uint(as_float(old) + TERM));
    while (seen != old);
}
"""
IN_STAGES = """scratch: {squares: "f32[n]"}
zero: y
define: {TERM: "from[i]"}
launch:
  - {entry: square, args: "x, squares, i64(n)", global: n, local: 64}
  - {entry: total, args: "squares, y, i64(n)", global: n, local: 64}"""
ATOMIC = """entry: total
args: x, y, i64(n)
global: n
local: 64
zero: y
define: {TERM: "from[i] * from[i]"}"""


@pytest.mark.parametrize("header", [IN_STAGES, ATOMIC], ids=["stages", "atomics"])
def test_a_sum_over_all_groups_raises_no_alarm(tlbench, header):
    words = ("check", tlbench.write("k.cl", SUM % header), "--device", "sim:0")
    results = tlbench(*words, "--pattern", "positive", *JSON, code=0).results
    (far,) = [r for r in results if (r["case_options"] or {}).get("ends")]
    assert far["cause"] == "budget" and "no stray access" in far["reason"]


# Each indexes a tensor of just over 2^31 elements, so only its far end overflows.
INDEXED = {
    "kv_append": (
        "tokens=4,kv_heads=1,dim=64,pages=2097153,page_size=16",
        "new_k, slots, k, v",
        "tokens",
        "if (ids[g] >= 0) out[(int)(ids[g] * 64L) + i] = other[ids[g] * 64L + i] = x[g * 64 + i]",
    ),
    "embedding": (
        "tokens=9,vocab=33554433,dim=64",
        "table, ids, y, null",
        "tokens",
        "out[g * 64 + i] = x[(int)(ids[g] * 64L) + i]",
    ),
    "paged_attention": (
        "seqs=5,heads=1,dim=64,pages=2097153,page_size=16,max_pages=1",
        "v, table, o, null",
        "seqs",
        "out[g * 64 + i] = x[(int)(ids[g] * 1024L) + i]",
    ),
    "grouped_matmul": (
        "m=1,n=64,k=8192,experts=4097",
        "w, offsets, y, null",
        "1",
        "int e = 0; while (!ids[e + 1]) e++; out[i] = x[(int)(e * 524288L) + i]",
    ),
}
INDEXING = """/* tlbench
op: {op}
args: {args}
groups: {groups}
local: 64
*/
kernel void f(global float *x, global int *ids, global float *out, global float *other) {{
    int g = get_group_id(0), i = get_local_id(0);
    {body};
}}
"""


@pytest.mark.parametrize("op", INDEXED)
def test_indices_reach_the_end_of_a_vast_tensor(tlbench, op):
    sizes, args, groups, body = INDEXED[op]
    path = tlbench.write("k.cl", INDEXING.format(op=op, args=args, groups=groups, body=body))
    words = ("--set", sizes, "--pattern", "signed", "--kernel=none", "--device", "sim:0")
    assert [f["cause"] for f in tlbench("run", path, *words, *JSON, code=1).failures] == ["bounds"]


APPEND = """/* tlbench
op: kv_append
args: new_k, new_v, slots, k, v
groups: tokens
local: 64
require: dim == 64 && pages == 4200000 && page_size == 16
*/
kernel void f(global float *new_k, global float *new_v, global int *slots, global float *k,
              global float *v) {
    int token = get_group_id(0), i = get_local_id(0);
    OFFSET at = slots[token] * 64L + i;
    if (slots[token] >= 0) k[at] = new_k[token * 64 + i], v[at] = new_v[token * 64 + i];
}
"""


@pytest.mark.parametrize("offset, causes", [("uint", ["wrong"]), ("long", [])])
def test_what_is_stored_in_a_vast_cache_is_judged(tlbench, offset, causes):
    path = tlbench.write("k.cl", APPEND.replace("OFFSET", offset))
    sizes = "tokens=4,kv_heads=1,dim=64,pages=4200000,page_size=16"
    words = ("--set", sizes, "--pattern", "signed", "--kernel=none", "--device", "sim:0")
    done = tlbench("run", path, *words, *JSON, code=1 if causes else 3)
    assert [failure["cause"] for failure in done.failures] == causes


# With one slot to a page and one page to a sequence, the output is that slot's value.
DECODE = """/* tlbench
op: {op}
require: ({pages}) && csr == {csr} && dim == {dim}
launch:
{launch}
*/
kernel void f(global float *cache, global int *ids, global float *o, int dim, int width) {{
    int seq = get_group_id(0);
    {page} page = ids[seq];
    {offset} bytes = 4L * page * width;
    for (int d = get_local_id(0); d < dim; d += 32)
        o[seq * dim + d] = ((global float *)((global char *)cache + bytes))[d];
}}
kernel void idle(global float *o) {{}}
"""
CACHES = {
    "paged_attention": ("v", "dim", ""),
    "mla_decode": ("kv", "dim + rope_dim", ",rope_dim=1"),
}


def decode(tlbench, op, csr, stages, dim, pages=None, page="int", offset="long"):
    """The verdict on the largest case. `require` admits few others, so that shrinking is quick."""
    cache, width, more = CACHES[op]
    args = f"{cache}, {'indices' if csr else 'table'}, o, dim, {width}"
    launch = [
        f'  - {{entry: f, args: "{args}", groups: seqs, local: 32}}',
        "  - {entry: idle, args: o, groups: 1, local: 1}",
    ]
    rule = f"pages == {pages}" if pages else "pages == 1 || pages / 10 == 19661"
    launch = "\n".join(launch[:stages])
    types = {"page": page, "offset": offset}
    source = DECODE.format(op=op, csr=csr, dim=dim, launch=launch, pages=rule, **types)
    sizes = f"seqs=3,heads=1,dim={dim},page_size=1,max_pages=1{more}"
    sizes += f",pages={pages}" if pages else ""
    words = ("--set", sizes, "--pattern", "signed", "--device", "sim:0")
    results = tlbench("check", tlbench.write("k.cl", source), *words, *JSON).results
    largest = max(results, key=lambda r: r["params"]["pages"])
    assert largest["params"]["pages"] > 65536
    return largest["cause"] or largest["status"]


FORMS = [("paged_attention", 0), ("paged_attention", 1), ("mla_decode", 0), ("mla_decode", 1)]


@pytest.mark.parametrize("op, csr", FORMS)
@pytest.mark.parametrize("stages, cause", [(1, "wrong"), (2, "bounds")])
def test_a_read_that_wraps_in_a_vast_cache_fails(tlbench, op, csr, stages, cause):
    assert decode(tlbench, op, csr, stages, 64, pages=30000001) == "budget"
    assert decode(tlbench, op, csr, stages, 64, pages=30000001, offset="uint") == cause


@pytest.mark.parametrize("op, csr", FORMS)
def test_a_page_id_in_16_bits_fails_by_default(tlbench, op, csr):
    assert decode(tlbench, op, csr, 1, 1, page="ushort") in ("wrong", "nan")


@pytest.mark.parametrize("page, cause", [("int", "budget"), ("ushort", "bounds")])
def test_addresses_show_such_an_id_where_pages_are_large(tlbench, page, cause):
    assert decode(tlbench, "paged_attention", 0, 2, 512, page=page) == cause
