"""The backend `webgpu`, WGSL on it and on the simulator, and installing its library."""

import os
import subprocess

import pytest
from conftest import ROOT

ONE_CASE = ("--set", "n=150", "--pattern", "signed", "--format", "json")
HEADER = "/* tlbench\nop: add\nargs: a, b, y, n\nglobal: n\n%s*/\n"
BUFFERS = """@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> y: array<f32>;
@group(0) @binding(3) var<uniform> n: u32;
"""
MAIN = """@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
    let i = id.x;
    %s
}
"""
SUM = "if i < n { y[i] = a[i] + b[i]; }"


def add(body=SUM, keys="", before="", buffers=BUFFERS):
    return HEADER % keys + before + buffers + MAIN % body


@pytest.fixture
def check(simulating):
    simulating.need("webgpu")

    def run(source, *flags, code):
        return simulating("check", simulating.write("k.wgsl", source), *ONE_CASE, *flags, code=code)

    return run


def assert_passes_on_both(outcome):
    assert {r["status"] for r in outcome.results} == {"pass"}
    assert {r["backend"] for r in outcome.results} == {"webgpu", "sim"}


def test_workgroup_variables_start_as_zeros(check):
    """Each group leaves them dirty for the next."""
    declarations = """alias Counter = atomic<u32>;
struct Cell { @align(16) count: Counter, values: array<vec2f, 3>, seen: bool }
struct Ids { @builtin(global_invocation_id) all: vec3u, @builtin(local_invocation_index) t: u32 }
var<workgroup> cells: array<array<Cell, 5>, 13>;
var<workgroup> turn: mat2x3f;
@compute @workgroup_size(64) fn main(ids: Ids) {
    let cell = &cells[ids.t / 5][ids.t % 5];
    var zero = f32(atomicAdd(&(*cell).count, 1)) + f32((*cell).seen) + turn[1][2];
    for (var v = 0; v < 3; v++) {
        zero += (*cell).values[v].y;
        (*cell).values[v] = vec2f(5);
    }
    (*cell).seen = true;
    workgroupBarrier();
    if ids.t == 0 { turn[1][2] = 3; }
    if ids.all.x < n { y[ids.all.x] = a[ids.all.x] + b[ids.all.x] + zero; }
}"""
    assert_passes_on_both(check(HEADER % "" + BUFFERS + declarations, code=0))


def test_bindings_go_by_their_order(check):
    buffers = """const FIRST: u32 = 2;
struct Sizes { unused: vec3u, n: u32 }
@group(2) @binding(0) var<storage, read_write> y: array<f32>;
@group(0) @binding(0) var<uniform> half: f32;
@group(0) @binding(FIRST * 2 + 1) var<storage> never_read: array<f32>;
@binding(FIRST) @group(0) var<storage> sizes: Sizes;
@group(0) @binding(9) var<storage> b: array<f32>;
@group(0) @binding(8) var<storage> a: array<f32>;
@compute @workgroup_size(1) fn other() {}
"""
    body = "if i < sizes.n { y[i] = 2 * half * a[i] + b[i]; }"
    source = add(body, "entry: main\n", buffers=buffers).replace(
        "a, b, y, n", "pointer_to(struct(0, 0, 0, n)), null, a, b, y, 0.5"
    )
    assert_passes_on_both(check(source, code=0))


def test_names_may_have_any_letters_and_uniforms_any_padding(check):
    source = add(before="struct Sizes { @size(400) n: u32 }\n").replace(
        "<uniform> n: u32", "<uniform> größen: Sizes"
    )
    source = source.replace("i < n", "i < größen.n").replace(" y:", " ŷ:").replace("y[i]", "ŷ[i]")
    assert_passes_on_both(check(source, code=0))


def test_a_variable_in_a_loop_starts_as_zero_in_each_round(check):
    loop = """fn once(value: f32) -> f32 {
    var last = 0.0;
    for (var round: u32; round < 2; round++) {
        var sum: f32; var<function> pair: array<vec2<f32>, 2>; var one: vec2<f32>= vec2(1.0);
        sum += value;
        pair[1].y += sum * one.x;
        last = pair[1].y;
    }
    return last;
}
"""
    assert_passes_on_both(check(add(before=loop).replace("a[i] +", "once(a[i]) +"), code=0))


def test_in_place_needs_both_buffers_to_be_writable(check):
    source = add(keys="inplace: {y: a}\n")
    assert "both to be read_write" in check(source, "--no-sim", code=1).failures[0]["reason"]
    assert_passes_on_both(check(source.replace("read> a", "read_write> a"), code=0))


def test_overrides_macros_and_includes(check, simulating):
    simulating.write("parts.inc", "#ifdef TLBENCH_F32\nalias T = TLBENCH_T;\n#endif\n")
    before = """enable subgroups, f16;
/* a /* nested */ comment's
#error */
#include "parts.inc"
override FACTOR: f32 = 9;
@id(4) override offset = 9.0;
"""
    keys = "define: {FACTOR: 0.5, TWO: 2}\nspec: {4: 0}\n"
    source = add("if i < n { y[i] = T(TWO) * FACTOR * a[i] + b[i] + offset; }", keys, before)
    assert_passes_on_both(check(source, code=0))
    assert check(source, "-DFACTOR=1", "--no-sim", code=1).failures


def test_a_finding_names_the_included_file(check, simulating):
    simulating.write("parts.inc", "\n\nfn next_b(i: u32) -> f32 { return b[i + 1]; }\n")
    source = add("if i < n { y[i] = a[i] + b[i] + 0 * next_b(i); }", "", '#include "parts.inc"\n')
    failure = check(source, "--backend", "sim", code=1).failures[0]
    assert failure["cause"] == "bounds" and "parts.inc:3" in failure["reason"]


