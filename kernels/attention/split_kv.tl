/* tlbench
op: attention
dtype: [f32, f16, bf16]
define:
  LANES: max(pow2(cdiv(dim, 16)), 4)
  OUTPUTS: "kv_len > 16384 ? 16 : 32"
  ALIGNED: dim % 4 == 0
  LANES_FIT: LANES <= subgroup_size
let:
  rows: heads / kv_heads * q_len
  caches: batch * kv_heads
  span: 128 * max(1, min(4, caches * cdiv(rows, 4) * kv_len / (128 * GROUPS)))
  splits: cdiv(kv_len, span)
  parts: batch * heads * q_len * splits
  GROUPS: 1000
tune: {GROUPS: [1000, 500, 2000, 4000]}
require: q_len <= 8 && dim <= 512 && (batch * heads <= 2048 || kv_len * dim >= 1024)
scratch: {sums: "f32[parts * dim]", statistics: "f32[parts * 2]"}
align: 16
local: 128
launch:
  - entry: attend_splits
    args: q, k, v, sums, statistics, caches, rows, q_len, kv_len, kv_cap, dim, causal, span
    groups: min(caches * splits * cdiv(rows, 4), max_groups)
  - entry: join_splits
    args: sums, statistics, o, batch * heads * q_len, dim, splits
    groups: min(cdiv(batch * heads * q_len * dim, OUTPUTS), max_groups)
*/
/* For decoding: a group takes up to 512 keys and four queries that share them, so that a few queries
 * still fill the device. The queries stay in registers, and keys and values go straight there. A
 * second pass joins the splits by their maxima and totals. */
#include "../shared/squares.inc"
#include "rows.inc"

#define WG 128
#define MOST_KEYS 512
#define SLOTS (WG / LANES)    /* keys that are read at once; LANES threads span one */
#define V_LANES (4 * LANES)   /* threads that span a value */
#define V_SLOTS (WG / V_LANES)

#define DEPTH(i) (4 * (thread % LANES + i * LANES))
#define QUERY(row, i) LOAD_IN_MATRIX(q, first_row * dim, row, DEPTH(i), count, dim)
#define QUERIES(i) square_of(QUERY(0, i), QUERY(1, i), QUERY(2, i), QUERY(3, i))
#define START_OF(key) (kv_first + min(key, keys - 1) * dim)
#define KEY(key) \
    square_of(READ(k, START_OF(key), DEPTH(0)), READ(k, START_OF(key), DEPTH(1)), \
              READ(k, START_OF(key), DEPTH(2)), READ(k, START_OF(key), DEPTH(3)))
#define SCORES(key) \
    add_dots(add_dots(add_dots(add_dots(splat(0.0f), q0, key.r0), q1, key.r1), q2, key.r2), q3, key.r3)
#define MASKED(score, i) \
    (split * span + key < min(split * span + keys, visible_keys(first_row + i, q_len, kv_len, causal)) \
         ? score : -INFINITY)
#define VALUE(i) READ(v, START_OF(key + (i) * V_SLOTS), d)
#define VALUES(i) square_of(VALUE(i), VALUE(i + 1), VALUE(i + 2), VALUE(i + 3))
#define MIX_ONE(i, value) mixed = add_outer(mixed, weights[key + (i) * V_SLOTS], value);
#define MIX(i, values) \
    MIX_ONE(i, values.r0) MIX_ONE(i + 1, values.r1) MIX_ONE(i + 2, values.r2) MIX_ONE(i + 3, values.r3)

float4 added(float4 a, float4 b) { return a + b; }

#if defined(TLBENCH_SUBGROUPS) && LANES_FIT
#define SHUFFLES 1
#define PARTIALS (WG / 2)
#define ACROSS(v, mask) \
    float4(subgroup_shuffle_xor(v.x, mask), subgroup_shuffle_xor(v.y, mask), \
           subgroup_shuffle_xor(v.z, mask), subgroup_shuffle_xor(v.w, mask))
