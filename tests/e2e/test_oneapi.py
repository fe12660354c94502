"""ocloc, and SYCL functions. CI lacks the toolchain of SYCL, so what needs that skips."""

import os
import platform
import shutil
from pathlib import Path

import pytest
from conftest import ADD, REQUIRED, ROOT

DATA = Path(os.environ.get("XDG_DATA_HOME", Path.home() / ".local/share"))
ONE_CASE = ("--set", "n=100", "--dtype", "f32")
ALONE = ("--kernel", "none", "--format", "json")


def installed(path):
    places = (DATA / "tlbench" / path, Path("/var/lib/tlbench") / path)
    return next((place for place in places if place.exists()), None)


SYCL = installed("sycl/env")
needs_sycl = pytest.mark.skipif(not SYCL, reason="`tlbench-install sycl` has not been run")


def words(outcome):
    return " ".join((outcome.out + outcome.err).split())


@pytest.fixture
def compile_for(tlbench):
    if not (installed("ocloc") or shutil.which("ocloc")):
        is_required = "ocloc" in REQUIRED and platform.machine() == "x86_64"
        (pytest.fail if is_required else pytest.skip)("no ocloc")

    def run(arch, source, *flags, code, name="k.cl"):
        tlbench.write(name, source)
        return tlbench(
            "check", name, "--compile-only", "--arch", arch, *ONE_CASE, *flags, code=code
        )

    return run


SHARING = """/* tlbench
op: add
args: a, b, y, struct(i32(n), f32(1))
global: n
local: 64
entry: add
*/
#include "parts/size.h"
typedef struct { int n; float one; } settings;
__kernel void other(__global double *y) { y[0] *= y[1]; }
__kernel void add(__global const float *a, __global const float *b, __global float *y, settings s) {
    __local float held[SIZE];
    int i = get_global_id(0);
    held[get_local_id(0)] = sub_group_reduce_max(s.one);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i < s.n) y[i] = (a[i] + b[i]) * held[s.n % 64];
}
"""


def test_a_kernel_compiles_and_its_resources_are_told(tlbench, compile_for):
    tlbench.write("my kernels/parts/size.h", "#define SIZE 96\n")
    outcome = compile_for("pvc,dg2", SHARING, name="my kernels/k.cl", code=0)
    assert words(outcome).count("compiled 128 384 0 add") == 2, outcome


@pytest.mark.parametrize(
    ("header", "code", "expected"),
    [
        ("#define SIZE 20000\n", 3, "needs 80000 bytes of local memory"),
        ("\n#define SIZE 64\nwrong x;\n", 1, "my kernels/parts/size.h:3:"),
    ],
)
def test_what_an_include_breaks(tlbench, compile_for, header, code, expected):
    tlbench.write("my kernels/parts/size.h", header)
    source = SHARING.replace("double", "float")
    assert expected in words(compile_for("dg2", source, name="my kernels/k.cl", code=code))


@pytest.mark.parametrize(
    ("old", "new", "code", "expected"),
    [
        ("a[i] +", "c[i] +", 1, "k.cl:10:23: error: use of undeclared identifier 'c'"),
        ("int n", "long n, int more", 1, "but add takes 5"),
        ("if (i < n)", "int gone(int); if (gone(i))", 1, "gone is used but not defined"),
        ("int i =", "double i =", 3, "lacks double arithmetic"),
    ],
)
def test_faults_are_named(compile_for, old, new, code, expected):
    assert expected in words(compile_for("dg2", ADD.replace(old, new), code=code))


def test_a_portable_kernel_compiles_and_its_error_has_its_line(tlbench, compile_for):
    tlbench("new", "add", "--lang", "portable", "--output", "new.tl", code=0)
    source = (tlbench.folder / "new.tl").read_text()
    assert "1 of 1 build" in compile_for("pvc", source, name="k.tl", code=0).out
    before = source[: source.rindex("}")]
    broken = compile_for("pvc", before + "gone = 1; }", name="k.tl", code=1)
    assert f"k.tl:{before.count(chr(10)) + 1}:" in broken.out


def test_an_ocloc_without_the_target_is_not_the_kernels_fault(tlbench):
    tlbench.write("bin/ocloc", "#!/bin/sh\necho Error: Cannot get HW Info for device $3.; exit 1\n")
    (tlbench.folder / "bin/ocloc").chmod(0o755)
    env = {"PATH": f"{tlbench.folder}/bin:{os.environ['PATH']}"}
    command = ("check", tlbench.write("k.cl", ADD), "--compile-only", "--arch", "pvc", *ONE_CASE)
    assert "HW Info for device pvc" in words(tlbench(*command, code=3, env=env))


@pytest.mark.skipif(bool(SYCL or shutil.which("icpx")), reason="SYCL is installed")
def test_without_sycl_the_command_is_named(tlbench):
    tlbench.need("opencl")
    example = ROOT / "examples/library/sycl_softmax.cpp"
    assert "tlbench-install sycl" in words(tlbench("check", example, "--quick", code=3))
    assert "tlbench-install sycl" in words(tlbench("doctor", "--device", "opencl:0", code=0))


