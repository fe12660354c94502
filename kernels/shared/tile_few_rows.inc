/* c = a b' on tiles for up to ROWS rows, plus a bias for each column if BIASED. Each weight is used
 * once, so it goes from memory straight to a tile. A group makes COLS columns. Its TEAMS take turns
 * along k, each with several pairs of tiles in flight, and add up their sums at the end. */
#include "slices.inc"

#define TILES_DOWN (ROWS / 16)
#define TILES_ACROSS (COLS / 16)
#define EACH_TILE(i, j) EACH(i, TILES_DOWN) EACH(j, TILES_ACROSS)
#define STRETCH (32 * PAIRS) /* the terms of one turn */

/* Terms past the end are read as the last ones, and not multiplied. */
#define TERM(depth, pair) min((depth) + 32 * pair, k - 32)
#define FETCH_STRETCH(depth) \
    EACH(pair, PAIRS) EACH(j, TILES_ACROSS) \
        stream_right(right[2 * pair][j], right[2 * pair + 1][j], b, \
                     (product * n + first_col + 16 * j) * k + TERM(depth, pair), k, \
                     n - first_col - 16 * j); \
    EACH(pair, PAIRS) EACH(i, TILES_DOWN) \
        stream_left(left[2 * pair][i], left[2 * pair + 1][i], a, \
                    (product * m + 16 * i) * k + TERM(depth, pair), k, m - 16 * i);

kernel void multiply(in T a[], in T b[], in T bias[], out T c[], int m, int n, int k, int batch) {
    shared float4 gathered[TEAMS * ROWS * COLS / 4];
    for (int job = group_id(0); job < batch * cdiv(n, COLS); job += group_count(0)) {
        int product = job / cdiv(n, COLS), first_col = job % cdiv(n, COLS) * COLS;
        sum_tile sums[TILES_DOWN][TILES_ACROSS];
        EACH_TILE(i, j) sums[i][j] = zero_tile();

        left_tile left[2 * PAIRS][TILES_DOWN];
        right_tile right[2 * PAIRS][TILES_ACROSS];
        FETCH_STRETCH(team_id() * STRETCH)
        for (int depth = team_id() * STRETCH; depth < k; depth += TEAMS * STRETCH) {
            EACH(part, 2 * PAIRS)
                if (depth + 16 * part < k)
                    EACH_TILE(i, j)
                        sums[i][j] = multiply_add(left[part][i], right[part][j], sums[i][j]);
            if (depth + TEAMS * STRETCH < k) {
                FETCH_STRETCH(depth + TEAMS * STRETCH)
            }
        }

        EACH_TILE(i, j) EACH(r, TILE_ROWS) {
            int row = team_id() * ROWS + 16 * i + tile_row(r);
            gathered[(row * COLS + 16 * j + tile_vector_col()) / 4] = tile_vector(sums[i][j], r);
        }
        barrier();
        for (int nth = local_id(0); nth < m * COLS / 4; nth += WG) {
            int row = 4 * nth / COLS, col = first_col + 4 * nth % COLS;
            float4 total = splat(0.0f);
#if BIASED
            total = LOAD_LANES(bias, col, n - col, 0.0f);
#endif
            EACH(team, TEAMS) total += gathered[team * ROWS * COLS / 4 + nth];
            STORE_SOME(c, (product * m + row) * n + col, n - col, total)
        }
        barrier();
    }
}
