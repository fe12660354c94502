"""Subgroups that are narrower than those of the simulator's two devices."""

import pytest

HEADER = """/* tlbench
op: sum_squares
args: x, y, n
groups: 1
local: LOCAL
require: SIZES
*/
"""
# Each takes its 16 threads for one subgroup.
SOURCES = {
    "k.cl": """kernel void sum(global const float *x, global float *y, int n) {
    int i = get_local_id(0);
    float sum = sub_group_reduce_add(i < n ? x[i] * x[i] : 0);
    if (i == 0) y[0] = sum;
}
""",
    "k.comp": """#version 450
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) writeonly buffer Y { float y; };
layout(push_constant) uniform Sizes { uint n; };
void main() {
    uint i = gl_LocalInvocationID.x;
    float sum = subgroupAdd(i < n ? x[i] * x[i] : 0);
    if (i == 0) y = sum;
}
""",
}


def check(tlbench, name, source, sizes="n <= 16", *, local=16, code):
    path = tlbench.write(name, HEADER.replace("SIZES", sizes).replace("LOCAL", str(local)) + source)
    words = ("--backend", "sim", "--set", "n=16", "--pattern", "signed", "--format", "json")
    return tlbench("check", path, *words, code=code)


@pytest.mark.parametrize("name", SOURCES)
def test_only_widths_that_the_header_allows_are_tried(tlbench, name):
    (failure,) = check(tlbench, name, SOURCES[name], code=1).failures
    assert failure["cause"] == "subgroup"
    assert "right with subgroups of 32, but wrong with 8" in failure["reason"]
    check(tlbench, name, SOURCES[name], "subgroup_size >= 16", code=0)


@pytest.mark.parametrize("name", SOURCES)
def test_a_header_may_allow_only_narrow_widths(tlbench, name):
    check(tlbench, name, SOURCES[name], "subgroup_size == 16", code=0)
    (failure,) = check(tlbench, name, SOURCES[name], "subgroup_size <= 16", code=1).failures
    assert "right with subgroups of 16, but wrong with 8" in failure["reason"]


def test_a_size_that_the_source_demands_is_kept(tlbench):
    source = "__attribute__((intel_reqd_sub_group_size(16))) " + SOURCES["k.cl"]
    done = check(tlbench, "k.cl", source, code=0)
    assert [result["status"] for result in done.results if result["device"] == "sim:0"] == ["pass"]


def test_masks_of_lanes_end_with_the_subgroup(tlbench):
    body = """float sum = 0;
    uint after = bitCount(gl_SubgroupGtMask.x) + bitCount(gl_SubgroupGtMask.y);
    if (after + gl_SubgroupInvocationID + 1 == subgroupBallotBitCount(uvec4(~0u)))
        for (uint k = 0; k < n; k++) sum += x[k] * x[k];
    if (after + gl_SubgroupInvocationID + 1 != gl_SubgroupSize) sum = 0;"""
    source = SOURCES["k.comp"].replace("float sum = subgroupAdd(i < n ? x[i] * x[i] : 0);", body)
    check(tlbench, "k.comp", source.replace("_arithmetic", "_ballot"), code=0)


def test_a_portable_kernel_is_tried_too(tlbench):
    source = """kernel void sum(in T x[], out T y[], int n) {
    int i = local_id(0);
    real sum = subgroup_sum(i < n ? load(x, i) * load(x, i) : 0.0f);
    if (i == 0) store(y, 0, sum);
}
"""
    (failure,) = check(tlbench, "k.tl", source, local=64, code=1).failures
    assert "but wrong with 8" in failure["reason"]
