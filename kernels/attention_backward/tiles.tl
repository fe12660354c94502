/* tlbench
op: attention_backward
dtype: [f16, bf16]
define:
  ALIGNED: 1
  DIM: 16 * cdiv(dim, 16)
  OTHERS: "DIM <= 64 ? 64 : 32"
  WG: 128
let:
  sharing: heads / kv_heads
  ANYWHERE: 0 # -D ANYWHERE=1 also checks it where tiles are plain arithmetic
require:
  - has_matrix_units || ANYWHERE
  - dim % 8 == 0 && dim <= 128 && (batch * heads <= 2048 || kv_len * dim >= 1024)
  - max(kv_len, sharing * q_len) <= 65536
scratch: {statistics: "f32[batch * heads * q_len, 2]"}
align: 16
local: WG
launch:
  - entry: prepare
    args: o, dout, lse, statistics, batch * heads * q_len, dim, base2
    groups: min(cdiv(batch * heads * q_len, 8), max_groups)
  - entry: for_keys
    args: q, k, v, dout, statistics, dk, dv, batch * kv_heads, sharing, q_len, kv_len, dim, causal,
      window, scale
    groups: min(batch * kv_heads * cdiv(kv_len, 64), max_groups)
  - entry: for_queries
    args: q, k, v, dout, statistics, dq, batch * heads, sharing, q_len, kv_len, dim, causal, window,
      scale
    groups: min(batch * heads * cdiv(q_len, 64), max_groups)
*/
/* All products on tiles. Each of a group's four teams holds 16 own rows in registers, and the others
 * pass through shared memory, OTHERS at a time. */
#include "../shared/slices.inc"
#include "blocks.inc"

#define DIM_TILES (DIM / 16)
#define SECOND ROOM(OTHERS, DIM) /* where the others' second vectors start in shared memory */
#define EACH_PAIR(r, c) EACH(r, TILE_ROWS) EACH(c, TILE_COLS)

/* The team's 16 of the 64 rows from `top` on, of a matrix that starts at row `start`. */
#define HOLD(tiles, b, start, top, len) \
    { \
        piece given[SHARE(64, DIM)]; \
        FETCH(given, 64, DIM, b, (start) * dim, top, 0, len, dim) \
        TRIM(given, 64, DIM, 64, dim) \
        barrier(); \
        STASH(given, 64, DIM, slices, 0) \
        barrier(); \
        EACH(d, DIM_TILES) \
            load_left(tiles[d], slices, corner(16 * team_id(), 16 * d, DIM), PITCH(DIM), true); \
    }

#define FETCH_OTHERS(a, b, start, top, len) \
    FETCH(next_a, OTHERS, DIM, a, (start) * dim, top, 0, len, dim) \
    FETCH(next_b, OTHERS, DIM, b, (start) * dim, top, 0, len, dim)
#define STASH_OTHERS \
    STASH(next_a, OTHERS, DIM, slices, 0) \
    STASH(next_b, OTHERS, DIM, slices, SECOND)

/* The dot products of the own rows with the j-th 16 others. */
#define DOT_WITH_OTHERS(sums, tiles, first, j) \
    sum_tile sums = zero_tile(); \
    EACH(d, DIM_TILES) { \
        right_tile others; \
        load_right(others, slices, first + corner(16 * j, 16 * d, DIM), PITCH(DIM), true); \
        sums = multiply_add(tiles[d], others, sums); \
    }

/* Adds `factors` times the j-th 16 others. */
#define MIX_OTHERS(sums, factors, first, j) \
    { \
        left_tile rounded = left_of(factors); \
        EACH(d, DIM_TILES) { \
            right_tile others; \
            load_right(others, slices, first + corner(16 * j, 16 * d, DIM), PITCH(DIM), false); \
            sums[d] = multiply_add(rounded, others, sums[d]); \
        } \
    }

#define STORE_OWN(b, sums, factor, start, top, len) \
    EACH(r, TILE_ROWS) EACH(d, DIM_TILES) { \
        float4 four = tile_vector(sums[d], r); \
        int row = (top) + 16 * team_id() + tile_row(r), channel = 16 * d + tile_vector_col(); \
        if (row < (len) && channel < dim) \
            store4(b, ((start) + row) * dim + channel, four * factor); \
    }

/* Whether every one of so many queries sees every one of so many keys, and all of them exist. */
#define ALL_SEEN(query, queries, key, keys) \
    (query + queries <= q_len && key + keys <= kv_len && SEES(query, key + keys - 1) && \
     SEES(query + queries - 1, key))

