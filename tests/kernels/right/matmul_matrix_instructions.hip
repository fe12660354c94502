/* tlbench
op: matmul
dtype: f16
args: a, b, c, m, n, k
groups: cdiv(n, 16), cdiv(m, 16)
local: subgroup_size
require: m * n * k <= 40000 && max(m, n) <= 300
*/
// One wavefront makes a tile of 16 x 16, with MFMA at 64 lanes and WMMA at 32.
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>

constexpr bool WIDE = __AMDGCN_WAVEFRONT_SIZE == 64;
constexpr int HELD = WIDE ? 4 : 16, SUMS = WIDE ? 4 : 8;
typedef _Float16 fragment __attribute__((ext_vector_type(HELD)));
typedef float accumulator __attribute__((ext_vector_type(SUMS)));

__global__ void matmul(const _Float16 *a, const _Float16 *b, __half *c, int m, int n, int k) {
    int group = threadIdx.x / 16, top = blockIdx.y * 16;
    size_t row = top + threadIdx.x % 16, column = blockIdx.x * 16 + threadIdx.x % 16;
    accumulator sums = {};
    for (int first = 0; first < k; first += 16) {
        fragment left, right;
        for (int i = 0; i < HELD; i++) {
            size_t p = first + i + (WIDE ? 4 * group : 0);
            left[i] = row < m && p < k ? a[row * k + p] : _Float16(0);
            right[i] = column < n && p < k ? b[p * n + column] : _Float16(0);
        }
#if __AMDGCN_WAVEFRONT_SIZE == 64
        sums = __builtin_amdgcn_mfma_f32_16x16x16f16(left, right, sums, 0, 0, 0);
#else
        sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(left, right, sums);
#endif
    }
    for (int i = 0; i < SUMS; i++) {
        row = top + (WIDE ? 4 * group + i : 2 * i + group);
        if (row < m && column < n)
            c[row * n + column] = __float2half(sums[i]);
    }
}
