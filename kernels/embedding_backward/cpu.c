/* tlbench
op: embedding_backward
dtype: [f32, f16, bf16]
args: dy, ids, dtable, i64(tokens), i64(vocab), i64(dim), padding_idx
*/
#include "kernels/shared/cpu/rows.h"

enum { DY, IDS, DTABLE, TOKENS, VOCAB, DIM, PADDING_IDX };

/* A list of each id's tokens. Entries count tokens from 1, and 0 ends a list. */
typedef struct {
    const tlbench_call *call;
    int64_t *first, *next;
} chains;

static void sum_rows(const void *context, int64_t first, int64_t end, void *sums) {
    const chains *lists = context;
    int64_t dim = arg_int(lists->call, DIM);
    const float one = 1;
    for (int64_t id = first; id < end; id++) {
        tensor row = tensor_from(arg_tensor(lists->call, DTABLE), id * dim);
        if (!lists->first[id]) {
            memset(row.data, 0, (size_t)dim * element_size(row.dtype));
            continue;
        }
        memset(sums, 0, padded_bytes(dim));
        for (int64_t entry = lists->first[id]; entry; entry = lists->next[entry - 1])
            add_weighted_rows(sums, &one,
                              tensor_from(arg_tensor(lists->call, DY), (entry - 1) * dim), 1, dim);
        store_scaled(row, sums, dim, 1);
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    const int32_t *ids = call->args[IDS].pointer;
    int64_t tokens = arg_int(call, TOKENS), vocab = arg_int(call, VOCAB), dim = arg_int(call, DIM);
    int64_t *entries = calloc((size_t)(vocab + tokens), sizeof(int64_t));
    if (!entries)
        return 1;
    chains lists = {call, entries, entries + vocab};
    for (int64_t token = tokens - 1; token >= 0; token--) {
        if (ids[token] != arg_int(call, PADDING_IDX)) {
            lists.next[token] = lists.first[ids[token]];
            lists.first[ids[token]] = token + 1;
        }
    }
    int failed = run_tasks(call, (tasks){.count = vocab,
                                         .item_cost = dim * (1 + tokens / vocab),
                                         .workspace_bytes = padded_bytes(dim),
                                         .body = sum_rows,
                                         .context = &lists});
    free(entries);
    return failed;
}
