/* For the kernels that meet a block of own rows with a block of others at a time. */
#pragma once

#include "../shared/vectors.inc"
#include "pairs.inc"

/* Gives each query its log-sum-exp in the base 2, and then dout . o. It takes 16 threads of a group
 * of 128. */
kernel void prepare(in T o[], in T dout[], in float lse[], out float statistics[], int rows, int dim,
                    int base2) {
    for (int block = group_id(0); block < cdiv(rows, 8); block += group_count(0)) {
        int wanted = 8 * block + local_id(0) / 16, row = min(wanted, rows - 1);
        float sum = 0.0f;
        for (int d = local_id(0) % 16 * 4; d < dim; d += 64)
            sum = add_dot(sum, LOAD_SOME(o, row * dim + d, dim - d, 0.0f),
                          LOAD_SOME(dout, row * dim + d, dim - d, 0.0f));
        sum = team_sum(sum, 16);
        if (local_id(0) % 16 == 0 && wanted == row) {
            store(statistics, 2 * row, load(lse, row) * (base2 != 0 ? 1.0f : LOG2_E));
            store(statistics, 2 * row + 1, sum);
        }
    }
}

struct span {
    int first, end;
};

/* The others of one head that own rows [first, end) of one head meet. It may be empty. */
span others_met(bool of_keys, int first, int end, int q_len, int kv_len, int causal, int window) {
    int cached = kv_len - q_len;
    span met;
    if (of_keys) {
        met.first = causal != 0 ? max(first - cached, 0) : 0;
        met.end = window != 0 ? min(end - 1 - cached + min(window, kv_len), q_len) : q_len;
    } else {
        met.first = window != 0 ? max(first + cached + 1 - min(window, kv_len), 0) : 0;
        met.end = causal != 0 ? end + cached : kv_len;
    }
    return met;
}
