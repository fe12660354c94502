/* tlbench
op: matmul
entry: matmul_half
dtype: f16
spec: {0: trans_b}
args: a, b, c, struct(m, n, k), shared(256)
groups: cdiv(n, 8), cdiv(m, 8)
local: 32
require: m * n * k <= 50000
*/
// A template with a host name, a function constant, and threadgroup memory of both kinds.
#include <metal_stdlib>
using namespace metal;

struct Sizes { uint m, n, k; };
constant bool b_is_transposed [[function_constant(0)]];

template <typename T>
void stage(threadgroup T *tile, device const T *from, uint2 first, uint2 size, uint lane) {
    for (uint i = lane; i < 64; i += 32) {
        uint2 at = first + uint2(i % 8, i / 8);
        tile[i] = all(at < size) ? from[at.y * size.x + at.x] : 0;
    }
}

template <typename T>
[[kernel]] void matmul(device const T *a [[buffer(0)]], device const T *b [[buffer(1)]],
                       device T *c [[buffer(2)]], constant Sizes &s [[buffer(3)]],
                       threadgroup T *tiles [[threadgroup(0)]],
                       uint2 group [[threadgroup_position_in_grid]],
                       ushort lane [[thread_index_in_simdgroup]]) {
    threadgroup float result[8][8];
    simdgroup_float8x8 sums(0);
    for (uint j = 0; j < s.k; j += 8) {
        uint2 first(8 * group.x, j), size(s.n, s.k);
        stage(tiles, a, uint2(j, 8 * group.y), uint2(s.k, s.m), lane);
        stage(tiles + 64, b, b_is_transposed ? first.yx : first, b_is_transposed ? size.yx : size, lane);
        simdgroup_barrier(mem_flags::mem_threadgroup);
        simdgroup_matrix<T, 8, 8> left, right;
        simdgroup_load(left, tiles);
        simdgroup_load(right, tiles, 8, ulong2(0, 8), b_is_transposed);
        simdgroup_multiply_accumulate(sums, left, right, sums);
        simdgroup_barrier(mem_flags::mem_threadgroup);
    }
    simdgroup_store(sums, result[0]);
    simdgroup_barrier(mem_flags::mem_threadgroup);
    for (uint i = lane; i < 64; i += 32) {
        uint2 at = 8 * group + uint2(i % 8, i / 8);
        if (at.x < s.n && at.y < s.m) c[at.y * s.n + at.x] = T(result[i / 8][i % 8]);
    }
}

typedef decltype(matmul<float>) matmul_type;
template [[host_name("matmul_" "float")]] [[kernel]] matmul_type matmul<float>;
template [[host_name("matmul_" "half")]] [[kernel]] decltype(matmul<half>) matmul<half>;
