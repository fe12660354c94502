/* c = a b' for up to ROWS rows without matrix units, plus a bias for each column if BIASED. A team
 * reads two rows of weights once, and multiplies them with every row of a. */
#include "resident.inc"

kernel void multiply(in T a[], in T b[], in T bias[], out T c[], int m, int n, int k, int batch) {
    int blocks = cdiv(n, 2 * WG / TEAM);
    for (int job = group_id(0); job < batch * blocks; job += group_count(0)) {
        int product = job / blocks, first_col = 2 * row_in(job % blocks);
        float sums[ROWS][2];
        EACH(row, ROWS) EACH(j, 2) sums[row][j] = 0.0f;
        for (int term = column_of(0, 0); term < k; term += TEAM * CHUNK) {
            chunk weights[2];
            EACH(j, 2)
                weights[j] = LOAD_CHUNK(b, (product * n + min(first_col + j, n - 1)) * k + term);
            EACH(row, ROWS) {
                chunk values = LOAD_CHUNK(a, (product * m + min(row, m - 1)) * k + term);
                EACH(j, 2) sums[row][j] += sum_of(times(values, weights[j]));
            }
        }
        EACH(row, ROWS) EACH(j, 2) {
            float total = team_sum(sums[row][j], TEAM);
            if (local_id(0) % TEAM == (2 * row + j) % TEAM && row < m && first_col + j < n) {
#if BIASED
                total += load(bias, first_col + j);
#endif
                store(c, (product * m + row) * n + first_col + j, total);
            }
        }
    }
}
