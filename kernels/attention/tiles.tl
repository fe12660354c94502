/* tlbench
op: attention
dtype: [f16, bf16]
define:
  ALIGNED: 1
  DIM: 16 * cdiv(dim, 16)
  DOWN: "rows <= 16 ? 1 : rows <= 32 ? 2 : lengthy && DIM > 64 ? 8 : 4"
  ACROSS: "DOWN > 2 || DIM == 16 ? 1 : brief && DOWN == 1 && DIM >= 64 || DIM > 128 ? 4 / DOWN : 2"
  STRIPS: "lengthy && DIM <= 64 ? 2 : 1"
  KEYS: "(lengthy || brief) && DIM <= 128 ? 64 : 32"
  WG: 32 * DOWN * ACROSS
  SPLIT: splits > 1
  JOINERS: "rows <= 32 ? 8 : 1"
let:
  # The heads that share a cache make one unit, unless each has queries enough for its own groups.
  sharing: "q_len >= 64 ? 1 : heads / kv_heads"
  rows: sharing * q_len
  units: batch * heads / sharing
  lengthy: rows > 64 && kv_len > 512
  brief: rows <= 32 && kv_len <= 512 && units <= compute_units # where latency is all
  blocks: units * cdiv(rows, 16 * DOWN * STRIPS)
  fill: compute_units * 256 / WG
  least_span: "rows <= 32 ? 128 : 512"
  span: KEYS * cdiv(cdiv(kv_len, KEYS), max(1, min(fill / blocks, kv_len / least_span)))
  splits: cdiv(kv_len, span)
  parts: SPLIT * splits * units * rows
  ANYWHERE: 0 # -D ANYWHERE=1 also checks it where tiles are plain arithmetic
require:
  - has_matrix_units || ANYWHERE
  - dim % 8 == 0 && dim <= 256 && (units <= 2048 || kv_len * dim >= 1024)
scratch: {partial: "f32[parts * dim]", statistics: "f32[parts * 2]"}
align: 16
launch:
  - entry: attend
    args: q, k, v, o, partial, statistics, units, units / (batch * kv_heads), rows, q_len, kv_len,
      kv_cap, dim, causal, span
    groups: min(blocks * splits, max_groups)
    local: WG
  - entry: join_splits
    args: partial, statistics, o, units * rows, dim, splits
    groups: SPLIT * min(cdiv(units * rows * dim / 4 * JOINERS, 128), max_groups)
    local: 128
*/
/* Both products on tiles, with an online softmax between them, KEYS keys at a time. The teams of a
 * group stand in a grid: DOWN of them have STRIPS tiles of queries each, and where queries are few,
 * ACROSS of them share the channels of the output. Where groups are too few to fill the device,
 * they split the keys, and a second pass joins their sums. */
#include "../shared/slices.inc"
#include "rows.inc"

#define QUERIES (16 * DOWN * STRIPS)
#define DIM_TILES (DIM / 16)
#define KEY_TILES (KEYS / 16)
#define OWN_TILES ((DIM_TILES + ACROSS - 1) / ACROSS) /* of a strip's output, in one team */
#define OWN_CHANNEL(j) (16 * (team_id() / DOWN * OWN_TILES + (j)))
#define OWN_QUERY(s) (16 * (team_id() % DOWN * STRIPS + (s)))
#define EACH_ROW(s, r) EACH(s, STRIPS) EACH(r, TILE_ROWS)
#define VALUES ROOM(KEYS, DIM) /* where they start in shared memory, after the keys */
#define BATCH (QUERIES < 2 * KEYS ? QUERIES : 2 * KEYS) /* the queries that fit there at once */

#define FETCH_CACHE(key) \
    FETCH(next_keys, KEYS, DIM, k, cache, key, 0, kv_len, dim) \
    FETCH(next_values, KEYS, DIM, v, cache, key, 0, kv_len, dim)

