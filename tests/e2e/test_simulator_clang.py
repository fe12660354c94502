"""OpenCL C and HIP on the simulator: their built-in functions, their lines, and who is blamed when
a source does not compile. tests/kernels has the faults that it finds in them."""

import re

import pytest
from conftest import ADD, ROOT

FILES = [ROOT / "tests/simulator/builtins.cl", ROOT / "tests/simulator/builtins.hip"]
ENTRIES = [(f, name) for f in FILES for name in re.findall(r"(?m)^BEGIN\((\w+)\)", f.read_text())]
ONE_CASE = ("--set", "n=90", "--format", "json")
HIP_ADD = """/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
#include <hip/hip_runtime.h>
__global__ void add(const float *a, const float *b, float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = a[i] + b[i];
}
"""


def simulate(tlbench, name, source, *flags, code=None, env=None):
    path = tlbench.write(name, source)
    return tlbench("check", path, "--backend", "sim", *ONE_CASE, *flags, code=code, env=env)


def with_entry(source, entry):
    return source.replace("op: add\n", f"op: add\nentry: {entry}\n", 1)


def with_statement(name, statement):
    source = HIP_ADD if name.endswith(".hip") else ADD
    return source.replace("    if (i < n)", f"    {statement}\n    if (i < n)")


@pytest.mark.parametrize(("file", "entry"), ENTRIES, ids=lambda part: getattr(part, "name", part))
def test_built_in_functions_give_what_is_specified(tlbench, file, entry):
    """A wrong output is the number of the line that failed, counted without the entry's line."""
    results = simulate(tlbench, file.name, with_entry(file.read_text(), entry), code=0).results
    assert {(r["device"], r["status"]) for r in results} == {("sim:0", "pass"), ("sim:1", "pass")}


def test_a_built_in_function_that_is_wrong_would_be_seen(tlbench):
    source = with_entry(FILES[0].read_text(), "integers").replace("7) == 12", "7) == 13")
    assert simulate(tlbench, "k.cl", source, code=1).failures


@pytest.mark.parametrize(
    ("name", "statement", "named"),
    [
        ("k.hip", 'asm volatile("s_waitcnt lgkmcnt(0)");', "inline assembly (s_waitcnt)"),
        ("k.hip", 'asm("v_mov_b32 %0, 0" : "=v"(i));', "inline assembly"),
        ("k.hip", "i += __builtin_amdgcn_s_getpc();", "__builtin_amdgcn_s_getpc"),
        ("k.hip", "#include <rocwmma/rocwmma.hpp>", "rocwmma"),
        ("k.cl", "i += qcom_get_physical_sub_group_id();", "qcom_get_physical_sub_group_id"),
    ],
)
def test_what_the_simulator_lacks_is_a_named_skip(tlbench, name, statement, named):
    results = simulate(tlbench, name, with_statement(name, statement), code=3).results
    assert results
    assert all(r["status"] == "skip" and named in r["reason"] for r in results)


def test_an_image_is_a_named_skip_only_for_its_own_kernel(tlbench):
    other = "kernel void other(image2d_t a, global float4 *y) { *y = read_imagef(a, (int2)0); }\n"
    simulate(tlbench, "k.cl", with_entry(ADD, "add") + other, code=0)
    results = simulate(tlbench, "k.cl", with_entry(ADD, "other") + other, code=3).results
    assert all("image" in r["reason"] for r in results)


@pytest.mark.parametrize("name", ["k.cl", "k.hip"])
@pytest.mark.parametrize("statement", ["i += offset;", "int twice = 2 * ;", '#include "gone.h"'])
def test_a_slip_is_the_kernels_fault(tlbench, name, statement):
    source = with_statement(name, statement)
    line = source[: source.index(statement)].count("\n") + 1
    failure = simulate(tlbench, name, source, code=1).failures[0]
    assert failure["status"] == "build_error"
    assert f"{name}:{line}:" in failure["reason"]


def test_hip_with_host_code_and_a_template(tlbench):
    source = with_entry(HIP_ADD, "add<TLBENCH_T>").replace("float *", "T *")
    source = source.replace("__global__", "#include <iostream>\ntemplate <class T> __global__")
    source += """int main() {
        float *p;
        hipMalloc(&p, std::max(4, int(std::sqrt(16.0f))));
        add<<<1, 1>>>(p, p, p, 1);
        hipLaunchKernelGGL(add<float>, dim3(1), dim3(1), 0, 0, p, p, p, 1);
        std::cout << hipGetErrorString(hipDeviceSynchronize());
    }"""
    simulate(tlbench, "k.hip", source, code=0)


@pytest.mark.parametrize("name", ["k.cl", "k.hip"])
def test_an_edited_include_is_compiled_again(tlbench, name):
    source = with_statement(name, '#include "part.h"')
    tlbench.write("part.h", "")
    simulate(tlbench, name, source, code=0)
    tlbench.write("part.h", "float unused = a[n];\n")
    failure = simulate(tlbench, name, source, code=1).failures[0]
    assert (failure["cause"], "part.h:1" in failure["reason"]) == ("bounds", True)


def test_a_finding_spells_the_path_as_it_is(tlbench):
    name = 'größe "1"/k.cl'
    failure = simulate(tlbench, name, with_statement(name, "y[n] = 0;"), code=1).failures[0]
    assert f"{name}:10:" in failure["reason"]


def test_doctor_names_a_missing_clang(tlbench):
    env = {"TLBENCH_CLANG": "/no/clang"}
    simulate(tlbench, "k.hip", HIP_ADD, code=3, env=env)
    assert "TLBENCH_CLANG" in tlbench("doctor", "--backend", "sim", env=env).out


@pytest.mark.parametrize(("lanes", "device"), [(8, "sim:0"), (16, "sim:0"), (64, "sim:1")])
def test_a_kernel_gets_the_subgroups_that_it_asks_for(tlbench, lanes, device):
    asking = f"__attribute__((intel_reqd_sub_group_size({lanes}))) __kernel"
    source = with_statement("k.cl", f"n *= sub_group_reduce_add(1) == {lanes};")
    results = simulate(tlbench, "k.cl", source.replace("__kernel", asking), code=0).results
    assert {r["device"] for r in results if r["status"] == "pass"} == {device}
