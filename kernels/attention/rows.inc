/* The queries of all heads that share a KV head are consecutive rows of q. */
#pragma once

#include "../shared/head_rows.inc"

int visible_keys(int row, int q_len, int kv_len, int causal) {
    return causal != 0 ? row % q_len + kv_len - q_len + 1 : kv_len;
}