/* A unit has `rows` queries, and `units_a_cache` of them share keys and values. */
kernel void attend(in T q[], in T k[], in T v[], out T o[], out float partial[],
                   out float statistics[], int units, int units_a_cache, int rows, int q_len,
                   int kv_len, int kv_cap, int dim, int causal, int span) {
    shared piece slices[2 * VALUES];
    float scale = LOG2_E * rsqrt(float(dim));
    int blocks = cdiv(rows, QUERIES), splits = cdiv(kv_len, span);

    for (int job = group_id(0); job < units * blocks * splits; job += group_count(0)) {
        /* Late queries see the most keys, so they start first. */
        cell block = in_bands(job / splits, units, blocks, 32);
        int unit = block.row, first_row = (blocks - 1 - block.col) * QUERIES, split = job % splits;
        /* A block that runs into the next head has both the last query and the first. */
        int earliest = first_row % q_len, latest = earliest + min(QUERIES, rows - first_row) - 1;
        int seen_by_all = visible_keys(latest < q_len ? earliest : 0, q_len, kv_len, causal);
        int seen_by_any = visible_keys(min(latest, q_len - 1), q_len, kv_len, causal);
        int end = min((split + 1) * span, seen_by_any);
        int cache = unit / units_a_cache * kv_cap * dim;
        piece next_keys[SHARE(KEYS, DIM)], next_values[SHARE(KEYS, DIM)];
        FETCH_CACHE(split * span)

        left_tile queries[STRIPS][DIM_TILES];
        piece given[QUERIES / BATCH][SHARE(BATCH, DIM)];
        EACH(turn, QUERIES / BATCH) {
            FETCH(given[turn], BATCH, DIM, q, unit * rows * dim, first_row + turn * BATCH, 0,
                  rows, dim)
        }
        EACH(turn, QUERIES / BATCH) {
            TRIM(given[turn], BATCH, DIM, BATCH, dim)
            barrier();
            STASH(given[turn], BATCH, DIM, slices, 0)
            barrier();
            EACH(s, STRIPS) EACH(d, DIM_TILES)
                if (QUERIES == BATCH || OWN_QUERY(s) / BATCH == turn)
                    load_left(queries[s][d], slices, corner(OWN_QUERY(s) % BATCH, 16 * d, DIM),
                              PITCH(DIM), true);
        }

        /* `top` is scaled. A thread's `total` holds only the weights of its own columns. */
        sum_tile sums[STRIPS][OWN_TILES];
        float top[STRIPS][TILE_ROWS], total[STRIPS][TILE_ROWS];
        int visible[STRIPS][TILE_ROWS];
        EACH(s, STRIPS) EACH(j, OWN_TILES) sums[s][j] = zero_tile();
        EACH_ROW(s, r) {
            top[s][r] = -FLT_MAX; /* not -INFINITY: a query may see no key of a split */
            total[s][r] = 0.0f;
            int row = first_row + OWN_QUERY(s) + tile_row(r);
            visible[s][r] = visible_keys(row, q_len, kv_len, causal);
        }

        for (int key = split * span; key < end; key += KEYS) {
            barrier();
            STASH(next_keys, KEYS, DIM, slices, 0)
            STASH(next_values, KEYS, DIM, slices, VALUES)
            barrier();
            if (key + KEYS < end) {
                FETCH_CACHE(key + KEYS)
            }

            sum_tile scores[STRIPS][KEY_TILES];
            EACH(s, STRIPS) EACH(j, KEY_TILES) scores[s][j] = zero_tile();
            EACH(d, DIM_TILES) EACH(j, KEY_TILES) {
                right_tile keys;
                load_right(keys, slices, corner(16 * j, 16 * d, DIM), PITCH(DIM), true);
                EACH(s, STRIPS) scores[s][j] = multiply_add(queries[s][d], keys, scores[s][j]);
            }

            if (key + KEYS > seen_by_all)
                EACH_ROW(s, r) EACH(j, KEY_TILES) EACH(c, TILE_COLS) {
                    bool seen = 16 * j + tile_col(c) < visible[s][r] - key;
                    tile_at(scores[s][j], r, c) = seen ? tile_at(scores[s][j], r, c) : -INFINITY;
                }

            EACH_ROW(s, r) {
                float most = -INFINITY;
                EACH(j, KEY_TILES) EACH(c, TILE_COLS) most = max(most, tile_at(scores[s][j], r, c));
                most = tile_row_max(most);
                most = max(top[s][r], scale * most);
                float kept = exp2(top[s][r] - most);
                top[s][r] = most;
                total[s][r] *= kept;
                EACH(j, OWN_TILES) EACH(c, TILE_COLS) tile_at(sums[s][j], r, c) *= kept;
                EACH(j, KEY_TILES) EACH(c, TILE_COLS) {
                    float weight = exp2(fma(tile_at(scores[s][j], r, c), scale, -most));
                    tile_at(scores[s][j], r, c) = weight;
                    total[s][r] += weight;
                }
            }

            EACH(part, KEY_TILES) {
                left_tile weights[STRIPS];
                EACH(s, STRIPS) weights[s] = left_of(scores[s][part]);
                EACH(j, OWN_TILES) {
                    right_tile values;
                    int at = VALUES + corner(16 * part, min(OWN_CHANNEL(j), DIM - 16), DIM);
                    load_right(values, slices, at, PITCH(DIM), false);
                    EACH(s, STRIPS) sums[s][j] = multiply_add(weights[s], values, sums[s][j]);
                }
            }
        }

        EACH_ROW(s, r) {
            int row = first_row + OWN_QUERY(s) + tile_row(r);
            int part = (unit * rows + row) * splits + split;
            float weight = tile_row_sum(total[s][r]), share = 1.0f / weight;
            EACH(j, OWN_TILES) {
                float4 four = tile_vector(sums[s][j], r);
                int channel = OWN_CHANNEL(j) + tile_vector_col();
                if (row < rows && channel < dim) {
#if SPLIT
                    store4(partial, part * dim + channel, four);
                    if (j == 0 && channel == 0) {
                        store(statistics, 2 * part, top[s][r]);
                        store(statistics, 2 * part + 1, weight);
                    }
#else
                    store4(o, part * dim + channel, four * share);
#endif
                }
            }
        }
    }
}

