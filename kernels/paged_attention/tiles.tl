/* tlbench
op: paged_attention
dtype: [f16, bf16]
define:
  ALIGNED: 1
  DIM: 16 * cdiv(dim, 16)
  DOWN: "rows <= 16 ? 1 : rows <= 32 ? 2 : 4"
  ACROSS: "DOWN > 2 || DIM == 16 ? 1 : DIM > 128 ? 4 / DOWN : 2"
  KEYS: "WG > 32 && DIM <= 64 ? 64 : 32"
  WG: 32 * DOWN * ACROSS
  CAPPED: softcap > 0
  SETUP: 2
  SPLIT: q_max == 1 || rows <= 64
  LEAST_PARTS: 2
  JOINERS: "shares > 16 * seqs ? 16 : shares > seqs ? 4 : 1"
let:
  shortest: min_len
  rows: q_max * heads / kv_heads
  blocks: kv_heads * cdiv(rows, 16 * DOWN)
  RESIDENT: 256 # threads of a compute unit
  fill: max(1, min(compute_units * RESIDENT / WG / blocks, seqs * cdiv(max_pages * page_size, 128)))
  shares: "SPLIT ? fill : seqs"
  part_rows: SPLIT * (shares + seqs) * kv_heads * rows
  ANYWHERE: 0 # -D ANYWHERE=1 also checks it where tiles are plain arithmetic
require:
  - has_matrix_units || ANYWHERE
  - dim % 8 == 0 && dim <= 256
scratch: {partial: "f32[part_rows * dim]", statistics: "f32[part_rows * 2]", parts: "i32[2 * seqs]"}
align: 16
launch:
  - entry: attend
    args: q, k, v, table, lens, q_starts, sinks, o, lse, partial, statistics, parts, seqs, shares, q_max,
      heads, kv_heads, dim, page_size, max_pages, scale * k_scale, v_scale, window, softcap, has_sinks, base2
    groups: min(blocks * shares, max_groups)
    local: WG
  - entry: join_parts
    args: partial, statistics, parts, q_starts, o, lse, seqs, q_max, heads, kv_heads, dim, v_scale, base2
    groups: SPLIT * min(cdiv(seqs * q_max * heads * dim / 4 * JOINERS, 128), max_groups)
    local: 128
*/
/* Both products on tiles, with an online softmax between them, KEYS keys at a time. DOWN teams have a
 * tile of queries each, and where those are few, ACROSS teams share the channels of the output. With
 * SPLIT the groups take equal shares of the batch's keys, and otherwise a sequence each. */
#include "../shared/slices.inc"
#include "shares.inc"

#define QUERIES (16 * DOWN)
#define DIM_TILES (DIM / 16)
#define KEY_TILES (KEYS / 16)
#define OWN_TILES ((DIM_TILES + ACROSS - 1) / ACROSS) /* of the output, in one team */
#define OWN_CHANNEL(j) (16 * (team_id() / DOWN * OWN_TILES + (j)))
#define OWN_QUERY (16 * (team_id() % DOWN))
#define VALUES ROOM(KEYS, DIM) /* where they start in shared memory, after the keys */
#define EACH_SCORE EACH(r, TILE_ROWS) EACH(j, KEY_TILES) EACH(c, TILE_COLS)
#define SCORE tile_at(scores[j], r, c)

/* A thread looks up one key of the turn from `key` on. Keys from `end` on repeat the last. Its page is
 * not used until a turn later, so that nothing waits for it. */
#define OWN_KEY(key) uint(min((key) + local_id(0) % KEYS, end - 1))
#define PAGE_FROM(key) load(table, w.seq * max_pages + int(OWN_KEY(key) / uint(page_size)))
#define NOTE_LINE(page, key) \
    if (local_id(0) < KEYS) \
        lines[local_id(0)] = ((page * page_size + int(OWN_KEY(key) % uint(page_size))) * kv_heads + kv_head) * dim;
