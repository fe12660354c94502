/* tlbench
op: matvec
dtype: [f16, bf16]
args: a, x, y, m, k
groups: min(cdiv(m, WG / TEAM), max_groups)
local: WG
define:
  ALIGNED: 1
  HELD: 2
  TEAM: "threads <= 32 ? pow2(threads) : 32 * cdiv(threads, 32 * turns)"
  WG: "TEAM <= 32 ? 128 : TEAM"
let:
  threads: cdiv(k, 8 * HELD)
  turns: cdiv(threads, most)
  most: 256
require: k % 8 == 0 && k < 1 << 30
align: 16
*/
/* Half types in chunks of sixteen bytes, and as many threads for a row as leaves few of them
 * idle. Short rows share a group. */
#include "../shared/resident.inc"

kernel void matvec(in T a[], in T x[], out T y[], int m, int k) {
    for (int block = group_id(0); block < cdiv(m, WG / TEAM); block += group_count(0)) {
        int first = min(row_in(block), m - 1) * k;
        float total = 0.0f;
        for (int turn = 0; turn < k; turn += TEAM * HELD * CHUNK) {
            piece weights[HELD], values[HELD];
            EACH_HELD(weights[i] = load_piece(a, first + min(turn + column_of(i, 0), k - CHUNK)))
            EACH_HELD(values[i] = load_piece(x, min(turn + column_of(i, 0), k - CHUNK)))
            EACH_HELD(float sum = sum_of(times(unpacked(weights[i]), unpacked(values[i])));
                      total += turn + column_of(i, 0) < k ? sum : 0.0f)
        }
        total = team_sum(total, TEAM);
        if (local_id(0) % TEAM == 0 && row_in(block) < m)
            store(y, row_in(block), total);
    }
}
