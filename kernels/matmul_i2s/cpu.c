/* tlbench
op: matmul_i2s
dtype: i8
args: a, b, c, i64(m), i64(n), i64(k)
*/
#include "kernels/shared/cpu/kernel.h"

enum { A, B, C, M, N, K };
/* An item unpacks COLS rows of weights once, and multiplies up to ROWS rows of `a` by them. */
enum { ROWS = 64, COLS = 4 };

static void unpack(int16_t *restrict weights, const uint8_t *restrict bytes, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        for (int j = 0; j < 4; j++)
            weights[4 * i + j] = (int16_t)((bytes[i] >> 2 * j & 3) - 1);
}

/* Products of 16 bits into sums of 32 are one instruction on most processors. */
static void multiply_row(float *c, int64_t cols, const int8_t *a, const int16_t *weights,
                         int64_t stride, int64_t k) {
    int32_t sums[COLS] = {0};
    for (int64_t l = 0; l < k; l++)
        for (int j = 0; j < COLS; j++)
            sums[j] += (int16_t)a[l] * weights[j * stride + l];
    for (int64_t j = 0; j < cols; j++)
        c[j] = (float)sums[j];
}

static void multiply(const void *context, int64_t first, int64_t end, void *workspace) {
    const tlbench_call *call = context;
    int64_t m = arg_int(call, M), n = arg_int(call, N), k = arg_int(call, K),
            bytes = ceil_div(k, 4);
    const int8_t *a = call->args[A].pointer;
    const uint8_t *b = call->args[B].pointer;
    float *c = call->args[C].pointer;
    int16_t *weights = workspace;
    for (int64_t item = first; item < end; item++) {
        int64_t row = item / ceil_div(n, COLS) * ROWS, col = item % ceil_div(n, COLS) * COLS;
        for (int64_t j = 0; j < COLS; j++) /* past the edge, the last row again */
            unpack(weights + j * 4 * bytes, b + min_i64(col + j, n - 1) * bytes, bytes);
        for (int64_t i = row; i < min_i64(row + ROWS, m); i++)
            multiply_row(c + i * n + col, min_i64(COLS, n - col), a + i * k, weights, 4 * bytes, k);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t m = arg_int(call, M), k = arg_int(call, K);
    return run_tasks(call, (tasks){.count = ceil_div(m, ROWS) * ceil_div(arg_int(call, N), COLS),
                                   .item_cost = min_i64(m, ROWS) * COLS * k,
                                   .workspace_bytes = (size_t)(k + 3) * COLS * sizeof(int16_t),
                                   .body = multiply,
                                   .context = call});
}
