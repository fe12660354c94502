/* The steps in which a group attends to up to MOST_KEYS `keys` with `count` queries, up to four, from
 * row `first_row` of q on. The queries stay in registers, and keys and values go straight there. The
 * kernel defines START_OF(key), and has `thread` and the shared arrays `float4 partial[PARTIALS]` and
 * `float4 weights[MOST_KEYS]`. Each float4 has a lane for each query. */
#pragma once

#include "head_rows.inc"
#include "squares.inc"

#define WG 128
#define MOST_KEYS 512
#define SLOTS (WG / LANES)    /* keys that are read at once; LANES threads span one */
#define V_LANES (4 * LANES)   /* threads that span a value */
#define V_SLOTS (WG / V_LANES)

#define DEPTH(i) (4 * (thread % LANES + i * LANES))
#define QUERY(row, i) LOAD_IN_MATRIX(q, first_row * dim, row, DEPTH(i), count, dim)
#define QUERIES(i) square_of(QUERY(0, i), QUERY(1, i), QUERY(2, i), QUERY(3, i))
#define KEY(key) \
    square_of(READ(k, START_OF(key), DEPTH(0)), READ(k, START_OF(key), DEPTH(1)), \
              READ(k, START_OF(key), DEPTH(2)), READ(k, START_OF(key), DEPTH(3)))
#define SCORES(key) \
    add_dots(add_dots(add_dots(add_dots(splat(0.0f), q0, key.r0), q1, key.r1), q2, key.r2), q3, key.r3)
#define VALUE(i) READ(v, START_OF(key + (i) * V_SLOTS), d)
#define VALUES(i) square_of(VALUE(i), VALUE(i + 1), VALUE(i + 2), VALUE(i + 3))
#define MIX_ONE(i, value) mixed = add_outer(mixed, weights[key + (i) * V_SLOTS], value);
#define MIX(i, values) \
    MIX_ONE(i, values.r0) MIX_ONE(i + 1, values.r1) MIX_ONE(i + 2, values.r2) MIX_ONE(i + 3, values.r3)

float4 added(float4 a, float4 b) { return a + b; }

#if defined(TLBENCH_SUBGROUPS) && LANES_FIT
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
/* Adds up the threads' parts of a turn's scores. */
#define GATHER_SCORES(s0, s1, s2, s3) \
    TRADE(early, s0, s1, 1) \
    TRADE(late, s2, s3, 1) \
    TRADE(scores, early, late, 2) \
    unroll for (int mask = 4; mask < LANES; mask *= 2) \
        scores += ACROSS(scores, mask); \
    if (thread % LANES < 4) \
        weights[first + thread % 4 * SLOTS] = scores; \
    barrier(); /* threads that keep in step read memory faster */
#else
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
/* Turns use the halves of `partial` by turns, and so need one barrier each. */
#define GATHER_SCORES(s0, s1, s2, s3) \
    int side = (turn & 1) * (WG + SLOTS) * 4; \
    int at = side + thread + thread / LANES; /* one gap a key spreads the banks */ \
    partial[at] = s0; \
    partial[at + (WG + SLOTS)] = s1; \
    partial[at + 2 * (WG + SLOTS)] = s2; \
    partial[at + 3 * (WG + SLOTS)] = s3; \
    barrier(); \
    float4 scores = splat(0.0f); \
    for (int i = 0; i < (thread < 4 * SLOTS ? LANES : 0); i++) \
        scores += partial[side + thread * (LANES + 1) + i]; \
    if (thread < 4 * SLOTS) \
        weights[turn * 4 * SLOTS + thread] = scores;
#endif

/* Puts the dot products into `weights`. */
#define SCORE_KEYS \
    { \
        square q0 = QUERIES(0), q1 = QUERIES(1), q2 = QUERIES(2), q3 = QUERIES(3); \
        int turn = 0; \
        do { \
            int first = turn * 4 * SLOTS + thread / LANES; \
            square k0 = KEY(first), k1 = KEY(first + SLOTS); \
            square k2 = KEY(first + 2 * SLOTS), k3 = KEY(first + 3 * SLOTS); \
            float4 s0 = SCORES(k0), s1 = SCORES(k1), s2 = SCORES(k2), s3 = SCORES(k3); \
            GATHER_SCORES(s0, s1, s2, s3) \
            turn++; \
        } while (turn * 4 * SLOTS < keys); \
        barrier(); \
    }

/* Makes each of those a score, ADJUSTED(product, lane), which is -INFINITY for a `key` that is not seen.
 * Then it raises `top` to the highest, and turns the scores into weights, which add up to `totals`. */
#define WEIGH_KEYS(top, totals, ADJUSTED, rate) \
    for (int key = thread; key < cdiv(keys, WG) * WG; key += WG) { \
        float4 s = weights[key]; \
        s = float4(ADJUSTED(s.x, 0), ADJUSTED(s.y, 1), ADJUSTED(s.z, 2), ADJUSTED(s.w, 3)); \
        weights[key] = s; \
        top = larger(top, s); \
    } \
    REDUCE(top, larger, 0) \
    for (int key = thread; key < cdiv(keys, WG) * WG; key += WG) { \
        float4 p = MAP4(exp2, (weights[key] - top) * (rate)); \
        weights[key] = p; \
        totals += p; \
    } \
    REDUCE(totals, added, WG / 4)

/* Sums the weighted values, and runs `statement` with the `sum` of four channels of each `row`, from `d` on. */
#define MIX_VALUES(statement) \
    { \
        int d = thread % V_LANES * 4; \
        square mixed = zero_square(); \
        for (int first = 0; first < keys; first += 16 * V_SLOTS) { \
            int key = first + thread / V_LANES; \
            square v0 = VALUES(0), v1 = VALUES(4), v2 = VALUES(8), v3 = VALUES(12); \
            MIX(0, v0) MIX(4, v1) MIX(8, v2) MIX(12, v3) \
            barrier(); \
        } \
        weights[thread] = mixed.r0; \
        weights[WG + thread] = mixed.r1; \
        weights[2 * WG + thread] = mixed.r2; \
        weights[3 * WG + thread] = mixed.r3; \
        barrier(); \
        for (int row = thread / V_LANES; row < count; row += V_SLOTS) { \
            float4 sum = splat(0.0f); \
            for (int i = thread % V_LANES; i < WG; i += V_LANES) \
                sum += weights[row * WG + i]; \
            statement \
        } \
    }
