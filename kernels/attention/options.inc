/* This op, as the bodies in shared/attend_*.inc see it. A sequence is a KV head's cache. */
#pragma once
#include "../shared/grid.inc"
#include "../shared/scores.inc"

#define ROWS (batch * heads * q_len)
#define KEY_DIM dim
#define V_SCALE 1.0f
#define PAST_OWN_KEY(row) ((row) % q_len + kv_len - q_len + 1)
#define FIRST_KEY(row, end) first_key(PAST_OWN_KEY(row), window)
#define SCORE(product) capped((product) * scale, softcap)
#define LINE(row, seq, key) (((seq) * kv_cap + (key)) * dim)
#define FIND_KEYS(row, seq, end) \
    seq = (row) / (heads / kv_heads * q_len), end = causal != 0 ? PAST_OWN_KEY(row) : kv_len
#define ADD_SINK(row, top, total) \
    if (has_sinks != 0) \
        top = load(sinks, (row) / q_len % heads), total = 1.0f
