/* Attention over a paged cache, one query at a time. */
#pragma once

#include "kernels/shared/cpu/online.h"

typedef struct {
    attention a;
    const int32_t *table, *lens;
    const int32_t *q_starts; /* NULL: one query a sequence */
    int64_t tokens, kv_heads, page_size, max_pages;
} paged_job;

static inline void attend_to_pages(const paged_job *j, query *s, int64_t seq, int64_t end) {
    int64_t kv_head = s->row % j->a.heads / (j->a.heads / j->kv_heads), starts[RUN_KEYS];
    const int32_t *pages = j->table + seq * j->max_pages;
    for (int64_t key = query_first_key(&j->a, end); key < end; key += RUN_KEYS) {
        int64_t keys = min_i64(RUN_KEYS, end - key);
        for (int64_t i = 0; i < keys; i++) {
            int64_t slot =
                pages[(key + i) / j->page_size] * j->page_size + (key + i) % j->page_size;
            starts[i] = (slot * j->kv_heads + kv_head) * j->a.key_dim;
        }
        query_add_run(s, starts, keys);
    }
}

static inline void attend_paged_rows(const void *context, int64_t first, int64_t end,
                                     void *workspace) {
    const paged_job *j = context;
    for (int64_t row = first, seq = 0; row < end; row++) {
        int64_t token = row / j->a.heads;
        seq = j->q_starts ? seq : token;
        while (j->q_starts && j->q_starts[seq + 1] <= token)
            seq++;
        int64_t later_queries = j->q_starts ? j->q_starts[seq + 1] - 1 - token : 0;
        query s = query_open(&j->a, row, row % j->a.heads, workspace);
        attend_to_pages(j, &s, seq, j->lens[seq] - later_queries);
        query_close(&s);
    }
}

static inline int run_paged(const tlbench_call *call, const paged_job *j) {
    return run_tasks(call, (tasks){.count = j->tokens * j->a.heads,
                                   .item_cost = j->max_pages * j->page_size * j->a.key_dim,
                                   .workspace_bytes = query_workspace_bytes(&j->a),
                                   .body = attend_paged_rows,
                                   .context = j});
}
