/* tlbench
op: softmax
dtype: [f32, f16, bf16]
define:
  ALIGNED: cols * dtype_size % 16 == 0
  WG: 256
  TEAM: WG
  HELD: "rows * chunks > 1024 * compute_units ? 4 : 1"
let:
  chunks: "cdiv(cols * dtype_size, 16) + (ALIGNED ? 0 : 1)"
  parts: cdiv(chunks, WG * HELD)
require: cols >= 2048 && cols < 1 << 30
scratch: {statistics: "f32[rows * parts * 2]"}
groups: min(rows * parts, max_groups)
local: WG
align: 16
launch:
  - {entry: measure_parts, args: [x, statistics, rows, cols, parts]}
  - {entry: normalise_parts, args: [x, statistics, y, rows, cols, parts]}
*/
/* For a few long rows, such as a vocabulary's: many groups share a row. The first pass finds the
 * maximum and the sum of each part, and in the second every group joins those of its row. */
#include "../shared/resident.inc"
#include "weights.inc"

#define COLUMN(i) (job % parts * (WG * HELD * CHUNK) + column_of(i, first))

kernel void measure_parts(in T x[], out float statistics[], int rows, int cols, int parts) {
    for (int job = group_id(0); job < rows * parts; job += group_count(0)) {
        int first = job / parts * cols;
        chunk held[HELD];
        /* Not -INFINITY: a part that is all masked would get -inf - -inf. */
        float top = -FLT_MAX, total = 0.0f;
        EACH_HELD(held[i] = LOAD_IN_ROW(x, first, COLUMN(i), cols, -INFINITY))
        EACH_HELD(top = max(top, max_of(held[i])))
        top = group_max(top);
        EACH_HELD(total += sum_of(weights_of(held[i], top)))
        total = group_sum(total);
        if (local_id(0) == 0) {
            store(statistics, 2 * job, top);
            store(statistics, 2 * job + 1, total);
        }
    }
}

kernel void normalise_parts(in T x[], in float statistics[], out T y[], int rows, int cols,
                            int parts) {
    for (int job = group_id(0); job < rows * parts; job += group_count(0)) {
        int row = job / parts, first = row * cols;
        chunk held[HELD];
        EACH_HELD(held[i] = LOAD_IN_ROW(x, first, COLUMN(i), cols, -INFINITY))
        float top = -FLT_MAX, total = 0.0f;
        for (int part = row * parts + local_id(0); part < (row + 1) * parts; part += WG) {
            float part_top = load(statistics, 2 * part), higher = max(top, part_top);
            total = total * weight_of(top, higher) +
                    load(statistics, 2 * part + 1) * weight_of(part_top, higher);
            top = higher;
        }
        float row_top = group_max(top);
        float scale = 1.0f / group_sum(total * weight_of(top, row_top));
        EACH_HELD(held[i] = scaled(weights_of(held[i], row_top), scale))
        EACH_HELD(STORE_IN_ROW(y, first, COLUMN(i), cols, held[i]))
    }
}
