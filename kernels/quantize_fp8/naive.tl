/* tlbench
op: quantize_fp8
dtype: [f32, f16, bf16]
args: x, y, scales, rows, cols, min(group, cols), min(group_rows, rows), eps, scale_ub, ue8m0,
  fixed_scale, fp8_max
groups: min(cdiv(cdiv(rows, group_rows) * cdiv(cols, group), 32), max_groups)
local: 32
require:
  - fp8_max <= 448
  - min(group, cols) * min(group_rows, rows) <= 1 << 20 # one thread would take seconds
align: 4
*/
/* One thread for each scale. */
#include "../shared/grid.inc"
#include "scaling.inc"

kernel void quantize(in T x[], out f8e4m3 y[], out float scales[], int rows, int cols, int group,
                     int group_rows, float eps, float scale_ub, int ue8m0, float fixed_scale,
                     float fp8_max) {
    GRID_LOOP(nth, cdiv(rows, group_rows) * cdiv(cols, group)) {
        int top = nth / cdiv(cols, group) * group_rows, left = nth % cdiv(cols, group) * group;
        int width = min(group, cols - left), count = min(group_rows, rows - top) * width;
        float largest = 0.0f;
        for (int i = 0; i < count; i++)
            largest = with_size(largest, load(x, (top + i / width) * cols + left + i % width));
        float scale = SCALE_FOR(largest);
        store(scales, nth, scale);
        for (int i = 0; i < count; i++) {
            int at = (top + i / width) * cols + left + i % width;
            store(y, at, saturated(load(x, at) * inverse_of(scale), fp8_max));
        }
    }
}
