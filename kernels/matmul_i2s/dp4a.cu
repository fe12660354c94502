/* tlbench
op: matmul_i2s
dtype: i8
args: a, b, c, m, n, k
groups: cdiv(m * cdiv(n, ROWS), WARPS)
local: 32 * WARPS
tune: {ROWS: [7, 4, 8, 2], WARPS: [4, 8, 2]}
require: cuda_arch >= 80 && k % 64 == 0
align: 16
*/
// Four products in one instruction. A warp takes ROWS rows of b, 64 weights a thread and load.
#include "../shared/cuda/basics.inc"

INLINE int add_products(int sum, unsigned codes, unsigned activations) {
    asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(codes), "r"(activations));
    return sum;
}

// Word j gets byte j of each of the four, which is where a word of codes has its weights.
INLINE void interleave(uint4 given, unsigned (&words)[4]) {
    unsigned a = __byte_perm(given.x, given.y, 0x5140), b = __byte_perm(given.z, given.w, 0x5140);
    unsigned c = __byte_perm(given.x, given.y, 0x7362), d = __byte_perm(given.z, given.w, 0x7362);
    words[0] = __byte_perm(a, b, 0x5410), words[1] = __byte_perm(a, b, 0x7632);
    words[2] = __byte_perm(c, d, 0x5410), words[3] = __byte_perm(c, d, 0x7632);
}

extern "C" __global__ void __launch_bounds__(32 * WARPS)
    matmul_i2s(const uint4 *__restrict__ a, const uint4 *__restrict__ b, float *c, int m, int n, int k) {
    size_t warp = (size_t)blockIdx.x * WARPS + threadIdx.x / 32, row = warp % m, first = warp / m * ROWS;
    int lane = threadIdx.x % 32, vectors = k / 64;
    if (first >= n)
        return;
    // Codes are masked where they lie, so sums[r][j] is 4^j times too large. They are weights plus 1.
    int sums[ROWS][4] = {}, activations = 0;
    for (int at = lane; at < vectors; at += 64) {
        uint4 codes[2][ROWS];
#pragma unroll
        for (int i = 0; i < 2 * ROWS; i++)
            codes[i / ROWS][i % ROWS] =
                b[min(first + i % ROWS, (size_t)n - 1) * vectors + min(at + i / ROWS * 32, vectors - 1)];
#pragma unroll
        for (int i = 0; i < 8; i++) {
            unsigned words[4];
            int vector = at + i / 4 * 32;
            interleave(vector < vectors ? a[(row * vectors + vector) * 4 + i % 4] : uint4{}, words);
#pragma unroll
            for (int j = 0; j < 4; j++) {
                activations = add_products(activations, 0x01010101, words[j]);
#pragma unroll
                for (int r = 0; r < ROWS; r++)
                    sums[r][j] = add_products(sums[r][j], (&codes[i / 4][r].x)[i % 4] & 0x03030303U << 2 * j, words[j]);
            }
        }
    }
#pragma unroll
    for (int r = 0; r < ROWS; r++) {
        int total = __reduce_add_sync(~0U, sums[r][0] + (sums[r][1] >> 2) + (sums[r][2] >> 4) +
                                               (sums[r][3] >> 6) - activations);
        if (lane == r && first + r < n)
            c[row * n + first + r] = (float)total;
    }
}
