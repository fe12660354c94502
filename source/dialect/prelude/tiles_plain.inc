/* Tiles without matrix units. A thread has two rows and four adjacent columns of the sums. Its
 * operands are all 16 terms of those lines, so a product needs no other thread. */
#define TILE_TEAM 32
#define TILE_ROWS 2
#define TILE_COLS 4
#define tile_row(r) ((local_id(0) >> 2 & 7) + 8 * (r))
#define tile_col(c) (4 * (local_id(0) & 3) + (c))
#define tile_at(t, r, c) (t).tl_at[4 * (r) + (c)]
#define tile_vector(t, r) float4(tile_at(t, r, 0), tile_at(t, r, 1), tile_at(t, r, 2), tile_at(t, r, 3))
#define tile_vector_col() tile_col(0)
#define tile_row_sum(v) team_sum(v, 4)
#define tile_row_max(v) team_max(v, 4)

struct tl_sum_tile {
    float tl_at[8];
};
/* Two pieces for each line. */
struct tl_left_tile {
    piece tl_at[2 * TILE_ROWS];
};
struct tl_right_tile {
    piece tl_at[2 * TILE_COLS];
};
#ifdef TL_OPENCL
#define TL_STRUCT struct
#else
#define TL_STRUCT
#endif
#define sum_tile TL_STRUCT tl_sum_tile
#define left_tile TL_STRUCT tl_left_tile
#define right_tile TL_STRUCT tl_right_tile

TL_FUNCTION sum_tile tl_zero_tile() {
    sum_tile zeros;
    TL_UNROLL for (int i = 0; i < 8; i++)
        zeros.tl_at[i] = 0.0f;
    return zeros;
}
#define zero_tile() tl_zero_tile()

TL_FUNCTION uint tl_half_of(piece p, int i) {
    uint word = (i & 4) == 0 ? ((i & 2) == 0 ? p.x : p.y) : ((i & 2) == 0 ? p.z : p.w);
    return word >> (16 * (i & 1)) & 0xffffu;
}
#define TL_WORD_DOWN(from, at, pitch, i, line) \
    (tl_half_of(from[(at) + (i) * (pitch)], line) | tl_half_of(from[(at) + (i + 1) * (pitch)], line) << 16)
#define TL_LOAD(to, count, line_of, from, first, pitch, along_terms) \
    do { \
        TL_UNROLL for (int tl_i = 0; tl_i < 2 * count; tl_i++) { \
            int tl_line = line_of(tl_i >> 1); \
            int tl_top = (first) + 8 * (tl_i & 1) * (pitch) + (tl_line >> 3); \
            if (along_terms) \
                (to).tl_at[tl_i] = from[(first) + tl_line * (pitch) + (tl_i & 1)]; \
            else \
                (to).tl_at[tl_i] = tl_piece_of(TL_WORD_DOWN(from, tl_top, pitch, 0, tl_line), \
                                               TL_WORD_DOWN(from, tl_top, pitch, 2, tl_line), \
                                               TL_WORD_DOWN(from, tl_top, pitch, 4, tl_line), \
                                               TL_WORD_DOWN(from, tl_top, pitch, 6, tl_line)); \
        } \
    } while (false)
#define load_left(to, from, first, pitch, along_terms) \
    TL_LOAD(to, TILE_ROWS, tile_row, from, first, pitch, along_terms)
#define load_right(to, from, first, pitch, along_terms) \
    TL_LOAD(to, TILE_COLS, tile_col, from, first, pitch, along_terms)

#define TL_STREAM(count, line_of, early, late, b, first, pitch, lines) \
    do { \
        TL_UNROLL for (int tl_i = 0; tl_i < 2 * count; tl_i++) { \
            int tl_start = (first) + min(line_of(tl_i >> 1), (lines) - 1) * (pitch); \
            (early).tl_at[tl_i] = load_piece(b, tl_start + 8 * (tl_i & 1)); \
            (late).tl_at[tl_i] = load_piece(b, tl_start + 8 * (tl_i & 1) + 16); \
        } \
    } while (false)
#define stream_left(early, late, b, first, pitch, lines) \
    TL_STREAM(TILE_ROWS, tile_row, early, late, b, first, pitch, lines)
#define stream_right(early, late, b, first, pitch, lines) \
    TL_STREAM(TILE_COLS, tile_col, early, late, b, first, pitch, lines)

TL_FUNCTION float tl_dot_pieces(piece a, piece b) {
    float4 terms = unpack_low(a) * unpack_low(b) + unpack_high(a) * unpack_high(b);
    return (terms.x + terms.y) + (terms.z + terms.w);
}
TL_FUNCTION sum_tile tl_multiply_add(left_tile left, right_tile right, sum_tile sums) {
    TL_UNROLL for (int i = 0; i < 8; i++)
        sums.tl_at[i] += tl_dot_pieces(left.tl_at[2 * (i >> 2)], right.tl_at[2 * (i & 3)]) +
                         tl_dot_pieces(left.tl_at[2 * (i >> 2) + 1], right.tl_at[2 * (i & 3) + 1]);
    return sums;
}
#define multiply_add(left, right, sums) tl_multiply_add(left, right, sums)

#if TL_USES_LEFT_OF
#ifdef TL_OPENCL
#define left_of(t) tl_left_of(t, tl_exchanged)
TL_FUNCTION __attribute__((always_inline)) left_tile tl_left_of(sum_tile t,
                                                                __local piece *tl_exchanged) {
#else
TL_SHARED piece tl_exchanged[TL_GROUP_SIZE];
#define left_of(t) tl_left_of(t)
TL_FUNCTION left_tile tl_left_of(sum_tile t) {
#endif
    int first = local_id(0) & ~3;
    tl_exchanged[local_id(0)] = pack_piece(tile_vector(t, 0), tile_vector(t, 1));
    barrier();
    piece a = tl_exchanged[first], b = tl_exchanged[first + 1];
    piece c = tl_exchanged[first + 2], d = tl_exchanged[first + 3];
    barrier();
    left_tile left;
    left.tl_at[0] = tl_piece_of(a.x, a.y, b.x, b.y);
    left.tl_at[1] = tl_piece_of(c.x, c.y, d.x, d.y);
    left.tl_at[2] = tl_piece_of(a.z, a.w, b.z, b.w);
    left.tl_at[3] = tl_piece_of(c.z, c.w, d.z, d.w);
    return left;
}
#endif