kernel void for_keys(in T q[], in T k[], in T v[], in T dout[], in float statistics[], out T dk[],
                     out T dv[], int caches, int sharing, int q_len, int kv_len, int dim, int causal,
                     int window, float scale) {
    shared piece slices[2 * SECOND];
    shared float of_queries[2 * OTHERS];
    for (int job = group_id(0); job < caches * cdiv(kv_len, 64); job += group_count(0)) {
        /* Early keys are seen by the most queries, so they start first. */
        int cache = job % caches, key = job / caches * 64;
        span met = others_met(true, key, min(key + 64, kv_len), q_len, kv_len, causal, window);
        left_tile keys[DIM_TILES], values[DIM_TILES];
        HOLD(keys, k, cache * kv_len, key, kv_len)
        HOLD(values, v, cache * kv_len, key, kv_len)
        sum_tile for_k[DIM_TILES], for_v[DIM_TILES];
        EACH(d, DIM_TILES) for_k[d] = for_v[d] = zero_tile();

        int turns = cdiv(max(met.end - met.first, 1), OTHERS);
        for (int turn = 0; turn < sharing * turns; turn++) {
            int start = (cache * sharing + turn / turns) * q_len;
            int query = met.first + turn % turns * OTHERS;
            piece next_a[SHARE(OTHERS, DIM)], next_b[SHARE(OTHERS, DIM)];
            FETCH_OTHERS(q, dout, start, query, q_len)
            int row = start + min(query + local_id(0) / 2, q_len - 1);
            float statistic = load(statistics, 2 * row + local_id(0) % 2);
            barrier();
            STASH_OTHERS
            if (local_id(0) < 2 * OTHERS)
                of_queries[local_id(0)] = statistic;
            barrier();

            bool all_seen = ALL_SEEN(query, OTHERS, key, 64);
            EACH(j, OTHERS / 16) {
                DOT_WITH_OTHERS(weights, keys, 0, j)
                DOT_WITH_OTHERS(slopes, values, SECOND, j)
                EACH_PAIR(r, c) {
                    int nth = 16 * j + tile_col(c);
                    float weight = exp2(tile_at(weights, r, c) * (scale * LOG2_E) - of_queries[2 * nth]);
                    if (!all_seen &&
                        !(query + nth < q_len && SEES(query + nth, key + 16 * team_id() + tile_row(r))))
                        weight = 0.0f;
                    tile_at(weights, r, c) = weight;
                    tile_at(slopes, r, c) = weight * (tile_at(slopes, r, c) - of_queries[2 * nth + 1]);
                }
                MIX_OTHERS(for_v, weights, SECOND, j)
                MIX_OTHERS(for_k, slopes, 0, j)
            }
        }
        STORE_OWN(dk, for_k, scale, cache * kv_len, key, kv_len)
        STORE_OWN(dv, for_v, 1.0f, cache * kv_len, key, kv_len)
    }
}

kernel void for_queries(in T q[], in T k[], in T v[], in T dout[], in float statistics[], out T dq[],
                        int heads, int sharing, int q_len, int kv_len, int dim, int causal,
                        int window, float scale) {
    shared piece slices[2 * SECOND];
    int blocks = cdiv(q_len, 64);
    for (int job = group_id(0); job < heads * blocks; job += group_count(0)) {
        /* Late queries see the most keys, so they start first. */
        cell block = in_bands(job, heads, blocks, 32);
        int start = block.row * q_len, query = (blocks - 1 - block.col) * 64;
        int cache = block.row / sharing * kv_len;
        span met = others_met(false, query, min(query + 64, q_len), q_len, kv_len, causal, window);
        piece next_a[SHARE(OTHERS, DIM)], next_b[SHARE(OTHERS, DIM)];
        FETCH_OTHERS(k, v, cache, met.first, kv_len)
        left_tile queries[DIM_TILES], douts[DIM_TILES];
        HOLD(queries, q, start, query, q_len)
        HOLD(douts, dout, start, query, q_len)
        sum_tile sums[DIM_TILES];
        EACH(d, DIM_TILES) sums[d] = zero_tile();
        float lse[TILE_ROWS], delta[TILE_ROWS];
        EACH(r, TILE_ROWS) {
            int row = start + min(query + 16 * team_id() + tile_row(r), q_len - 1);
            lse[r] = load(statistics, 2 * row);
            delta[r] = load(statistics, 2 * row + 1);
        }

        for (int key = met.first; key < met.end; key += OTHERS) {
            barrier();
            STASH_OTHERS
            barrier();
            if (key + OTHERS < met.end) {
                FETCH_OTHERS(k, v, cache, key + OTHERS, kv_len)
            }
            bool all_seen = ALL_SEEN(query, 64, key, OTHERS);
            EACH(j, OTHERS / 16) {
                DOT_WITH_OTHERS(weights, queries, 0, j)
                DOT_WITH_OTHERS(slopes, douts, SECOND, j)
                EACH_PAIR(r, c) {
                    int other = key + 16 * j + tile_col(c);
                    float weight = exp2(tile_at(weights, r, c) * (scale * LOG2_E) - lse[r]);
                    if (!all_seen &&
                        !(other < kv_len && SEES(query + 16 * team_id() + tile_row(r), other)))
                        weight = 0.0f;
                    tile_at(slopes, r, c) = weight * (tile_at(slopes, r, c) - delta[r]);
                }
                MIX_OTHERS(sums, slopes, 0, j)
            }
        }
        STORE_OWN(dq, sums, scale, start, query, q_len)
    }
}
