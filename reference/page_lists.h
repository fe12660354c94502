/* The pages of sequences as FlashInfer lists them: compressed sparse rows, in place of a table. */
#pragma once

#include "reference/op.h"

#include <string.h>

#define CSR_OPTION                                                                                 \
    { "csr", OP_OPTION, "0", .trials = "csr = 1", .extra = true }
/* `entries` is an expression: how many pages the lists may have together. */
#define CSR_INPUTS(entries)                                                                        \
    {"indptr", "(seqs + 1) * csr", OP_WEIGHT, "i32", .extra = true},                               \
        {"indices", entries " * csr", OP_WEIGHT, "i32", .extra = true}, {                          \
        "last_page_len", "seqs * csr", OP_WEIGHT, "i32", .extra = true                             \
    }
#define CSR_RANGES(entries)                                                                        \
    {"indptr", "0", entries}, {"indices", "0", "pages - 1"}, {                                     \
        "last_page_len", "0", "page_size"                                                          \
    }

/* From 0 to `most`, for an index may come from a file. */
static inline int64_t read_index(const op_case *c, int input, int64_t index, int64_t most) {
    int64_t value = (int64_t)op_read_integer(c, input, index);
    return value < 0 ? 0 : value < most ? value : most;
}

/* The entries after the last sequence's. */
static inline void mark_unused_indices(const op_case *c, int indptr, int indices, bool *unused) {
    int64_t count = c->inputs[indices].count;
    int64_t used = read_index(c, indptr, c->inputs[indptr].count - 1, count);
    memset(unused + used, true, (size_t)(count - used));
}