/* JOINERS threads make four channels of a row, and divide its splits between them. */
kernel void join_splits(in float partial[], in float statistics[], out T o[], int rows, int dim,
                        int splits) {
    int at_once = 4 * local_size(0) / JOINERS;
    for (int block = group_id(0); block < cdiv(rows * dim, at_once); block += group_count(0)) {
        int wanted = block * at_once + local_id(0) / JOINERS * 4, at = min(wanted, rows * dim - 4);
        float top = -FLT_MAX, total = 0.0f;
        float4 sums = splat(0.0f);
        for (int split = local_id(0) % JOINERS; split < splits; split += JOINERS) {
            int part = at / dim * splits + split;
            float part_top = load(statistics, 2 * part), higher = max(top, part_top);
            float kept = exp2(top - higher), added = exp2(part_top - higher);
            total = total * kept + load(statistics, 2 * part + 1) * added;
            sums = sums * kept + load4(partial, part * dim + at % dim) * added;
            top = higher;
        }
        float kept = exp2(top - team_max(top, JOINERS));
        sums *= kept / team_sum(total * kept, JOINERS);
        sums.x = team_sum(sums.x, JOINERS);
        sums.y = team_sum(sums.y, JOINERS);
        sums.z = team_sum(sums.z, JOINERS);
        sums.w = team_sum(sums.w, JOINERS);
        if (local_id(0) % JOINERS == 0 && wanted == at)
            store4(o, at, sums);
    }
}