/* Of two neighbours, one gets the sum of their `low` and the other that of their `high`. */
#define TRADE(to, low, high, mask) \
    float4 to = (thread & mask) != 0 ? low : high; \
    to = ((thread & mask) != 0 ? high : low) + ACROSS(to, mask);
/* Gives all threads the `combine` of their vectors, as `all`. Two in a row need different `parts`. */
#define REDUCE(all, combine, parts) \
    for (int mask = 1; mask < subgroup_size(); mask *= 2) \
        all = combine(all, ACROSS(all, mask)); \
    if (subgroup_lane() == 0) \
        partial[parts + subgroup_id()] = all; \
    barrier(); \
    all = partial[parts]; \
    for (int other = 1; other < subgroup_count(); other++) \
        all = combine(all, partial[parts + other]);
#else
#define SHUFFLES 0
#define PARTIALS ((WG + SLOTS) * 4 * 2)
#define REDUCE(all, combine, parts) \
    partial[thread] = all; \
    barrier(); \
    for (int other = thread + 8; other < (thread < 8 ? WG : 0); other += 8) \
        all = combine(all, partial[other]); \
    if (thread < 8) \
        partial[WG + thread] = all; \
    barrier(); \
    all = partial[WG]; \
    for (int other = 1; other < 8; other++) \
        all = combine(all, partial[WG + other]);
#endif

/* `rows` queries share each of the `caches`. A split has `span` keys, a multiple of WG. */
kernel void attend_splits(in T q[], in T k[], in T v[], out float sums[], out float statistics[],
                          int caches, int rows, int q_len, int kv_len, int kv_cap, int dim,
                          int causal, int span) {
    shared float4 partial[PARTIALS];
    shared float4 weights[MOST_KEYS]; /* a lane for each query; at the end, the threads' sums */
    int thread = local_id(0), splits = cdiv(kv_len, span), blocks = cdiv(rows, 4);

    for (int job = group_id(0); job < caches * splits * blocks; job += group_count(0)) {
        int split = job / blocks % splits, cache = job / blocks / splits;
        int first_row = cache * rows + job % blocks * 4, count = min(4, rows - job % blocks * 4);
        int kv_first = (cache * kv_cap + split * span) * dim;
        int keys = min(span, kv_len - split * span), padded = cdiv(keys, WG) * WG;

        square q0 = QUERIES(0), q1 = QUERIES(1), q2 = QUERIES(2), q3 = QUERIES(3);
        int turn = 0;
        do {
            int first = turn * 4 * SLOTS + thread / LANES;
            square k0 = KEY(first), k1 = KEY(first + SLOTS);
            square k2 = KEY(first + 2 * SLOTS), k3 = KEY(first + 3 * SLOTS);
#if SHUFFLES
            float4 s0 = SCORES(k0), s1 = SCORES(k1), s2 = SCORES(k2), s3 = SCORES(k3);
            TRADE(early, s0, s1, 1)
            TRADE(late, s2, s3, 1)
            TRADE(scores, early, late, 2)
            unroll for (int mask = 4; mask < LANES; mask *= 2)
                scores += ACROSS(scores, mask);
            if (thread % LANES < 4)
                weights[first + thread % 4 * SLOTS] = scores;
            barrier(); /* threads that keep in step read memory faster */
#else
            /* Turns use the halves of `partial` by turns, and so need one barrier each. */
            int side = (turn & 1) * (WG + SLOTS) * 4;
            int at = side + thread + thread / LANES; /* one gap a key spreads the banks */
            partial[at] = SCORES(k0);
            partial[at + (WG + SLOTS)] = SCORES(k1);
            partial[at + 2 * (WG + SLOTS)] = SCORES(k2);
            partial[at + 3 * (WG + SLOTS)] = SCORES(k3);
            barrier();
            float4 scores = splat(0.0f);
            for (int i = 0; i < (thread < 4 * SLOTS ? LANES : 0); i++)
                scores += partial[side + thread * (LANES + 1) + i];
            if (thread < 4 * SLOTS)
                weights[turn * 4 * SLOTS + thread] = scores;
#endif
            turn++;
        } while (turn * 4 * SLOTS < keys);
        barrier();

        float4 top = splat(-FLT_MAX), totals = splat(0.0f); /* a query may see no key of a split */
        for (int key = thread; key < padded; key += WG) {
            float4 s = weights[key];
            s = float4(MASKED(s.x, 0), MASKED(s.y, 1), MASKED(s.z, 2), MASKED(s.w, 3));
            weights[key] = s;
            top = larger(top, s);
        }
        REDUCE(top, larger, 0)
        for (int key = thread; key < padded; key += WG) {
            float4 p = MAP4(exp2, (weights[key] - top) * (LOG2_E * rsqrt(float(dim))));
            weights[key] = p;
            totals += p;
        }
        REDUCE(totals, added, WG / 4)

        int d = thread % V_LANES * 4;
        square mixed = zero_square();
        for (int first = 0; first < keys; first += 16 * V_SLOTS) {
            int key = first + thread / V_LANES;
            square v0 = VALUES(0), v1 = VALUES(4), v2 = VALUES(8), v3 = VALUES(12);
            MIX(0, v0) MIX(4, v1) MIX(8, v2) MIX(12, v3)
            barrier();
        }
        weights[thread] = mixed.r0;
        weights[WG + thread] = mixed.r1;
        weights[2 * WG + thread] = mixed.r2;
        weights[3 * WG + thread] = mixed.r3;
        barrier();

        for (int row = thread / V_LANES; row < count; row += V_SLOTS) {
            float4 sum = splat(0.0f);
            for (int i = thread % V_LANES; i < WG; i += V_LANES)
                sum += weights[row * WG + i];
            STORE_SOME(sums, ((first_row + row) * splits + split) * dim + d, dim - d, sum)
        }
        if (thread < count) {
            int part = (first_row + thread) * splits + split;
            store(statistics, 2 * part, lane_of(top, thread));
            store(statistics, 2 * part + 1, lane_of(totals, thread));
        }
        barrier();
    }
}

