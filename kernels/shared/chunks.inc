/* Sixteen bytes at a time, the most that a thread can move at once: four elements of f32, or eight
 * of a half type. Nothing depends on `high` in f32, so compilers drop it. */
#pragma once

#include "vectors.inc"

#define EACH(i, count) unroll for (int i = 0; i < (count); i++)

struct chunk {
    float4 low, high;
};

chunk chunk_of(float4 low, float4 high) {
    chunk v;
    v.low = low;
    v.high = high;
    return v;
}
chunk all_of(float value) { return chunk_of(splat(value), splat(value)); }
float element_of(chunk v, int i) { return i < 4 ? lane_of(v.low, i) : lane_of(v.high, i - 4); }
chunk plus(chunk a, chunk b) { return chunk_of(a.low + b.low, a.high + b.high); }
chunk times(chunk a, chunk b) { return chunk_of(a.low * b.low, a.high * b.high); }
chunk shifted(chunk v, float by) { return plus(v, all_of(by)); }
chunk scaled(chunk v, float by) { return times(v, all_of(by)); }
#define MAP(f, v) chunk_of(MAP4(f, (v).low), MAP4(f, (v).high))

#ifdef TLBENCH_F32
#define CHUNK 4
float sum_of(chunk v) { return sum_lanes(v.low); }
float max_of(chunk v) { return max_lanes(v.low); }
#define LOAD_CHUNK(b, at) chunk_of(load4(b, at), splat(0.0f))
#define STORE_CHUNK(b, at, v) store4(b, at, (v).low)
#else
#define CHUNK 8
float sum_of(chunk v) { return sum_lanes(v.low + v.high); }
float max_of(chunk v) { return max_lanes(larger(v.low, v.high)); }
chunk unpacked(piece p) { return chunk_of(unpack_low(p), unpack_high(p)); }
piece packed_chunk(chunk v) { return pack_piece(v.low, v.high); }
#define LOAD_CHUNK(b, at) unpacked(load_piece(b, at))
#define STORE_CHUNK(b, at, v) store_piece(b, at, packed_chunk(v))
#endif

/* The chunk at column `col` of a row that starts at element `first`. Columns before 0 and from
 * `cols` on are read as `fill`, and not written. A header defines ALIGNED as 1 where `first`, `col`
 * and `cols` are always multiples of CHUNK. */
#if ALIGNED
chunk chunk_or(bool exists, chunk v, float fill) {
    return chunk_of(or_fill(exists, v.low, fill), or_fill(exists, v.high, fill));
}
#define LOAD_IN_ROW(b, first, col, cols, fill) \
    chunk_or((col) < (cols), LOAD_CHUNK(b, (first) + min(col, (cols) - CHUNK)), fill)
#define STORE_IN_ROW(b, first, col, cols, v) \
    if ((col) < (cols)) \
        STORE_CHUNK(b, (first) + (col), v);
#else
bool is_whole(int first, int col, int cols) {
    return col >= 0 && col <= cols - CHUNK && ((first + col) & (CHUNK - 1)) == 0;
}
#define ONE_IN_ROW(b, first, col, cols, fill) \
    (uint(col) < uint(cols) ? load(b, (first) + (col)) : float(fill))
#define FOUR_IN_ROW(b, first, col, cols, fill) \
    float4(ONE_IN_ROW(b, first, col, cols, fill), ONE_IN_ROW(b, first, (col) + 1, cols, fill), \
           ONE_IN_ROW(b, first, (col) + 2, cols, fill), ONE_IN_ROW(b, first, (col) + 3, cols, fill))
#define LOAD_IN_ROW(b, first, col, cols, fill) \
    (is_whole(first, col, cols) ? LOAD_CHUNK(b, (first) + (col)) \
                                : chunk_of(FOUR_IN_ROW(b, first, col, cols, fill), \
                                           FOUR_IN_ROW(b, first, (col) + 4, cols, fill)))
#define STORE_IN_ROW(b, first, col, cols, v) \
    { \
        chunk stored = v; \
        if (is_whole(first, col, cols)) \
            STORE_CHUNK(b, (first) + (col), stored); \
        else \
            for (int one = max(col, 0); one < min((col) + CHUNK, cols); one++) \
                store(b, (first) + one, element_of(stored, one - (col))); \
    }
#endif
