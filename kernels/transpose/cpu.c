/* tlbench
op: transpose
dtype: [f32, f16, bf16]
args: x, y, i64(rows), i64(cols), i64(batch)
*/
#include "kernels/shared/cpu/kernel.h"

enum { X, Y, ROWS, COLS, BATCH };
enum { TILE = 32 }; /* both sides of a tile stay in the first cache */

ALWAYS_INLINE void turn_tile(const tlbench_call *call, int64_t tile, size_t size) {
    int64_t rows = arg_int(call, ROWS), cols = arg_int(call, COLS);
    int64_t down = ceil_div(rows, TILE), across = ceil_div(cols, TILE);
    int64_t top = tile % down * TILE, left = tile / down % across * TILE;
    int64_t matrix = tile / down / across * rows * cols;
    const char *x = tensor_from(arg_tensor(call, X), matrix).data;
    char *y = tensor_from(arg_tensor(call, Y), matrix).data;
    for (int64_t col = left; col < min_i64(left + TILE, cols); col++)
        for (int64_t row = top; row < min_i64(top + TILE, rows); row++)
            memcpy(y + (size_t)(col * rows + row) * size, x + (size_t)(row * cols + col) * size,
                   size);
}

static void turn_tiles(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    for (int64_t tile = first; tile < end; tile++) {
        if (call->dtype == TLBENCH_DTYPE_F32)
            turn_tile(call, tile, sizeof(float));
        else
            turn_tile(call, tile, sizeof(uint16_t));
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t tiles = ceil_div(arg_int(call, ROWS), TILE) * ceil_div(arg_int(call, COLS), TILE);
    return run_tasks(call, (tasks){.count = arg_int(call, BATCH) * tiles,
                                   .item_cost = TILE * TILE,
                                   .body = turn_tiles,
                                   .context = call});
}
