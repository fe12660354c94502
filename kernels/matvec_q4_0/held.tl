/* tlbench
op: matvec_q4_0
args: a, x, y, m, k, rows
groups: min(cdiv(m, rows), max_groups)
local: WG
define:
  WG: "k <= 2048 ? 64 : 128"
tune: {ROWS: [16, 32, 8]}
let:
  FILL: 512 # threads of a compute unit
  at_once: compute_units * FILL / WG
  rows: cdiv(m, at_once * cdiv(m, at_once * ROWS))
require: k % 64 == 0
align: 16
*/
/* A thread takes one block of each row, as four words and two loose bytes. In an odd block those are
 * the scale. In an even one they are the last codes, which then take the scale's place in the words. */
#include "../shared/held_vector.inc"

struct row_part {
    uint x, y, z, w, loose;
};
#define ORDER(part, row) \
    { \
        int start = ((first + (row)) * (k / 32) + block) * 18, at = start + (is_odd ? 2 : 0); \
        part.x = load_u32(a, at), part.y = load_u32(a, at + 4); \
        part.z = load_u32(a, at + 8), part.w = load_u32(a, at + 12); \
        part.loose = load_u16(a, start + (is_odd ? 0 : 16)); \
    }
float block_times(row_part part, bool is_odd, square early, square late) {
    float scale = f16_from_bits(is_odd ? part.loose : part.x);
    part.x = is_odd ? part.x : (part.x & 0xffff0000u) | part.loose;
    return scale * CODES_TIMES(part, 8.0f, early, late);
}
#define TERM(part, row) block_times(part, is_odd, early, late)

/* Byte i has the values i and i + 16. These are those of two bytes. */
float4 first_two(float4 low, float4 high) { return float4(low.x, high.x, low.y, high.y); }
float4 last_two(float4 low, float4 high) { return float4(low.z, high.z, low.w, high.w); }
square in_code_order(float4 low, float4 high, float4 next_low, float4 next_high) {
    return square_of(first_two(low, high), last_two(low, high), first_two(next_low, next_high), last_two(next_low, next_high));
}
#define EIGHT_BYTES(at) in_code_order(load4(x, at), load4(x, at + 16), load4(x, at + 4), load4(x, at + 20))

kernel void matvec(in u8 a[], in float x[], out float y[], int m, int k, int rows) {
    shared float sums[ROWS * PITCH];
    bool is_odd = local_id(0) % 2 != 0;
    for (int job = group_id(0); job < cdiv(m, rows); job += group_count(0)) {
        int first = job * rows, count = min(rows, m - first);
        for (int block = local_id(0); block < k / 32; block += WG) {
            ORDER_ROWS(count)
            square early = EIGHT_BYTES(32 * block), late = EIGHT_BYTES(32 * block + 8);
            if (!is_odd) {
                float4 last = late.r3;
                late = square_of(early.r3, late.r0, late.r1, late.r2);
                early = square_of(last, early.r0, early.r1, early.r2);
            }
            ADD_ROWS(count, block < WG)
        }
        STORE_TOTALS(y, first, count, k / 32)
    }
}
