/* This op, as the bodies in shared/attend_*.inc see it. */
#pragma once
#include "../shared/grid.inc"
#include "../shared/scores.inc"

#define ROWS (tokens * heads)
#define KEY_DIM dim
#define V_SCALE v_scale
#define FIRST_KEY(row, end) first_key(end, window)
#define SCORE(product) capped((product) * scale, softcap)
/* Where a key and its value begin. */
#define LINE(row, seq, key) \
    ((PAGED_SLOT(seq, key) * kv_heads + (row) % heads / (heads / kv_heads)) * dim)

/* Sets a row's sequence, and where the keys that it sees end. */
#define FIND_KEYS(row, seq, end) \
    seq = q_max == 1 ? (row) / heads : 0; \
    for (int step = q_max == 1 ? 0 : search_step; step > 0; step /= 2) \
        seq += load(q_starts, min(seq + step, seqs)) <= (row) / heads ? step : 0; \
    end = load(lens, seq) - (load(q_starts, seq + 1) - 1 - (row) / heads)

/* A sink is a first score without a value. */
#define ADD_SINK(row, top, total) \
    if (has_sinks != 0) \
        top = load(sinks, (row) % heads), total = 1.0f
