/* tlbench
op: quantize_fp8
dtype: [f32, f16, bf16]
args: x, y, scales, rows, cols, width, eps, scale_ub, ue8m0, fixed_scale, fp8_max
groups: min(cdiv(rows * cdiv(cols, width), WG / TEAM), max_groups)
local: WG
define:
  ALIGNED: cols % 4 == 0 && width % 4 == 0
  TEAM: "width <= 32 ? 2 : width <= 128 ? 8 : max(64, pow2(cdiv(width, 16)))"
  WG: max(TEAM, 128)
let:
  width: min(group, cols)
require: fp8_max <= 448 && WG <= max_local
align: 16
*/
/* For scales by row or by group. The group stays in a team's registers, so it is read once. */
#include "../shared/squares.inc"
#include "scaling.inc"

#define AT(i) (first + 4 * (member + i * TEAM))
#define LEFT(i) (end - AT(i))
#define QUAD(i) LOAD_SOME(x, AT(i), LEFT(i), 0.0f)

kernel void quantize(in T x[], out f8e4m3 y[], out float scales[], int rows, int cols, int group,
                     float eps, float scale_ub, int ue8m0, float fixed_scale, float fp8_max) {
    int across = cdiv(cols, group), count = rows * across, member = local_id(0) % TEAM;
    for (int job = group_id(0); job < cdiv(count, WG / TEAM); job += group_count(0)) {
        int nth = job * (WG / TEAM) + local_id(0) / TEAM, row = min(nth, count - 1) / across;
        int left = (min(nth, count - 1) - row * across) * group, first = row * cols + left;
        int end = nth < count ? first + min(group, cols - left) : first;
        square held = SQUARE(QUAD);
        float largest = max(with_sizes(with_sizes(0.0f, held.r0), held.r1),
                            with_sizes(with_sizes(0.0f, held.r2), held.r3));
        largest = team_max(largest, TEAM);
        float scale = SCALE_FOR(largest), inverse = inverse_of(scale);
        if (member == 0 && nth < count)
            store(scales, nth, scale);
        STORE_CODES(AT(0), LEFT(0), held.r0 * inverse)
        STORE_CODES(AT(1), LEFT(1), held.r1 * inverse)
        STORE_CODES(AT(2), LEFT(2), held.r2 * inverse)
        STORE_CODES(AT(3), LEFT(3), held.r3 * inverse)
    }
}
