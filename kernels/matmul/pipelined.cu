/* tlbench
op: matmul
args: a, b, c, m, n, k
groups: batch * cdiv(m, 128) * cdiv(n, 128)
local: 2048 / ROWS
shared: STAGES * 2 * DEPTH * 132 * 4
define:
  A_ALONG_K: trans_a == 0
  B_ALONG_K: trans_b != 0
  VECTORS: (trans_a == 0 || m % 4 == 0) && (trans_b != 0 || n % 4 == 0)
tune: {ROWS: [16, 8], DEPTH: [16, 8], STAGES: [2, 3, 4]}
require: cuda_arch >= 80 && max(m, max(n, k)) < 1 << 24
align: 16
*/
// Asynchronous copies turn the operands on their way to shared memory, and no register holds them.
#include "../cuda/pipeline.inc"

// A thread's share in copying 128 lines of a or b to tiles of [DEPTH][PITCH]. The first slice starts
// before the matrix, so that only it can be partial. Lines past the end repeat the last one.
template <bool ALONG_K> struct copier {
    static const int WIDTH = !ALONG_K && VECTORS ? 4 : 1, SPAN = ALONG_K ? 8 : 128 / WIDTH;
    static const int STEP = THREADS / SPAN, RUNS = (ALONG_K ? 128 : DEPTH) / STEP;
    const float *from;
    int offsets[RUNS], stride, depth;
    unsigned to;

    INLINE copier(const float *matrix, int lines, int k, int first_line, int lead, unsigned tile) {
        int fast = threadIdx.x % SPAN * WIDTH, slow = threadIdx.x / SPAN;
        to = kept(tile + 4 * (ALONG_K ? fast * PITCH + slow : slow * PITCH + fast));
        depth = (ALONG_K ? fast : slow) - lead;
        stride = DEPTH * (ALONG_K ? 1 : lines);
        from = matrix + (ALONG_K ? (long long)first_line * k + depth
                                 : (long long)depth * lines + min(first_line + fast, lines - WIDTH));
#pragma unroll
        for (int i = 0; i < RUNS; i++)
            offsets[i] = ALONG_K ? kept(min(slow + i * STEP, lines - first_line - 1) * k) : i * STEP * lines;
    }

    template <bool FIRST> INLINE void fetch(int stage, bool exists) {
        unsigned place = kept(to + stage);
#pragma unroll
        for (int i = 0; i < RUNS; i++)
#pragma unroll
            for (int j = 0; j < (ALONG_K ? DEPTH : 1); j += 8) {
                int deeper = ALONG_K ? j : i * STEP;
                copy_or_clear<4 * WIDTH>(place + 4 * (deeper * PITCH + (ALONG_K ? i * STEP : 0)),
                                         from + offsets[i] + j, FIRST ? depth + deeper < 0 : !exists);
            }
        from += stride;
    }
};

extern "C" __global__ void __launch_bounds__(THREADS, 2)
    gemm(const float *given_a, const float *given_b, float *c, int m, int n, int k) {
    int down = cdiv(m, 128), across = cdiv(n, 128), slices = cdiv(k, DEPTH), lead = slices * DEPTH - k;
    size_t product = blockIdx.x / (down * across);
    int2 place = place_of_tile<16>(blockIdx.x % (down * across), down, across);
    copier<A_ALONG_K> a(given_a + product * m * k, m, k, 128 * place.y, lead, tile_of_a());
    copier<B_ALONG_K> b(given_b + product * n * k, n, k, 128 * place.x, lead, tile_of_b());
    float sums[ROWS][8] = {};
    add_products(sums, a, b, slices);
    store_sums(sums, c + product * m * n, 128 * place.y, 128 * place.x, m, n);
}
