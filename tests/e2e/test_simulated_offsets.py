"""An offset in bytes overflows long before the index does, whatever the optimiser makes of it."""

import pytest

SOURCE = """/* tlbench
op: add
args: a, b, y, n
global: n
local: 256
*/
extern "C" __global__ void add(const float *a, const float *b, float *y, int n) {
    INDEX i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) *(float *)((char *)y + i * 4) = a[i] + b[i];
}
"""


@pytest.mark.parametrize("index, causes", [("int", ["bounds"]), ("size_t", [])])
def test_signed_offset_in_bytes_overflows(tlbench, index, causes):
    path = tlbench.write("k.cu", SOURCE.replace("INDEX", index))
    case = ("--set", "n=600000000", "--pattern", "signed", "--device", "sim:0")
    done = tlbench("check", path, *case, "--format", "json", code=1 if causes else 3)
    assert sorted({failure["cause"] for failure in done.failures}) == causes


STRIDING = """/* tlbench
op: add
args: a, b, y, i64(n)
groups: 1024
local: 1024
require: SIZES
*/
extern "C" __global__ void add(const float *a, const float *b, float *y, long long n) {
    for (INDEX i = blockIdx.x * 1024 + threadIdx.x; i < n; i += gridDim.x * 1024)
        y[i] = a[i] + b[i];
}
"""


@pytest.mark.parametrize(
    "index, size, causes",
    [("int", 2**31 - 1, ["bounds"]), ("long long", 2**31 - 1, []), ("int", 2**31 - 2**20, [])],
)
def test_the_last_stride_overflows_its_counter(tlbench, index, size, causes):
    path = tlbench.write("k.cu", STRIDING.replace("INDEX", index).replace("SIZES", f"n == {size}"))
    case = ("--set", f"n={size}", "--pattern", "signed", "--device", "sim:0")
    done = tlbench("check", path, *case, "--format", "json", code=1 if causes else 3)
    assert sorted({failure["cause"] for failure in done.failures}) == causes


def test_thorough_has_the_largest_size_of_an_int(tlbench):
    source = STRIDING.replace("INDEX", "int").replace("SIZES", "n == 1 || n == 2147483647")
    source = source.replace("groups: 1024", "groups: min(cdiv(n, 1024), 1024)")
    words = ("check", tlbench.write("k.cu", source), "--pattern", "signed", "--device", "sim:0")
    tlbench(*words, code=0)
    done = tlbench(*words, "--thorough", "--format", "json", code=1)
    assert [failure["cause"] for failure in done.failures] == ["bounds"]


WRAPPING = """/* tlbench
op: add
args: a, b, y, i64(n)
groups: 2048
local: 32
require: n == SIZE
*/
#define AT(p, type) *(float *)((char *)p + (type)(4 * i))
__global__ void add(const float *a, const float *b, float *y, long long n) {
    for (long long i = blockIdx.x * 32 + threadIdx.x; i < n; i += gridDim.x * 32)
        AT(y, STORE) = AT(a, LOAD) + b[i];
}
"""


@pytest.mark.parametrize(
    "load, store, said",
    [("size_t", "unsigned", "writes y[0]"), ("unsigned", "size_t", "reads a[0]")],
)
def test_a_striding_thread_wraps_round(tlbench, load, store, said):
    source = WRAPPING.replace("LOAD", load).replace("STORE", store).replace("SIZE", "1900000000")
    case = ("--set", "n=1900000000", "--pattern", "signed", "--device", "sim:0")
    done = tlbench("check", tlbench.write("k.cu", source), *case, "--format", "json", code=1)
    (failure,) = done.failures
    assert failure["cause"] == "bounds"
    assert f"{said}, where its stride leads to {said[-4]}[{2**30}]" in failure["reason"]


def test_a_second_pass_over_half_of_a_tensor_is_no_wrap(tlbench):
    source = WRAPPING.replace("SIZE", str(2**31)).split("    for (")[0]
    source += """    long long start = blockIdx.x / 1024 * (n / 2);
    for (long long k = blockIdx.x % 1024 * 32 + threadIdx.x; k < n; k += 1024 * 32) {
        long long i = start + k % (n / 2);
        y[i] = a[i] + b[i];
    }
}
"""
    case = ("--set", f"n={2**31}", "--pattern", "signed", "--device", "sim:0")
    tlbench("check", tlbench.write("k.cu", source), *case, code=3)
