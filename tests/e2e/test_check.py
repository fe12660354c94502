"""`check` and `replay`: what happens around a kernel that misbehaves."""

import shlex

import numpy as np
import pytest

HEADER = "op: add\nargs: a, b, y, n\nglobal: n\nlocal: 16\n"
SUM = "y[i] = a[i] + b[i];"


def opencl_add(body=SUM, header=HEADER, extra=""):
    return f"""/* tlbench
{header}*/
__kernel void add(__global float *a, __global float *b, __global float *y, int n{extra}) {{
    int i = get_global_id(0);
    if (i >= n) return;
    {body}
}}
"""


def glsl_add(body):
    return f"""#version 450
/* tlbench
op: add
args: a, b, y, n
global: n
*/
layout(local_size_x = 8) in;
layout(binding = 0) buffer A {{ float a[]; }};
layout(binding = 1) buffer B {{ float b[]; }};
layout(binding = 2) buffer Y {{ float y[]; }};
layout(push_constant) uniform P {{ int n; }};
void main() {{
    int i = int(gl_GlobalInvocationID.x);
    {body}
}}
"""


def software_device(tlbench, backend):
    """Kernels that crash or never end are only ever run on the CPU."""
    tlbench.need(backend)
    done = tlbench(
        "run", "--op", "add", "--set", "n=4", "--backend", backend, "--no-time", "--format", "json"
    )
    devices = [d["device"] for d in done.json["run"]["devices"] if d["software"]]
    if not devices:
        pytest.skip(f"no software device for {backend}")
    return f"--device={devices[0]}"


@pytest.fixture
def pocl(tlbench):
    return software_device(tlbench, "opencl")


@pytest.fixture(params=["vulkan", "opengl"])
def capped(tlbench, request):
    device = software_device(tlbench, request.param)
    if "65535" not in tlbench("devices", device, code=0).out:
        pytest.skip("this Mesa has no loop cap")
    return device


def test_a_default_check_says_what_it_covered(tlbench, pocl):
    tlbench("check", tlbench.write("k.cl", opencl_add()), pocl, code=0)
    assert tlbench.sql("SELECT count(*) FROM results WHERE status = 'pass'")[0][0] >= 200
    assert tlbench.sql("SELECT count(median_ns) FROM results") == [(0,)]
    report = tlbench("report", code=0).out
    assert "covered: n 1 to " in report and report.count("Not covered: unaligned buffers") == 1


def test_one_cause_is_shown_once_shrunk_and_reproducible(tlbench, pocl):
    tlbench.write("my kernel.cl", opencl_add("if (n < 100 || i < n / 4 * 4) " + SUM))
    report = tlbench("check", "my kernel.cl", pocl, code=1).out
    assert report.count("never written") == 1
    assert "only when n % 4 != 0" in report or "and n % 4 != 0" in report
    assert "smallest: add f32 n=101\n" in report and "the last element (100)" in report
    (command,) = [line for line in report.splitlines() if "tlbench check" in line]
    again = tlbench(*shlex.split(command)[1:], "--format", "json", code=1)
    assert [(r["params"], r["cause"]) for r in again.results] == [({"n": 101}, "unwritten")]


def test_fail_fast_stops_at_the_first(tlbench, pocl):
    tlbench.write("k.cl", opencl_add("y[i] = a[i] - b[i];"))
    done = tlbench("check", "k.cl", pocl, "--fail-fast", "--format", "json", code=1)
    assert len(done.failures) == 1 and done.failures[0] == done.results[-1]


def test_replay_follows_an_edited_kernel(tlbench, pocl):
    tlbench.write(
        "k.cl", opencl_add("y[i] = SCALE * (a[i] + b[i]);", HEADER + "define: {SCALE: 1}\n")
    )
    args = ("check", "k.cl", "-DSCALE=2", "--set", "n=50", "--pattern", "normal", "--seed", 9, pocl)
    tlbench(*args, "--format", "json", "--output", "run.json", code=1)
    ((result_id, reason, input_hash),) = tlbench.sql(
        "SELECT id, reason, input_hash FROM results WHERE kernel = 'k.cl'"
    )
    assert "constant factor of 2" in reason
    for what in (result_id, "run.json"):
        (again,) = tlbench("replay", what, "--format", "json", code=1).results
        assert (again["reason"], again["input_hash"]) == (reason, input_hash)
    tlbench.write("k.cl", opencl_add())
    assert "has changed" in tlbench("replay", result_id, code=0).err
    assert "no result 999" in tlbench("replay", 999, code=2).err


