/* The steps of a product on tiles. A group makes a block of ROWS x COLS sums, from slices of DEPTH
 * terms. Its teams stand in a grid of DOWN x ACROSS, and each keeps its part of the block in `sums`.
 * Where blocks are too few to fill the device, the terms are split among several groups, which leave
 * their sums in `partial` for join_splits. */
#pragma once

#include "grid.inc"
#include "slices.inc"

#define TILES_DOWN (ROWS / DOWN / 16)
#define TILES_ACROSS (COLS / ACROSS / 16)
#define TEAM_ROW (team_id() % DOWN * (ROWS / DOWN))
#define TEAM_COL (team_id() / DOWN * (COLS / ACROSS))
#define EACH_TILE(i, j) EACH(i, TILES_DOWN) EACH(j, TILES_ACROSS)

/* The slices' shapes. An operand is stored along k if its rows run along the sum. */
#define A_ROWS (A_ALONG_K != 0 ? ROWS : DEPTH)
#define A_COLS (A_ALONG_K != 0 ? DEPTH : ROWS)
#define B_ROWS (B_ALONG_K != 0 ? COLS : DEPTH)
#define B_COLS (B_ALONG_K != 0 ? DEPTH : COLS)
#define A_ROOM ROOM(A_ROWS, A_COLS)
#define B_ROOM ROOM(B_ROWS, B_COLS)

/* A group's work: the block at (row, col) of one product, and the terms from `first` to `end`. */
struct job {
    int product, row, col, split, first, end;
};

int job_count(int m, int n, int k, int batch, int span) {
    return batch * cdiv(k, span) * cdiv(m, ROWS) * cdiv(n, COLS);
}

job job_of(int nth, int m, int n, int k, int span) {
    int blocks = cdiv(m, ROWS) * cdiv(n, COLS), splits = cdiv(k, span);
    cell block = in_bands(nth % blocks, cdiv(m, ROWS), cdiv(n, COLS), 8);
    job work;
    work.product = nth / blocks / splits;
    work.row = block.row * ROWS;
    work.col = block.col * COLS;
    work.split = nth / blocks % splits;
    work.first = work.split * span;
    work.end = min(work.first + span, k);
    return work;
}

int corner_of(int line, int term, int cols, bool along_k) {
    return along_k ? corner(line, term, cols) : corner(term, line, cols);
}

/* Adds the product of the two slices in shared memory, where that of b follows that of a. */
#define MULTIPLY_SLICES(sums, slices) \
    EACH(part, DEPTH / 16) { \
        left_tile left[TILES_DOWN]; \
        EACH(i, TILES_DOWN) \
            load_left(left[i], slices, \
                      corner_of(TEAM_ROW + 16 * i, 16 * part, A_COLS, A_ALONG_K != 0), \
                      PITCH(A_COLS), A_ALONG_K != 0); \
        EACH(j, TILES_ACROSS) { \
            right_tile right; \
            load_right(right, slices, \
                       A_ROOM + corner_of(TEAM_COL + 16 * j, 16 * part, B_COLS, B_ALONG_K != 0), \
                       PITCH(B_COLS), B_ALONG_K != 0); \
            EACH(i, TILES_DOWN) \
                sums[i][j] = multiply_add(left[i], right, sums[i][j]); \
        } \
    }

/* Four elements of a row, as far as it has them. WHOLE_VECTORS is 1 where `cols` is a multiple of 4. */
#define STORE_FOUR(b, first, col, cols, v) \
    if (WHOLE_VECTORS != 0) \
        store4(b, (first) + (col), v); \
    else \
        EACH(lane, 4) \
            if ((col) + lane < (cols)) \
                store(b, (first) + (col) + lane, lane_of(v, lane));

/* Stores a team's sums in the m x n matrix that starts at element `first`. */
#define STORE_SUMS(b, first, work, sums) \
    EACH_TILE(i, j) EACH(r, TILE_ROWS) { \
        float4 four = tile_vector(sums[i][j], r); \
        int row = work.row + TEAM_ROW + 16 * i + tile_row(r); \
        int col = work.col + TEAM_COL + 16 * j + tile_vector_col(); \
        if (row < m && col < n) { \
            STORE_FOUR(b, (first) + row * n, col, n, four) \
        } \
    }

/* `partial` has `splits` matrices of `count` elements for each product. */
kernel void join_splits(in float partial[], out T c[], int count, int batch, int splits) {
    GRID_LOOP(nth, batch * cdiv(count, 4)) {
        int product = nth / cdiv(count, 4), at = nth % cdiv(count, 4) * 4;
        float4 total = splat(0.0f);
        for (int split = product * splits; split < (product + 1) * splits; split++)
            total += WHOLE_VECTORS != 0 ? load4(partial, split * count + at)
                                        : LOAD_LANES(partial, split * count + at, count - at, 0.0f);
        STORE_FOUR(c, product * count, at, count, total)
    }
}
