"""The simulator's part in commands: which cases it gets, what a verdict says, and its budget."""

import shlex

import pytest
from conftest import ADD

SIM = ("--backend", "sim")
JSON = ("--format", "json")
SMALL = ("--set", "n=200", "--pattern", "signed")

# y = a + b through shared memory, in which each thread reads what its mirror image wrote.
STAGED = """/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
define: {SYNC: 1}
*/
__kernel void add(__global const float *a, __global const float *b, __global float *y, int n) {
    __local float sums[64];
    int t = get_local_id(0), first = get_group_id(0) * 64, mirrored = first + 63 - t;
    sums[63 - t] = mirrored < n ? a[mirrored] + b[mirrored] : 0;
    if (SYNC) barrier(CLK_LOCAL_MEM_FENCE);
    if (first + t < n) y[first + t] = sums[t];
}
"""
CUDA_ADD = """/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
%s
*/
__global__ void add(const float *a, const float *b, float *y, int n) {
    int i = blockIdx.x * 64 + threadIdx.x;
    %s
}
"""
PLAIN = "if (i < n) y[i] = a[i] + b[i];"


def cuda_add(tlbench, body=PLAIN, header=""):
    name = tlbench.write("k.cu", CUDA_ADD % (header, body))
    if tlbench("check", name, *SIM, *SMALL, "--dry-run").code:
        pytest.skip("no NVRTC")
    return name


def simulated(outcome):
    return [result for result in outcome.results if result["backend"] == "sim"]


def test_a_race_fails_beside_a_device_and_is_reproduced(simulating):
    simulating.need("opencl")
    name = simulating.write("k.cl", STAGED)
    command = ("check", name, "--quick", "--backend", "opencl")
    passed = simulating(*command, *JSON, code=0)
    assert {result["device"] for result in simulated(passed)} == {"sim:0", "sim:1"}
    assert len(simulated(passed)) < len(passed.results) / 2
    table = simulating("report", code=0).out
    assert "alone" not in table and "values only" not in table and "this is a sample" in table

    racy = simulating(*command, "-D", "SYNC=0", *JSON, code=1)
    (failure,) = [result for result in simulated(racy) if result["smallest"]]
    assert failure["cause"] == "race" and failure["reason"].startswith("k.cl:1")
    assert failure["smallest"]["shape"] == "n=1"
    again = simulating(*shlex.split(failure["smallest"]["reproduce"])[1:], *JSON, code=1)
    assert again.failures[0]["reason"] == failure["smallest"]["reason"]
    assert simulating("replay", failure["id"], *JSON, code=1).failures[0]["cause"] == "race"
    assert not simulated(simulating(*command, "--no-sim", *JSON, code=0))


def test_a_pass_without_a_device_says_so_and_stands_in_for_none(simulating):
    name = cuda_add(simulating)
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    out = simulating("check", name, "--quick", code=0, env=hidden).out
    assert "k.cu on sim:0" in out and "on the simulator alone" in out.splitlines()[-1]
    simulating("check", name, *SMALL, "--backend", "cuda", code=3, env=hidden)
    simulating("check", name, *SMALL, "--no-sim", code=3, env=hidden)
    simulating("check", name, *SMALL, "--device", "sim:1", code=3)
    simulating("check", name, "--no-sim", *SIM, code=2)


def test_findings_do_not_depend_on_the_cores(simulating):
    name = simulating.write("k.cl", STAGED)
    keys = ("id", "device", "shape", "pattern", "status", "reason", "detail", "smallest")

    def findings(threads):
        words = ("check", name, "--quick", *SIM, "-D", "SYNC=n%3", "--db", f"{threads}.db", *JSON)
        results = simulating(*words, code=1, env={"TLBENCH_THREADS": threads}).results
        return [[result[key] for key in keys] for result in results]

    assert findings("1") == findings("5")


def test_faults_of_one_cause_are_told_apart_by_their_lines(simulating):
    body = """if (n % 2 && i == n) y[0] = a[i];
    if (n % 2 == 0 && i == n) y[0] = b[i + 1];
    if (i < n) y[i] = a[i] + b[i];"""
    out = simulating("check", cuda_add(simulating, body), *SIM, "--quick", code=1).out
    assert out.count("smallest:") == 2 and "k.cu:10" in out and "k.cu:11" in out


