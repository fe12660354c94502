/* Matrices of a half type on their way to tiles. The WG threads of a group carry a slice of one in
 * their registers, as pieces, and then put it into shared memory. There it lies as it did in the
 * matrix, with a spare piece after each row, which spreads the banks. */
#pragma once

#include "chunks.inc"

#define PITCH(cols) ((cols) / 8 + 1)
#define ROOM(rows, cols) ((rows) * PITCH(cols))
#define SHARE(rows, cols) (((rows) * (cols) / 8 + WG - 1) / WG)

/* Where a thread's i-th piece lies in a slice of `cols` columns. Rows of four pieces are stored two
 * at a time, so those two are four apart, where their banks differ. */
int row_of_piece(int i, int cols) {
    int across = cols / 8;
    if (WG % across != 0)
        return int(uint(local_id(0) + i * WG) / uint(across));
    int row = int(uint(local_id(0)) / uint(across));
    return (across == 4 ? (row & ~7) | (row & 1) << 2 | (row >> 1 & 3) : row) + i * (WG / across);
}
int col_of_piece(int i, int cols) {
    int across = cols / 8;
    return 8 * int(uint(local_id(0) + (WG % across != 0 ? i * WG : 0)) % uint(across));
}

/* Reads the slice with its corner at (top, left) of a matrix that starts at element `first`. To spare
 * a branch, what lies outside the matrix is read as some other part of it, or as zeros. */
#define FETCH(held, rows, cols, b, first, top, left, height, width) \
    EACH(i, SHARE(rows, cols)) { \
        int row_start = (first) + min((top) + row_of_piece(i, cols), (height) - 1) * (width); \
        held[i] = PIECE_IN_ROW(b, row_start, (left) + col_of_piece(i, cols), width); \
    }
#if ALIGNED
#define PIECE_IN_ROW(b, first, col, cols) load_piece(b, (first) + min(col, (cols) - 8))
#else
#define PIECE_IN_ROW(b, first, col, cols) packed_chunk(LOAD_IN_ROW(b, first, col, cols, 0.0f))
#endif

/* Puts zeros in all but the first `height` rows and `width` columns. */
#define TRIM(held, rows, cols, height, width) \
    EACH(i, SHARE(rows, cols)) \
        held[i] = piece_or_zeros(row_of_piece(i, cols) < (height) && col_of_piece(i, cols) < (width), \
                                 held[i]);

#define STASH(held, rows, cols, to, first) \
    EACH(i, SHARE(rows, cols)) \
        if ((rows) * (cols) / 8 % WG == 0 || row_of_piece(i, cols) < (rows)) \
            to[(first) + row_of_piece(i, cols) * PITCH(cols) + col_of_piece(i, cols) / 8] = held[i];

/* Of the tile with its corner at (row, col) of a slice. */
int corner(int row, int col, int cols) { return row * PITCH(cols) + col / 8; }

int team_id() { return int(uint(local_id(0)) / uint(TILE_TEAM)); }

struct cell {
    int row, col;
};

/* The n-th cell of a grid, in an order that goes down bands of rows. The groups that run together
 * then share what the cache holds. */
cell in_bands(int nth, int rows, int cols, int band) {
    int top = nth / (band * cols) * band, height = min(band, rows - top);
    cell at;
    at.row = top + (nth - top * cols) % height;
    at.col = (nth - top * cols) / height;
    return at;
}