@pytest.mark.parametrize(
    "source, status, reason",
    [
        (add("y[i] = nope;"), "build_error", "k.wgsl:12: error: no definition in scope"),
        (add("a[i] = 1;"), "build_error", "k.wgsl:12: error: "),
        (add(before='#include "gone.inc"\n'), "build_error", "gone.inc"),
        (add(before="/* open\n"), "build_error", "k.wgsl:6: a comment is never closed"),
        (add(keys="spec: {3: 1}\n"), "build_error", "no override with @id(3)"),
        (add(keys="entry: mian\n"), "build_error", "did you mean 'main'"),
        (add().replace("y, n", "y, n, n"), "build_error", "the shader takes 3 and 1"),
        (add("if subgroupElect() { y[n] = 1; }"), "skip", "lacks this"),
        (add(buffers=BUFFERS.replace("p(0) @binding(3", "p(4) @binding(3")), "skip", "groups 0 to"),
    ],
    ids="name type include comment spec entry args lack group".split(),
)
def test_what_does_not_build_says_why(check, source, status, reason):
    result = check(source, "--device", "sim:0", code=3 if status == "skip" else 1).results[0]
    assert result["status"] == status and reason in result["reason"]


def test_a_loop_that_is_cut_short_is_no_wrong_answer(check, simulating):
    listed = simulating("devices", "--device", "webgpu:0", "--format", "json").json["devices"]
    if not listed[0]["loop_cap"]:
        pytest.skip("this driver has no loop cap")
    source = add("if i == 0 { for (var j = 0u; j < n; j++) { y[j] = a[j] + b[j]; } }")
    source = source.replace("global: n", "groups: 1")
    words = ("--set", "n=70000", "--device", "webgpu:0", "--no-time", "--format", "json")
    results = simulating("run", simulating.write("k.wgsl", source), *words, code=3).results
    assert {r["cause"] for r in results if r["kernel"] == "k.wgsl"} == {"loop cap"}


def test_it_times_wgsl_beside_the_dialect(tlbench):
    tlbench.need("webgpu")
    tlbench("new", "add", "--dtype", "f16", "--output", "k.tl", code=0)
    tlbench("new", "add", "--dtype", "f16", "--output", "k.wgsl", code=0)
    words = ("--backend", "webgpu", "--set", "n=151", "--format", "json")
    results = tlbench("run", "k.wgsl", "k.tl", *words, code=0).results
    assert {r["kernel"] for r in results if r["median_ns"]} >= {"k.wgsl", "k.tl"}


NOT_FINITE = """/* tlbench
op: add
args: a, b, y, n
inplace: {y: a}
global: n
local: 64
*/
real least(real x) { return real(fmin(double(x), double(1.0f / 0.0f))); }
kernel void add(in T a[], in T b[], out T y[], int n) {
    int i = global_id(0);
    real ends[2] = {real(-1.0f / 0.0f), real(1.0f / 0.0f)};
    if (i < n && isnan(real(0.0f / 0.0f) * real(n)))
        store(y, i, fmin(fmax(least(load(a, i) + load(b, i)), ends[i / n]), ends[1 - i / n]));
}
"""


def test_the_dialect_may_have_infinite_constants_and_write_over_its_input(tlbench):
    """WebGPU takes neither as the compiler writes it. Recent compilers fold INFINITY too."""
    tlbench.need("webgpu")
    words = ("--backend", "webgpu", "--set", "n=151", "--pattern", "signed", "--format", "json")
    [result] = tlbench("check", tlbench.write("k.tl", NOT_FINITE), *words, code=0).results
    assert result["status"] == "pass"


def test_it_is_a_default_only_where_nothing_else_runs_a_kernel(tlbench):
    tlbench.need("webgpu")
    tlbench("new", "add", "--output", "k.tl", code=0)
    pinned = (tlbench.folder / "k.tl").read_text().replace("op:", "backend: webgpu\nop:", 1)
    for path, is_used in (("k.tl", False), (tlbench.write("pinned.tl", pinned), True)):
        assert ("webgpu:0" in tlbench("run", path, "--dry-run", code=0).out) == is_used


def test_a_draft_from_wgsl_passes(simulating):
    simulating.need("webgpu")
    simulating.write("add.wgsl", BUFFERS + MAIN % SUM)
    simulating("new", "--from", "add.wgsl", "--output", "add.yaml", code=0)
    simulating("check", "add.yaml", "--device", "sim:0", *ONE_CASE, code=0)


def test_without_the_library_the_command_is_named(simulating):
    env = {"TLBENCH_WGPU": "gone.so"}
    simulating.write("k.wgsl", add())
    for words, code in (
        (("doctor", "--backend", "webgpu"), 3),
        (("doctor", "--device", "sim:0"), 0),
        (("check", "k.wgsl"), 3),
    ):
        outcome = simulating(*words, code=code, env=env)
        assert "tlbench-install webgpu" in " ".join((outcome.out + outcome.err).split())


def test_another_version_is_refused(tlbench):
    tlbench.write("old.c", "unsigned wgpuGetVersion(void) { return 27 << 24; }")
    subprocess.run(["cc", "-shared", "-o", "old.so", "old.c"], cwd=tlbench.folder, check=True)
    outcome = tlbench("devices", "--backend", "webgpu", code=3, env={"TLBENCH_WGPU": "old.so"})
    assert "wgpu-native 27" in " ".join(outcome.out.split())


def test_the_installer_lists_its_toolchains(tmp_path):
    env = os.environ | {"XDG_DATA_HOME": str(tmp_path)}
    command = [ROOT / "packaging/tlbench-install", "webgl"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 2 and "no toolchain 'webgl'" in done.stderr
    assert "webgpu" in done.stderr and not list(tmp_path.iterdir())