@pytest.mark.parametrize(
    "use, header, cause",
    [
        ("", "", "bounds"),
        ("", "spare: {a: 2}", "bounds"),
        ("", "spare: {a: 3}", None),
        ("+ 0 * ahead", "spare: {a: 3}", "overread a"),
    ],
)
def test_spare_room_may_be_read_but_not_used(simulating, use, header, cause):
    body = f"if (i < n) {{ float ahead = a[i + 3]; y[i] = a[i] + b[i] {use}; }}"
    outcome = simulating("check", cuda_add(simulating, body, header), *SIM, *SMALL, *JSON)
    assert [failure["cause"] for failure in outcome.failures] == ([cause] if cause else [])
    assert outcome.code == bool(cause)


@pytest.mark.parametrize(
    "header, flags, code",
    [("", (), 0), ("", ("--unaligned",), 1), ("align: 4", (), 1), ("align: 8", (), 0)],
)
def test_buffers_get_the_declared_alignment(simulating, header, flags, code):
    body = """if (2 * i >= n) return;
    float2 p = ((const float2 *)a)[i], q = ((const float2 *)b)[i];
    ((float2 *)y)[i] = make_float2(p.x + q.x, p.y + q.y);"""
    name = cuda_add(simulating, body, header)
    outcome = simulating("check", name, *SIM, *SMALL, *flags, *JSON, code=code)
    assert [failure["cause"] for failure in outcome.failures] == ["misaligned"] * code


def test_the_path_for_aligned_buffers_is_checked_too(simulating):
    body = "if (i < n) y[i] = a[i] + b[i] + ((size_t)a % 16 == 0);"
    out = simulating("check", cuda_add(simulating, body, "align: 4"), *SIM, *SMALL, code=1).out
    assert "aligned to 256 bytes" in out


def test_a_device_that_cannot_misalign_says_so(tlbench):
    tlbench.need("opencl")
    words = ("check", tlbench.write("k.cl", ADD), *SMALL, "--backend", "opencl")
    assert "cannot misalign" in tlbench(*words, "--unaligned", code=0).out
    assert "cannot misalign" not in tlbench(*words, code=0).out


def test_values_that_depend_on_the_width(simulating):
    source = CUDA_ADD.replace("__global__", "#include <hip/hip_runtime.h>\n__global__")
    body = """float own = i < n ? a[i] : 0, same = __shfl(own, threadIdx.x % 32);
    if (i < n) y[i] = same + b[i];"""
    name = simulating.write("k.hip", source % ("", body))
    (failure,) = simulating("check", name, *SIM, *SMALL, *JSON, code=1).failures
    assert (failure["device"], failure["cause"]) == ("sim:1", "subgroup")
    assert failure["reason"].startswith("k.hip:11: right with subgroups of 32")
    simulating.write(name, source % ("require: subgroup_size == 32", body))
    simulating("check", name, *SIM, *SMALL, code=0)


@pytest.mark.parametrize("cases", [("--quick",), ("--set", "n=300")])
def test_an_endless_loop_fails(simulating, cases):
    body = """if (i >= n) return;
    float sum = a[i];
    while (n > 256 && sum != 1e30f) sum += b[i];
    y[i] = sum + b[i];"""
    name = cuda_add(simulating, body, "require: n < 400")
    outcome = simulating("check", name, *SIM, *cases, "--pattern", "signed", *JSON, code=1)
    assert {failure["status"] for failure in outcome.failures} == {"timeout"}


def test_what_the_simulator_lacks_leaves_values_only(simulating):
    simulating.need("opencl")
    source = ADD.replace("    int i", "#ifndef POCL_DEVICE_ADDRESS_BITS\n#error\n#endif\n    int i")
    words = ("check", simulating.write("k.cl", source), *SMALL)
    if simulating(*words, "--no-sim").code:
        pytest.skip("an OpenCL driver other than PoCL")
    lines = simulating(*words, code=0).out.splitlines()
    assert lines[0].endswith("values only") and lines[-1].endswith("values only")
    simulating(*words, *SIM, code=1)


