/* c = a b on tiles, plus a bias for each column if BIASED. While one slice is multiplied, the next is
 * on its way to the threads' registers. */
#include "tile_product.inc"

#define FETCH_OPERAND(held, rows, cols, b, along_k, lines, line, depth) \
    FETCH(held, rows, cols, b, work.product * lines * k, (along_k != 0 ? line : depth), \
          (along_k != 0 ? depth : line), (along_k != 0 ? lines : k), (along_k != 0 ? k : lines))
#define FETCH_SLICES(depth) \
    FETCH_OPERAND(next_a, A_ROWS, A_COLS, a, A_ALONG_K, m, work.row, (depth)) \
    FETCH_OPERAND(next_b, B_ROWS, B_COLS, b, B_ALONG_K, n, work.col, (depth))
#define KEEP_TERMS(held, rows, cols, along_k, terms) \
    TRIM(held, rows, cols, along_k != 0 ? rows : terms, along_k != 0 ? terms : cols)

kernel void multiply(in T a[], in T b[], in T bias[], out T c[], out float partial[], int m, int n,
                     int k, int batch, int span) {
    shared piece slices[A_ROOM + B_ROOM];
    for (int nth = group_id(0); nth < job_count(m, n, k, batch, span); nth += group_count(0)) {
        job work = job_of(nth, m, n, k, span);
        piece next_a[SHARE(A_ROWS, A_COLS)], next_b[SHARE(B_ROWS, B_COLS)];
        FETCH_SLICES(work.first)

        sum_tile sums[TILES_DOWN][TILES_ACROSS];
        EACH_TILE(i, j) sums[i][j] = zero_tile();
#if BIASED
        EACH(j, TILES_ACROSS) EACH(col, TILE_COLS) {
            float start = load(bias, min(work.col + TEAM_COL + 16 * j + tile_col(col), n - 1));
            EACH(i, TILES_DOWN) EACH(r, TILE_ROWS)
                tile_at(sums[i][j], r, col) = work.split == 0 ? start : 0.0f;
        }
#endif

        for (int depth = work.first; depth < work.end; depth += DEPTH) {
            if (depth + DEPTH > k) {
                KEEP_TERMS(next_a, A_ROWS, A_COLS, A_ALONG_K, k - depth)
                KEEP_TERMS(next_b, B_ROWS, B_COLS, B_ALONG_K, k - depth)
            }
            barrier();
            STASH(next_a, A_ROWS, A_COLS, slices, 0)
            STASH(next_b, B_ROWS, B_COLS, slices, A_ROOM)
            barrier();
            if (depth + DEPTH < work.end) {
                FETCH_SLICES(depth + DEPTH)
            }
            MULTIPLY_SLICES(sums, slices)
        }

#if SPLIT
        STORE_SUMS(partial, (work.product * cdiv(k, span) + work.split) * m * n, work, sums)
#else
        STORE_SUMS(c, work.product * m * n, work, sums)
#endif
    }
}