def test_dump_writes_the_smallest_failure(tlbench, pocl):
    tlbench.write("k.cl", opencl_add("y[i] = i == 6 ? 0 : a[i] + b[i];"))
    tlbench("check", "k.cl", pocl, "--quick", "--dump", "out", code=1)
    (folder,) = (tlbench.folder / "out").iterdir()
    a, b, expected, actual = (
        np.load(folder / f"{n}.npy") for n in ("a", "b", "y.expected", "y.actual")
    )
    assert a.shape == (7,) and np.array_equal(expected, a.astype(np.float64) + b)
    assert np.array_equal(actual, [*(a + b)[:6], 0])


def test_a_crash_costs_one_result_and_a_habit_gets_dropped(tlbench, pocl):
    wild = "*(__global volatile float *)(size_t)(n & 4) = 0; "
    tlbench.write("once.cl", opencl_add("if (n == 5) " + wild + SUM))
    tlbench.write("always.cl", opencl_add(wild + SUM))
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: [4, 5, 6, 7, 8]}}]")
    done = tlbench(
        "run",
        "once.cl",
        "always.cl",
        "--suite",
        "s.yaml",
        pocl,
        "--no-time",
        "--format",
        "json",
        code=1,
    )

    def statuses(name):
        return [r["status"] for r in done.results if r["kernel"] == name]

    assert statuses("once.cl") == ["pass", "crash", "pass", "pass", "pass"]
    assert statuses("always.cl") == ["crash"] * 3 + ["skip"] * 2
    assert statuses("add/naive") == ["pass"] * 5


def test_a_hang_costs_one_result(tlbench, pocl):
    tlbench.write(
        "k.cl", opencl_add("while (n == 5) ((__global volatile float *)y)[i] = 0; " + SUM)
    )
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: [4, 5, 6]}}]")
    args = ("run", "k.cl", "--suite", "s.yaml", "--kernel", "none", "--timeout", 3, "--no-time")
    done = tlbench(*args, pocl, "--format", "json", code=1)
    assert [r["status"] for r in done.results] == ["pass", "timeout", "pass"]


def test_a_compile_error_is_told_once_and_the_rest_goes_on(tlbench, pocl):
    files = (
        tlbench.write("bad.cl", opencl_add("y[i] = nonsense;")),
        tlbench.write("good.cl", opencl_add()),
    )
    done = tlbench("check", *files, pocl, "--quick", "--format", "json", code=1)
    (failure,) = done.failures
    assert failure["status"] == "build_error" and "bad.cl:10:" in failure["detail"]
    assert {r["status"] for r in done.results if r["kernel"] == "good.cl"} == {"pass"}


def test_a_kernel_that_goes_wrong_while_timed_fails(tlbench, pocl):
    body = (
        "if (!(calls[i] >= 0 && calls[i] < 1e6f)) calls[i] = 0; "
        + "y[i] = a[i] + b[i] + (++calls[i] > 1 && isnan(y[i]));"
    )
    header = HEADER.replace("y, n", "y, n, calls") + "scratch: {calls: 'f32[n]'}\n"
    tlbench.write("k.cl", opencl_add(body, header, ", __global float *calls"))
    args = ("run", "k.cl", "--set", "n=64", "--kernel", "none", pocl, "--format", "json")
    tlbench(*args, "--no-time", code=0)
    (result,) = tlbench(*args, code=1).results
    assert "timed" in result["reason"] and result["median_ns"] is None


def test_in_place_inputs_are_restored_and_fills_are_timed(tlbench, pocl):
    tlbench.write("place.cl", opencl_add(header=HEADER + "inplace: {y: a}\n"))
    tlbench.write("zero.cl", opencl_add("y[i] += a[i] + b[i];", HEADER + "zero: y\n"))
    for cache in ("cold", "hot"):
        args = (
            "run",
            "place.cl",
            "zero.cl",
            "--set",
            "n=1001",
            "--kernel",
            "none",
            "--cache",
            cache,
        )
        in_place, zeroed = tlbench(*args, pocl, "--format", "json", code=0).results
        assert in_place["median_ns"] > 0 and in_place["fill_ns"] is None
        assert zeroed["fill_ns"] > 0 and zeroed["cache"] == cache


def test_results_that_vary_within_tolerance_are_a_warning(tlbench, pocl):
    body = "seen[i] = seen[i] != 1; y[i] = (a[i] + b[i]) * (1 + 1e-6f * seen[i]);"
    header = HEADER.replace("y, n", "y, n, seen") + "scratch: {seen: 'f32[n]'}\n"
    tlbench.write("k.cl", opencl_add(body, header, ", __global float *seen"))
    assert (
        "differ from launch to launch"
        in tlbench("check", "k.cl", "--set", "n=99", pocl, code=0).out
    )


def test_nan_inputs_warn_and_gate_only_under_strict(tlbench, pocl):
    tlbench.write("k.cl", opencl_add("y[i] = isnan(a[i] + b[i]) ? 0 : a[i] + b[i];"))
    args = ("check", "k.cl", "--set", "n=99", pocl)
    assert "warning: is wrong on the pattern 'nan'" in tlbench(*args, code=0).out
    assert "nan" in {
        r["pattern"] for r in tlbench(*args, "--strict", "--format", "json", code=1).failures
    }


