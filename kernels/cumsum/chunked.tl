/* tlbench
op: cumsum
dtype: [f32, f16, bf16]
define:
  WG: "cols <= 512 ? 32 : 256"
let:
  chunk: "rows >= 512 ? cdiv(cols, 4) * 4 : 4 * WG * max(4, cdiv(cols, 4096 * WG))"
  chunks: cdiv(cols, chunk)
scratch: {totals: "f32[rows * chunks]"}
local: WG
launch:
  - entry: chunk_totals
    args: x, totals, rows, cols, chunk
    groups: min(max(rows * (chunks - 1), 1), max_groups)
  - entry: scan_chunks
    args: x, totals, y, rows, cols, chunk, exclusive
    groups: min(rows * chunks, max_groups)
align: 16
*/
/* A group for each chunk of a row, which starts from the totals of the chunks before it. Where
 * there are rows enough to fill the device, each is one chunk and is read only once. */
#include "../shared/vectors.inc"

/* Nothing needs the total of a row's last chunk. */
kernel void chunk_totals(in T x[], out float totals[], int rows, int cols, int chunk) {
    int needed = cdiv(cols, chunk) - 1;
    for (int job = group_id(0); job < rows * needed; job += group_count(0)) {
        int first = job / needed * cols + job % needed * chunk;
        float total = 0.0f;
        for (int i = 4 * local_id(0); i < chunk; i += 4 * WG)
            total += sum_lanes(LOAD_SOME(x, first + i, 4, 0.0f));
        total = group_sum(total);
        if (local_id(0) == 0)
            store(totals, job, total);
    }
}

kernel void scan_chunks(in T x[], in float totals[], out T y[], int rows, int cols, int chunk,
                        int exclusive) {
    shared float sums[2 * WG];
    int thread = local_id(0), chunks = cdiv(cols, chunk);
    for (int job = group_id(0); job < rows * chunks; job += group_count(0)) {
        int row = job / chunks, part = job % chunks;
        float carried = 0.0f;
        for (int i = thread; i < part; i += WG)
            carried += load(totals, row * (chunks - 1) + i);
        carried = group_sum(carried);

        int first = row * cols + part * chunk, count = min(chunk, cols - part * chunk);
        for (int tile = 0; tile < count; tile += 4 * WG) {
            int i = tile + 4 * thread, side = 0;
            float4 v = LOAD_SOME(x, first + i, count - i, 0.0f);
            v = float4(v.x, v.x + v.y, v.x + v.y + v.z, sum_lanes(v));
            sums[thread] = v.w;
            barrier();
            for (int gap = 1; gap < WG; gap *= 2) {
                float earlier = thread >= gap ? sums[side + thread - gap] : 0.0f;
                sums[WG - side + thread] = sums[side + thread] + earlier;
                side = WG - side;
                barrier();
            }
            float start = carried + (thread > 0 ? sums[side + thread - 1] : 0.0f);
            carried += sums[side + WG - 1];
            if (exclusive != 0)
                v = float4(0.0f, v.x, v.y, v.z);
            STORE_SOME(y, first + i, count - i, v + start)
            barrier();
        }
    }
}