def test_a_case_beyond_the_budget_is_no_pass(simulating):
    words = ("check", simulating.write("k.cl", ADD), "--device", "sim:0", "--pattern", "signed")
    (result,) = simulating(*words, "--set", "n=1500000000", *JSON, code=3).results
    assert (result["status"], result["cause"]) == ("skip", "budget")
    simulating(*words, "--set", "n=1500000000", "-D", "TERM=1", code=1)


def test_run_simulates_only_where_it_is_named_and_times_nothing(simulating):
    simulating.need("opencl")
    words = ("run", simulating.write("k.cl", STAGED), "--set", "n=200", *JSON)
    assert not simulated(simulating(*words, "--kernel", "none", "--no-time", code=0))
    results = simulating(*words, *SIM, code=0).results
    assert [(r["kernel"], r["status"], r["median_ns"]) for r in results] == [
        ("k.cl", "pass", None)
    ] * 2
    simulating(*words, *SIM, "-D", "SYNC=0", code=1)
    simulating("tune", "k.cl", "--set", "n=200", *SIM, code=2)


def test_tune_stores_no_winner_with_a_stray_read(simulating):
    simulating.need("opencl")
    source = ADD.replace("define: {TERM: 0}", "tune: {AHEAD: [1]}\nrequire: n == 64").replace(
        "y[i] = a[i] + b[i] + TERM;", "{ float ahead = a[i + AHEAD]; y[i] = a[i] + b[i]; }"
    )
    words = ("tune", simulating.write("k.cl", source), "--set", "n=64", "--device", "opencl:0")
    assert "k.cl:" in simulating(*words, code=1).out
    simulating(*words, "--no-sim", code=0)


def test_a_check_replays_with_its_simulated_results(simulating):
    name = simulating.write("k.cl", STAGED)
    first = simulating("check", name, *SIM, *SMALL, *JSON, "--output", "run.json", code=0)
    assert not first.out
    assert len(simulated(simulating("replay", "run.json", *JSON, code=0))) == 2
    simulating.write(name, STAGED.replace("SYNC: 1", "SYNC: 0"))
    simulating("replay", "run.json", code=1)


def test_devices_and_doctor_list_it(tlbench):
    devices = tlbench("devices", *JSON, code=0).json["devices"]
    widths = {d["device"]: d["subgroup_size"] for d in devices if d["simulated"]}
    assert widths == {"sim:0": 32, "sim:1": 64}
    assert "2 working devices" in tlbench("doctor", *SIM, code=0).out


def test_shards_of_a_simulated_run_merge(simulating):
    name = simulating.write("k.cl", STAGED)
    suite = simulating.write("s.yaml", "cases:\n  - {op: add, params: {n: [70, 200, 333]}}\n")
    for number in (1, 2):
        words = ("--suite", suite, *SIM, "--shard", f"{number}/2", "--db", f"{number}.db")
        simulating("run", name, *words, code=0)
    assert len(simulated(simulating("merge", "1.db", "2.db", *JSON, code=0))) == 6


def test_a_loop_that_a_driver_cuts_short_is_judged_on_the_simulator(simulating):
    simulating.need("vulkan")
    if not any(d["loop_cap"] for d in simulating("devices", *JSON).json["devices"]):
        pytest.skip("no driver with a loop cap")
    source = """/* tlbench
op: add
args: a, b, y, n
groups: 1
require: n == 70000
*/
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) buffer Y { float y[]; };
layout(push_constant) uniform P { int n; };
void main() { for (int i = 0; i < n; i++) y[i] = a[i] + b[i] + float(i == 69999); }
"""
    words = ("check", simulating.write("k.comp", source), "--backend", "vulkan", "--quick", *JSON)
    assert {failure["cause"] for failure in simulating(*words, code=1).failures} == {"wrong"}


def test_a_finding_in_the_dialect_names_the_users_line(simulating):
    source = """/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
kernel void add(in T a[], in T b[], out T y[], int n) {
    int i = global_id(0);
    if (i < n) store(y, i, load(a, i + 1) + load(b, i));
}
"""
    outcome = simulating("check", simulating.write("k.tl", source), *SIM, *SMALL, *JSON, code=1)
    assert [failure["reason"].split(": ")[0] for failure in outcome.failures] == ["k.tl:9"] * 2