/* Of two parts, each a maximum, a total of weights and a weighted sum. */
float4 join(float4 a, float4 b, float scale) {
    float top = max(a.x, b.x);
    float4 both = a * exp2((a.x - top) * scale) + b * exp2((b.x - top) * scale);
    return float4(top, both.y, both.z, 0.0f);
}

/* A group makes OUTPUTS elements, and the threads that share one divide its splits between them. */
kernel void join_splits(in float sums[], in float statistics[], out T o[], int rows, int dim,
                        int splits) {
    shared float4 joined[WG];
    float scale = LOG2_E * rsqrt(float(dim));
    int thread = local_id(0);
    for (int block = group_id(0); block < cdiv(rows * dim, OUTPUTS); block += group_count(0)) {
        int i = min(OUTPUTS * block + thread % OUTPUTS, rows * dim - 1), first = i / dim * splits;
        float4 mine = float4(-FLT_MAX, 0.0f, 0.0f, 0.0f);
        for (int part = first + thread / OUTPUTS; part < first + splits; part += WG / OUTPUTS)
            mine = join(mine, float4(load(statistics, 2 * part), load(statistics, 2 * part + 1),
                                     load(sums, part * dim + i % dim), 0.0f), scale);
        joined[thread] = mine;
        barrier();
        for (int other = thread + OUTPUTS; other < (thread < OUTPUTS ? WG : 0); other += OUTPUTS)
            mine = join(mine, joined[other], scale);
        if (thread < OUTPUTS && OUTPUTS * block + thread < rows * dim)
            store(o, i, mine.z / mine.y);
        barrier();
    }
}
