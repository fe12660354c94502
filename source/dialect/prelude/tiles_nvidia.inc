/* What follows from the way in which NVIDIA's matrix units spread a tile over 32 threads. Four
 * neighbours share two rows that lie 8 apart, and each has two pairs of columns that lie 8 apart. */
#define TILE_TEAM 32
#define TILE_ROWS 2
#define TILE_COLS 4
#define tile_row(r) ((local_id(0) >> 2 & 7) + 8 * (r))
#define tile_col(c) (2 * (local_id(0) & 3) + ((c) & 1) + 8 * ((c) >> 1))

#if TL_USES_REDUCTION
#define tile_row_sum(v) TL_REDUCE(tl_reduce_team, v, 4, true)
#define tile_row_max(v) TL_REDUCE(tl_reduce_team, v, 4, false)
#endif

/* Two neighbours trade a pair, after which each has four adjacent columns. */
TL_FUNCTION float4 tl_trade_pairs(float a, float b, float c, float d) {
    bool odd = (local_id(0) & 1) != 0;
    float given_first = odd ? a : c, given_second = odd ? b : d;
    float first = subgroup_shuffle_xor(given_first, 1), second = subgroup_shuffle_xor(given_second, 1);
    return float4(odd ? first : a, odd ? second : b, odd ? c : first, odd ? d : second);
}
#define tile_vector(t, r) \
    tl_trade_pairs(tile_at(t, r, 0), tile_at(t, r, 1), tile_at(t, r, 2), tile_at(t, r, 3))
#define tile_vector_col() (8 * (local_id(0) & 1) + 2 * (local_id(0) & 2))

#define TL_ROUNDED(t, r, c) tl_pair(tile_at(t, r, c), tile_at(t, r, c + 1))
#define left_of(t) \
    tl_left_of_words(TL_ROUNDED(t, 0, 0), TL_ROUNDED(t, 1, 0), TL_ROUNDED(t, 0, 2), TL_ROUNDED(t, 1, 2))

/* A thread reads one piece of each of its two lines, and gives half of it to each tile. That mixes
 * the order of the terms, but in the same way for both sides of a product. */
#define TL_STREAM(of_words, early, late, b, first, pitch, lines) \
    do { \
        int tl_start = (first) + 8 * (local_id(0) & 3); \
        piece tl_upper = load_piece(b, tl_start + min(tile_row(0), (lines) - 1) * (pitch)); \
        piece tl_lower = load_piece(b, tl_start + min(tile_row(1), (lines) - 1) * (pitch)); \
        early = of_words(tl_upper.x, tl_lower.x, tl_upper.y, tl_lower.y); \
        late = of_words(tl_upper.z, tl_lower.z, tl_upper.w, tl_lower.w); \
    } while (false)
#define stream_left(early, late, b, first, pitch, lines) \
    TL_STREAM(tl_left_of_words, early, late, b, first, pitch, lines)
#define stream_right(early, late, b, first, pitch, lines) \
    TL_STREAM(tl_right_of_words, early, late, b, first, pitch, lines)
