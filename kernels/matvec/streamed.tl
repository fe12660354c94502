/* tlbench
op: matvec
dtype: [f32, f16, bf16, f64]
args: a, x, y, m, k
groups: min(m, max_groups)
local: WG
define:
  WG: "k > 2048 ? 256 : 64"
  ALIGNED: k % 4 == 0
  ONE_TURN: k <= 16 * WG
  WHOLE_TURNS: k % (16 * WG) == 0
require: k >= 512
align: 32
*/
/* A whole group spans a row, and each thread has four vectors of it in flight together. */
#include "../shared/squares.inc"

#define COLUMN(i) (col + 4 * WG * i)
#if WHOLE_TURNS
#define OF_A(i) load4(a, row * k + COLUMN(i))
#define OF_X(i) load4(x, COLUMN(i))
#define TERMS(i) (row_of(weights, i) * row_of(values, i))
#else /* past the end of the row it reads the last elements again, and leaves them out of the sum */
#define OF_A(i) NEAR_ROW(a, row * k, COLUMN(i), k)
#define OF_X(i) NEAR_ROW(x, 0, COLUMN(i), k)
#define TERMS(i) first_lanes(row_of(weights, i) * row_of(values, i), k - COLUMN(i))
#endif

real4 first_lanes(real4 v, int count) {
    real none = 0.0f;
    return real4(count > 0 ? v.x : none, count > 1 ? v.y : none, count > 2 ? v.z : none,
                 count > 3 ? v.w : none);
}

kernel void matvec(in T a[], in T x[], out T y[], int m, int k) {
    for (int row = group_id(0); row < m; row += group_count(0)) {
        real4 sums = splat(0.0f);
#if ONE_TURN /* without the loop it is 3% faster on NVIDIA's OpenCL */
        int col = 4 * local_id(0);
#else
        for (int col = 4 * local_id(0); col < k; col += 16 * WG)
#endif
        {
            square weights = SQUARE(OF_A), values = SQUARE(OF_X);
            sums += sum_rows(SQUARE(TERMS));
        }
        real total = group_sum(sum_lanes(sums));
        if (local_id(0) == 0)
            store(y, row, total);
    }
}