SYCL_ADD = """/* tlbench
op: add
args: a, b, y, n
HEADER
*/
#include <tlbench_sycl.h>
using T = float;
int add(const tlbench_call *call) {
    auto *a = (T *)call->args[0].pointer, *b = (T *)call->args[1].pointer;
    auto *y = (T *)call->args[2].pointer;
    size_t n = call->args[3].integer;
    sycl::queue &queue = tlbench_queue(call);
    auto sum = [=](size_t i) { y[i] = a[i] + b[i] + T(TERM); };
    BODY
    return 0;
}
"""


def by_size(tlbench, body, sizes, *flags, header="define: {TERM: 0}", code):
    tlbench.write("k.cpp", SYCL_ADD.replace("HEADER", header).replace("BODY", body))
    tlbench.write("s.yaml", f"cases: [{{op: add, params: {{n: {sizes}}}}}]")
    outcome = tlbench("run", "k.cpp", "--suite", "s.yaml", *ALONE, *flags, code=code)
    return [(result["params"]["n"], result) for result in outcome.results]


@needs_sycl
def test_the_example_passes_on_the_device_that_comes_last(tlbench):
    example = ROOT / "examples/library/sycl_softmax.cpp"
    (result,) = tlbench("run", example, "--set", "rows=9,cols=300", *ALONE, code=0).results
    assert result["min_ns"] > 0
    last = tlbench("devices", "--backend", "opencl", code=0).out.split("opencl:")[-1]
    assert "Intel(R) OpenCL" in last


FAULTS = """
    static int calls;
    static T kept[104];
    if (n == 101) queue.single_task([=] { y[n] = 0; });
    if (n == 103) throw std::runtime_error("no such size");
    if (n == 104 && calls++) return queue.copy(kept, y, n), 0;
    if (n == 105) queue.parallel_for(n, [=](size_t i) [[sycl::reqd_sub_group_size(3)]] { sum(i); });
    queue.parallel_for(n == 106 ? n - 1 : n, sum);
    if (n == 102) queue.single_task([=] { a[0] += 1; });
    if (n == 104) queue.copy(y, kept, n);
    auto in_groups = [=](sycl::nd_item<2> item) { sum(item.get_global_linear_id()); };
    if (n > 106) queue.parallel_for(sycl::nd_range<2>({n, 1}, {4, 1}), in_groups);
"""


@needs_sycl
def test_the_guards_hold(tlbench):
    found = dict(by_size(tlbench, FAULTS, list(range(100, 109)), code=1))
    statuses = {n: result["status"] for n, result in found.items()}
    others = {100: "pass", 105: "skip", 108: "pass"}
    assert statuses == dict.fromkeys(range(100, 109), "fail") | others
    assert found[107]["cause"] == "exception" and "work-group" in found[107]["reason"]
    assert "past the end" in found[101]["reason"]
    assert found[103]["cause"] == "exception" and "no such size" in found[103]["reason"]


SLOW = """auto slow = [=] {
        float z = a[0] / (1 + sycl::fabs(a[0]));
        for (int k = 0; k < 2000000; k++) z = z * z - 1;
        for (size_t i = 0; i < n && !(z > 9); i++) sum(i);
    };
"""
ELSEWHERE = """
    if (n == 100) queue.single_task(slow);
    if (n == 101) slow();
    if (n == 102) queue.submit([&](sycl::handler &h) { h.host_task(slow); });
    if (n == 103) sycl::queue(queue.get_context(), queue.get_device()).single_task(slow);
    if (n == 104) {
        static auto *own = new sycl::queue(queue.get_context(), queue.get_device());
        own->single_task(slow);
    }
"""


@needs_sycl
def test_work_is_timed_wherever_it_is_left(tlbench):
    found = by_size(tlbench, SLOW + ELSEWHERE, list(range(100, 105)), "--cache=hot", code=0)
    assert len(found) == 5
    assert all(result["min_ns"] > 2e6 for _, result in found)  # a pass takes over a nanosecond


@needs_sycl
def test_each_build_runs_its_own_kernel(tlbench):
    """They all have one name, by which the runtime knows them."""
    header = "define: {TERM: n % 2}"
    body = "queue.parallel_for(n, sum);"
    found = by_size(tlbench, body, [100, 101, 102], "--no-time", header=header, code=1)
    assert {n: r["status"] for n, r in found} == {100: "pass", 101: "fail", 102: "pass"}


ON_THE_HOST = """/* tlbench
op: add
args: a, b, y, n
compiler: icpx
options: -fsycl
*/
#include <sycl/sycl.hpp>
#include <tlbench.h>
int add(const tlbench_call *call) {
    static sycl::queue queue{sycl::cpu_selector_v};
    auto *a = (float *)call->args[0].pointer, *b = (float *)call->args[1].pointer;
    auto *y = (float *)call->args[2].pointer;
    queue.parallel_for(call->args[3].integer, [=](size_t i) { y[i] = a[i] + b[i]; }).wait();
    return 0;
}
"""


@needs_sycl
def test_sycl_without_the_header_is_a_function_of_the_cpu_backend(tlbench):
    env = {
        "PATH": f"{os.environ['PATH']}:{SYCL}/bin",
        "LD_LIBRARY_PATH": f"{SYCL}/lib",
        "OCL_ICD_VENDORS": f"{SYCL}/etc/OpenCL/vendors",
    }
    tlbench.write("k.cpp", ON_THE_HOST)
    (result,) = tlbench("run", "k.cpp", "--no-time", *ONE_CASE, *ALONE, code=0, env=env).results
    assert result["backend"] == "cpu"