def test_for_draws_more_cases(tlbench):
    args = ("check", "add/cpu", "--dtype", "f32", "--quick", "--format", "json")
    usual = tlbench(*args, code=0).results
    assert len({r["seed"] for r in tlbench(*args, "--for", "6s", code=0).results}) > len(
        {r["seed"] for r in usual}
    )


def test_a_require_that_nothing_meets_is_exit_3(tlbench, pocl):
    tlbench.write("k.cl", opencl_add(header=HEADER + "require: n % 2 == 3\n"))
    assert "n % 2 == 3" in tlbench("check", "k.cl", pocl, code=3).out


def test_a_case_that_the_loop_cap_cuts_short_is_a_skip(tlbench, capped):
    tlbench.write(
        "serial.comp", glsl_add("if (i == 0) for (int j = 0; j < n; j++) y[j] = a[j] + b[j];")
    )
    tlbench.write("s.yaml", "cases: [{op: add, params: {n: [60000, 70000]}}]")
    args = ("run", "serial.comp", "--suite", "s.yaml", "--kernel", "none", "--no-time")
    under, over = tlbench(*args, capped, "--format", "json", code=3).results
    assert (under["status"], over["status"]) == ("pass", "skip")
    assert "loop cap of 65535" in over["reason"]


def test_the_loop_cap_excuses_no_wrong_kernel(tlbench, capped):
    looping = "for (int j = i; j < n; j += 70000) y[j] = a[j] + (j == 69999 ? 0.0 : b[j]);"
    tlbench.write("wrong.comp", glsl_add(looping))
    tlbench("check", "wrong.comp", "--set", "n=70000", "--pattern", "signed", capped, code=1)
    tlbench.write("endless.comp", glsl_add("for (int j = 0; j != n; j += 2) if (i < n) " + SUM))
    done = tlbench(
        "check",
        "endless.comp",
        "--set",
        "n=5",
        "--pattern",
        "signed",
        capped,
        "--format",
        "json",
        code=1,
    )
    assert done.results[0]["status"] == "timeout"


def test_a_pattern_that_is_asked_for_gates(tlbench, pocl):
    tlbench.write("k.cl", opencl_add("y[i] = isnan(a[i] + b[i]) ? 0 : a[i] + b[i];"))
    args = ("check", "k.cl", "--set", "n=99", "--pattern", "nan", pocl, "--format", "json")
    (failure,) = tlbench(*args, code=1).failures
    tlbench(*shlex.split(failure["reproduce"])[1:], code=1)


def test_the_verdict_names_pinned_inputs(tlbench, pocl):
    tlbench.write("k.cl", opencl_add("y[i] = a[i];", HEADER + "fill: {b: 0}\n"))
    assert "header pins: b = 0" in tlbench("check", "k.cl", "--set", "n=9", pocl, code=0).out


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("if (i) y[i] = a[i] - b[i];", "wrong"),
        ("if (i) y[i] += a[i] + b[i];", "stale y"),
    ],
)
def test_an_unwritten_element_is_no_stale_read(tlbench, pocl, body, cause):
    tlbench.write("k.cl", opencl_add(body))
    args = ("check", "k.cl", "--set", "n=9", "--pattern", "signed", pocl, "--format", "json")
    assert [r["cause"] for r in tlbench(*args, code=1).failures] == [cause]


def test_a_shader_may_take_its_size_from_a_buffer(tlbench):
    device = software_device(tlbench, "vulkan")
    tlbench.write("k.comp", glsl_add("if (i < y.length()) " + SUM))
    args = ("check", "k.comp", "--set", "n=5", "--pattern", "signed", device, "--format", "json")
    assert ".length()" in tlbench(*args, code=0).results[0]["warnings"]


def test_a_pattern_that_shrinking_hides_is_still_told(tlbench, pocl):
    tlbench.write("k.cl", opencl_add("y[i] = 1.01f * (a[i] + b[i]);"))
    assert "constant factor of 1.01" in tlbench("check", "k.cl", "--quick", pocl, code=1).out


def test_thorough_finds_a_need_for_alignment(tlbench, pocl):
    body = "y[i] = a[i] + b[i] + ((size_t)a % 256 != 0);"
    tlbench.write("k.cl", opencl_add(body))
    tlbench("check", "k.cl", "--quick", pocl, code=0)
    done = tlbench("check", "k.cl", "--thorough", "--fail-fast", pocl, code=1)
    assert "--unaligned" in done.out
    tlbench.write("k.cl", opencl_add(body, HEADER + "align: 256\n"))
    tlbench("check", "k.cl", "--quick", "--unaligned", pocl, code=0)
