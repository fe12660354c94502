/* tlbench
op: quantize_fp8
dtype: [f32, f16, bf16]
define:
  ALIGNED: cols % 4 == 0 && width % 4 == 0
  WG: "height * width < 2048 ? 32 : 256"
let:
  width: min(group, cols)
  height: min(group_rows, rows)
  parts: min(cdiv(height * cdiv(width, 4), 4 * WG), 1024)
  jobs: cdiv(rows, height) * cdiv(cols, width) * parts
require: fp8_max <= 448
scratch: {largest: "f32[jobs]"}
groups: min(jobs, max_groups)
local: WG
align: 16
launch:
  - {entry: measure_parts, args: [x, largest, rows, cols, width, height, parts, jobs]}
  - entry: quantize_parts
    args: x, largest, y, scales, rows, cols, width, height, parts, jobs, eps, scale_ub, ue8m0,
      fixed_scale, fp8_max
*/
/* For scales by block or by tensor: several groups share the values of a scale. The first pass finds
 * the largest of each part, and in the second every group joins those of its scale. */
#include "../shared/squares.inc"
#include "scaling.inc"

/* The values of one scale, as quads that are counted row by row. */
struct area {
    int corner, width, across, quads;
};

area area_of(int nth, int rows, int cols, int width, int height) {
    int top = nth / cdiv(cols, width) * height, left = nth % cdiv(cols, width) * width;
    area a;
    a.corner = top * cols + left;
    a.width = min(width, cols - left);
    a.across = cdiv(a.width, 4);
    a.quads = min(height, rows - top) * a.across;
    return a;
}

int start_of(area a, int quad, int cols) {
    int row = min(quad, a.quads - 1) / a.across;
    return a.corner + row * cols + 4 * (min(quad, a.quads - 1) - row * a.across);
}
int count_from(area a, int quad) {
    return quad >= a.quads ? 0 : ALIGNED != 0 ? 4 : a.width - 4 * (quad % a.across);
}

#define EACH_FOUR_QUADS for (int quad = job % parts * 4 * WG + local_id(0); quad < mine.quads; quad += parts * 4 * WG)
#define AT(i) start_of(mine, quad + i * WG, cols)
#define LEFT(i) count_from(mine, quad + i * WG)
#define QUAD(i) LOAD_SOME(x, AT(i), LEFT(i), 0.0f)

kernel void measure_parts(in T x[], out float largest[], int rows, int cols, int width, int height,
                          int parts, int jobs) {
    for (int job = group_id(0); job < jobs; job += group_count(0)) {
        area mine = area_of(job / parts, rows, cols, width, height);
        float top = 0.0f;
        EACH_FOUR_QUADS {
            square held = SQUARE(QUAD);
            top = with_sizes(with_sizes(with_sizes(with_sizes(top, held.r0), held.r1), held.r2), held.r3);
        }
        top = group_max(top);
        if (local_id(0) == 0)
            store(largest, job, top);
    }
}

kernel void quantize_parts(in T x[], in float largest[], out f8e4m3 y[], out float scales[], int rows,
                           int cols, int width, int height, int parts, int jobs, float eps,
                           float scale_ub, int ue8m0, float fixed_scale, float fp8_max) {
    for (int job = group_id(0); job < jobs; job += group_count(0)) {
        area mine = area_of(job / parts, rows, cols, width, height);
        float top = 0.0f;
        for (int part = local_id(0); part < parts; part += WG)
            top = max(top, load(largest, job / parts * parts + part));
        top = group_max(top);
        float scale = SCALE_FOR(top), inverse = inverse_of(scale);
        if (local_id(0) == 0 && job % parts == 0)
            store(scales, job / parts, scale);
        EACH_FOUR_QUADS {
            square held = SQUARE(QUAD);
            STORE_CODES(AT(0), LEFT(0), held.r0 * inverse)
            STORE_CODES(AT(1), LEFT(1), held.r1 * inverse)
            STORE_CODES(AT(2), LEFT(2), held.r2 * inverse)
            STORE_CODES(AT(3), LEFT(3), held.r3 * inverse)
        }
    }
}
