/* tlbench
op: rmsnorm
dtype: [f32, f16, bf16]
define:
  ALIGNED: cols * dtype_size % 16 == 0
  WG: 256
  TEAM: WG
  HELD: "rows * chunks > 1024 * compute_units ? 4 : 1"
let:
  chunks: "cdiv(cols * dtype_size, 16) + (ALIGNED ? 0 : 1)"
  parts: cdiv(chunks, WG * HELD)
require: cols >= 8192 && cols < 1 << 30
scratch: {squares: "f32[rows * parts]"}
groups: min(rows * parts, max_groups)
local: WG
align: 16
launch:
  - {entry: measure_parts, args: [x, squares, rows, cols, parts]}
  - {entry: normalise_parts, args: [x, w, squares, y, rows, cols, parts, eps]}
*/
/* For a few long rows: many groups share one. The first pass sums the squares of each part, and in
 * the second every group adds up those of its row. */
#include "../shared/resident.inc"

#define COLUMN(i) (job % parts * (WG * HELD * CHUNK) + column_of(i, first))

kernel void measure_parts(in T x[], out float squares[], int rows, int cols, int parts) {
    for (int job = group_id(0); job < rows * parts; job += group_count(0)) {
        int first = job / parts * cols;
        chunk held[HELD];
        float total = 0.0f;
        EACH_HELD(held[i] = LOAD_IN_ROW(x, first, COLUMN(i), cols, 0.0f))
        EACH_HELD(total += sum_of(times(held[i], held[i])))
        total = group_sum(total);
        if (local_id(0) == 0)
            store(squares, job, total);
    }
}

kernel void normalise_parts(in T x[], in T w[], in float squares[], out T y[], int rows, int cols,
                            int parts, float eps) {
    for (int job = group_id(0); job < rows * parts; job += group_count(0)) {
        int row = job / parts, first = row * cols;
        chunk held[HELD];
        EACH_HELD(held[i] = times(LOAD_IN_ROW(x, first, COLUMN(i), cols, 0.0f),
                                  LOAD_IN_ROW(w, 0, COLUMN(i), cols, 0.0f)))
        float total = 0.0f;
        for (int part = local_id(0); part < parts; part += WG)
            total += load(squares, row * parts + part);
        float scale = rsqrt(group_sum(total) / float(cols) + eps);
        EACH_HELD(STORE_IN_ROW(y, first, COLUMN(i), cols, scaled(held[i], scale)))
    }
}
