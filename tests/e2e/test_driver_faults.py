"""A fault of a driver's own is not blamed on the kernel, and is no pass either."""

import platform

import pytest

# It writes to standard error and dies, as PoCL's compiler does inside a first launch.
DYING = """/* tlbench
op: add
args: a, b, y
global: n
*/
constant char SAID[] = "%s";
kernel void add(global float *a, global float *b, global float *y) {
    long call = 1;
    __asm__ volatile("syscall" : "+a"(call) : "D"(2), "S"(SAID), "d"(sizeof(SAID) - 1)
                     : "rcx", "r11", "memory");
    __asm__ volatile("hlt");
}
"""


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the kernel is in assembly")
@pytest.mark.parametrize(
    "said, status, code",
    [("./lib/llvmopencl/Kernel.cc:129: Assertion failed.", "skip", 3), ("Assertion", "crash", 1)],
)
def test_an_assertion_in_pocls_compiler_is_a_skip(tlbench, said, status, code):
    tlbench.need("opencl")
    tlbench.write("k.cl", DYING % said)
    flags = ("--set", "n=1", "--dtype", "f32", "--pattern", "signed", "--backend", "opencl")
    done = tlbench("check", "k.cl", *flags, "--no-sim", "--format", "json", code=code)
    assert {result["status"] for result in done.results} == {status}
