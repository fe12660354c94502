/* tlbench
op: attention_backward
dtype: [f32, f16, bf16]
define: {ALIGNED: dim % 4 == 0}
let:
  slices: cdiv(dim, 128)
  sharing: heads / kv_heads
require: dim <= 1024 && (batch * heads <= 2048 || kv_len * dim >= 1024)
scratch: {statistics: "f32[batch * heads * q_len, 2]"}
align: 16
local: 128
launch:
  - entry: prepare
    args: o, dout, lse, statistics, batch * heads * q_len, dim, base2
    groups: min(cdiv(batch * heads * q_len, 8), max_groups)
  - entry: differentiate
    args: k, v, q, dout, statistics, dk, dv, 1, batch * kv_heads, sharing, q_len, kv_len, dim, causal,
      window, scale, softcap
    groups: min(batch * kv_heads * cdiv(kv_len, 32) * slices, max_groups)
  - entry: differentiate
    args: q, dout, k, v, statistics, dq, dq, 0, batch * heads, sharing, q_len, kv_len, dim, causal,
      window, scale, softcap
    groups: min(batch * heads * cdiv(q_len, 32) * slices, max_groups)
*/
/* A group has 32 own rows and 128 channels of their gradients, and meets 32 others at a time. A
 * thread has four own rows: first their pairs with two others, and then eight of their channels. */
#include "../shared/squares.inc"
#include "blocks.inc"

#define PITCH 9          /* rows come 8 vectors at a time; an odd pitch spreads the banks */
#define PART (32 * PITCH) /* of `staged`, for each of the four matrices */

/* Rows past the end repeat the last. */
#define STAGE(part, b, start, count) \
    for (int row = thread / 8; row < 32; row += 16) \
        staged[part * PART + row * PITCH + thread % 8] = \
            LOAD_SOME(b, ((start) + min(row, (count) - 1)) * dim + d, dim - d, 0.0f);
#define OWN_SQUARE(part) \
    square_of(staged[part * PART + 4 * team * PITCH + c], \
              staged[part * PART + (4 * team + 1) * PITCH + c], \
              staged[part * PART + (4 * team + 2) * PITCH + c], \
              staged[part * PART + (4 * team + 3) * PITCH + c])
#define OTHER(part, row) staged[part * PART + (row) * PITCH + c]
#define CHANNELS(b, d) LOAD_SOME(b, (other_start + j) * dim + (d), dim - (d), 0.0f)

/* Sets `made` for the thread's i-th own row and the j-th other. */
#define MEET(made, i, j, dots, surpluses) \
    pair made; \
    { \
        int own = own_first + min(4 * team + i, own_count - 1); \
        int other = other_first + min(j, other_count - 1); \
        int query = of_keys ? other_start - other_first + other : own_start - own_first + own; \
        made = pair_of(SEES(of_keys ? other : own, of_keys ? own : other), lane_of(dots, i), \
                       load(statistics, 2 * query), \
                       lane_of(surpluses, i) - load(statistics, 2 * query + 1), scale, softcap); \
    }
#define PUT_PAIRS(j, dots, surpluses) \
    { \
        MEET(p0, 0, j, dots, surpluses) MEET(p1, 1, j, dots, surpluses) \
        MEET(p2, 2, j, dots, surpluses) MEET(p3, 3, j, dots, surpluses) \
        weights[(j) * PITCH + team] = float4(p0.weight, p1.weight, p2.weight, p3.weight); \
        slopes[(j) * PITCH + team] = float4(p0.slope, p1.slope, p2.slope, p3.slope); \
    }

/* `own_heads` counts those of the whole batch. Only keys have a second gradient. */
kernel void differentiate(in T own_a[], in T own_b[], in T other_a[], in T other_b[],
                          in float statistics[], out T grad_a[], out T grad_b[], int own_are_keys,
                          int own_heads, int sharing, int q_len, int kv_len, int dim, int causal,
                          int window, float scale, float softcap) {
    shared float4 staged[4 * PART];
    shared float4 weights[PART];
    shared float4 slopes[PART];
    bool of_keys = own_are_keys != 0;
    int thread = local_id(0), lane = thread % 16, team = thread / 16;
    int own_len = of_keys ? kv_len : q_len, other_len = of_keys ? q_len : kv_len;
    int blocks = cdiv(own_len, 32), slices = cdiv(dim, 128);

    for (int job = group_id(0); job < own_heads * blocks * slices; job += group_count(0)) {
        /* Early keys and late queries meet the most others, so they start first. */
        int head = job / slices % own_heads, block = job / slices / own_heads;
        int own_first = 32 * (of_keys ? block : blocks - 1 - block);
        int own_start = head * own_len + own_first, own_count = min(32, own_len - own_first);
        int channel = job % slices * 128 + 4 * lane;
        span met = others_met(of_keys, own_first, own_first + own_count, q_len, kv_len, causal, window);
        /* At least one turn: PoCL compiles what follows a loop with barriers twice if it might not run. */
        int turns = cdiv(max(met.end - met.first, 1), 32), turn = 0;
        square a_low = zero_square(), a_high = a_low, b_low = a_low, b_high = a_low;
        do {
            int other_head = of_keys ? head * sharing + turn / turns : head / sharing;
            int other_first = met.first + turn % turns * 32;
            int other_start = other_head * other_len + other_first;
            int other_count = min(32, other_len - other_first);

            float4 dots0 = splat(0.0f), dots1 = dots0, surpluses0 = dots0, surpluses1 = dots0;
            int first = 0;
            do {
                int d = first + thread % 8 * 4;
                STAGE(0, own_a, own_start, own_count)
                STAGE(1, own_b, own_start, own_count)
                STAGE(2, other_a, other_start, other_count)
                STAGE(3, other_b, other_start, other_count)
                barrier();
                for (int c = 0; c < min(8, cdiv(dim - first, 4)); c++) {
                    square a = OWN_SQUARE(0), b = OWN_SQUARE(1);
                    dots0 = add_dots(dots0, a, OTHER(2, lane));
                    dots1 = add_dots(dots1, a, OTHER(2, lane + 16));
                    surpluses0 = add_dots(surpluses0, b, OTHER(3, lane));
                    surpluses1 = add_dots(surpluses1, b, OTHER(3, lane + 16));
                }
                barrier();
                first += 32;
            } while (first < dim);

            PUT_PAIRS(lane, dots0, surpluses0)
            PUT_PAIRS(lane + 16, dots1, surpluses1)
            barrier();
            for (int j = 0; j < other_count; j++) {
                a_low = add_outer(a_low, slopes[j * PITCH + team], CHANNELS(other_a, channel));
                if (dim > 64)
                    a_high = add_outer(a_high, slopes[j * PITCH + team], CHANNELS(other_a, channel + 64));
                if (of_keys)
                    b_low = add_outer(b_low, weights[j * PITCH + team], CHANNELS(other_b, channel));
                if (of_keys && dim > 64)
                    b_high = add_outer(b_high, weights[j * PITCH + team], CHANNELS(other_b, channel + 64));
            }
            turn++;
        } while (turn < (of_keys ? sharing : 1) * turns);

        for (int i = 0; i < min(4, own_count - 4 * team); i++) {
            for (int d = channel; d < min(channel + 128, dim); d += 64) {
                int at = (own_start + 4 * team + i) * dim + d;
                STORE_SOME(grad_a, at, dim - d, d == channel ? row_of(a_low, i) : row_of(a_high, i))
                if (of_keys)
                    STORE_SOME(grad_b, at, dim - d, d == channel ? row_of(b_low, i) : row_of(b_high, i))
            }
        }
    }
}
