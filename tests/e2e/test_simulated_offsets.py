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
