/* The queries of all heads that share a KV head are consecutive rows of q. */
#pragma once

#define LOG2_E 1.44269504f

/* Four elements of a row. Where there are none, it may read others rather than take a branch. */
#if ALIGNED
#define READ(b, start, d) load4(b, (start) + min(d, dim - 4))
#else
#define READ(b, start, d) LOAD_SOME(b, (start) + (d), dim - (d), 0.0f)
#endif

int visible_keys(int row, int q_len, int kv_len, int causal) {
    return causal != 0 ? row % q_len + kv_len - q_len + 1 : kv_len;
}