#define FETCH_LINES \
    EACH(i, SHARE(KEYS, DIM)) { \
        int at = lines[min(row_of_piece(i, DIM), KEYS - 1)] + min(col_of_piece(i, DIM), dim - 8); \
        next_keys[i] = load_piece(k, at); \
        next_values[i] = load_piece(v, at); \
    }

kernel void attend(in T q[], in T k[], in T v[], in int table[], in int lens[], in int q_starts[],
                   in float sinks[], out T o[], out float lse[], out float partial[],
                   out float statistics[], out int parts[], int seqs, int shares, int q_max, int heads,
                   int kv_heads, int dim, int page_size, int max_pages, float scale, float v_scale,
                   int window, float softcap, int has_sinks, int base2) {
    shared piece slices[2 * VALUES];
    shared int lines[KEYS];
    shared int costs[WG];
    int sharing = heads / kv_heads, blocks = cdiv(q_max * sharing, QUERIES);

    for (int job = group_id(0); job < kv_heads * shares * blocks; job += group_count(0)) {
        /* Late queries see the most keys, so they start first. */
        int kv_head = job % kv_heads, first_row = (blocks - 1 - job / kv_heads / shares) * QUERIES;
        walk w;
        w.share = job / kv_heads % shares;
#if SPLIT
        FIND_SHARE(w, shares)
#else
        w.seq = w.share, w.share = 0, w.start = 0, w.length = COST_OF(w.seq);
#endif
        for (int cost = 0; goes_on(w, seqs); w.start += cost, w.seq++) {
            cost = COST_OF(w.seq);
            if (SPLIT != 0 && is_first(w) && kv_head + first_row + local_id(0) == 0) {
                NOTE_PARTS(w, cost)
            }
            int rows = QUERIES_OF(w.seq) * sharing, first_token = FIRST_TOKEN(w.seq);
            if (!is_reached(w, cost) || first_row >= rows)
                continue;

            /* A row sees the keys before `cached + row / sharing + 1`. */
            int cached = load(lens, w.seq) - rows / sharing;
            int earliest_end = cached + first_row / sharing + 1;
            int latest_end = cached + (min(first_row + QUERIES, rows) - 1) / sharing + 1;
            int origin = first_key(SPLIT != 0 ? cached + 1 : earliest_end, window);
            int begin = origin + KEYS * first_turn(w), end = min(origin + KEYS * end_turn(w, cost), latest_end);
            int page = 0, next_page = 0;
            if (begin < end)
                page = PAGE_FROM(begin), next_page = PAGE_FROM(begin + KEYS);
            piece given[SHARE(QUERIES, DIM)];
            EACH(i, SHARE(QUERIES, DIM)) {
                int row = min(first_row + row_of_piece(i, DIM), rows - 1);
                int place = place_of_row(row, first_token, kv_head, heads, kv_heads);
                given[i] = PIECE_IN_ROW(q, place * dim, col_of_piece(i, DIM), dim);
            }
            TRIM(given, QUERIES, DIM, QUERIES, dim)
            barrier();
            STASH(given, QUERIES, DIM, slices, 0)
            NOTE_LINE(page, begin)
            barrier();
            piece next_keys[SHARE(KEYS, DIM)], next_values[SHARE(KEYS, DIM)];
            FETCH_LINES
            left_tile queries[DIM_TILES];
            EACH(d, DIM_TILES) load_left(queries[d], slices, corner(OWN_QUERY, 16 * d, DIM), PITCH(DIM), true);

            /* `top` is in powers of two. A thread's `total` holds only the weights of its own columns. */
            sum_tile sums[OWN_TILES];
            float top[TILE_ROWS], total[TILE_ROWS];
            int seen_from[TILE_ROWS], seen_to[TILE_ROWS];
            EACH(j, OWN_TILES) sums[j] = zero_tile();
            EACH(r, TILE_ROWS) {
                int row = min(first_row + OWN_QUERY + tile_row(r), rows - 1);
                seen_to[r] = cached + row / sharing + 1;
                seen_from[r] = first_key(seen_to[r], window);
                top[r] = -FLT_MAX, total[r] = 0.0f; /* not -INFINITY: a part may have no keys */
                if (has_sinks != 0 && is_first(w)) {
                    top[r] = LOG2_E * load(sinks, kv_head * sharing + row % sharing);
                    total[r] = tile_col(0) == 0 ? 1.0f : 0.0f;
                }
            }

            for (int key = begin; key < end; key += KEYS) {
                barrier();
                STASH(next_keys, KEYS, DIM, slices, 0)
                STASH(next_values, KEYS, DIM, slices, VALUES)
                NOTE_LINE(next_page, key + KEYS)
                barrier();
                if (key + KEYS < end) {
                    FETCH_LINES
                    next_page = PAGE_FROM(key + 2 * KEYS);
                }

                sum_tile scores[KEY_TILES];
                EACH(j, KEY_TILES) scores[j] = zero_tile();
                EACH(d, DIM_TILES) EACH(j, KEY_TILES) {
                    right_tile keys;
                    load_right(keys, slices, corner(16 * j, 16 * d, DIM), PITCH(DIM), true);
                    scores[j] = multiply_add(queries[d], keys, scores[j]);
                }

                EACH_SCORE SCORE = CAPPED != 0 ? LOG2_E * capped(scale * SCORE, softcap) : LOG2_E * scale * SCORE;
                if (key + KEYS > earliest_end || key < first_key(latest_end, window))
                    EACH_SCORE {
                        int nth = key + 16 * j + tile_col(c);
                        SCORE = nth >= seen_from[r] && nth < seen_to[r] ? SCORE : -INFINITY;
                    }

                EACH(r, TILE_ROWS) {
                    float most = top[r];
                    EACH(j, KEY_TILES) EACH(c, TILE_COLS) most = max(most, SCORE);
                    most = tile_row_max(most);
                    float kept = exp2(top[r] - most);
                    top[r] = most;
                    total[r] *= kept;
                    EACH(j, OWN_TILES) EACH(c, TILE_COLS) tile_at(sums[j], r, c) *= kept;
                    EACH(j, KEY_TILES) EACH(c, TILE_COLS) {
                        SCORE = exp2(SCORE - most);
                        total[r] += SCORE;
                    }
                }

                EACH(part, KEY_TILES) {
                    left_tile weights = left_of(scores[part]);
                    EACH(j, OWN_TILES) {
                        right_tile values;
                        int at = VALUES + corner(16 * part, min(OWN_CHANNEL(j), DIM - 16), DIM);
                        load_right(values, slices, at, PITCH(DIM), false);
                        sums[j] = multiply_add(weights, values, sums[j]);
                    }
                }
            }

            EACH(r, TILE_ROWS) {
                int row = first_row + OWN_QUERY + tile_row(r);
                int place = place_of_row(row, first_token, kv_head, heads, kv_heads);
                int part = ((w.share + w.seq) * kv_heads + kv_head) * q_max * sharing + row;
                float weight = tile_row_sum(total[r]), factor = v_scale * inverse_or_zero(weight);
                EACH(j, OWN_TILES) {
                    float4 four = tile_vector(sums[j], r);
                    int channel = OWN_CHANNEL(j) + tile_vector_col();
                    if (row < rows && channel < dim) {
                        if (SPLIT == 0 || is_whole_sequence(w, cost)) {
                            store4(o, place * dim + channel, four * factor);
                            if (j == 0 && channel == 0)
                                store(lse, place, lse_of(top[r], weight, base2));
                        } else {
                            store4(partial, part * dim + channel, four);
                            if (j == 0 && channel == 0) {
                                store(statistics, 2 * part, top[r]);
                                store(statistics, 2 * part + 1, weight);
                            }
                        }
                    }
                }
            }
        }
    }
}
