/* Attention over a paged cache: what `paged_attention` and `mla_decode` have in common. */
#pragma once

#include "reference/page_layout.h"
#include "reference/page_lists.h"
#include "reference/scoring.h"

enum { NO_INPUT = -1 };

/* A case of either op. */
typedef struct {
    int q, k, v, table, lens; /* inputs; `v` may be `k`, and is then its first channels */
    int q_starts, sinks;      /* or NO_INPUT */
    int indptr, indices, last_page_len;
    bool csr; /* those three take the place of `table` and `lens` */
    int64_t seqs, tokens, q_max, min_len;
    int64_t heads, kv_heads, key_dim, value_dim;
    int64_t pages, page_size, max_pages;
    int64_t window, k_pack;
    scoring scores;
    double value_factor;
} paged;

static inline page_layout paged_layout(const paged *p, int input) {
    return page_layout_of(p->page_size, p->kv_heads, p->key_dim, p->k_pack, input == p->k);
}

#define PAGE_SIZES                                                                                 \
    {"pages", OP_SIZE, .model_sizes = "1024, 4096"},                                               \
        {"page_size", OP_SIZE, .model_sizes = "16, 32, 64, 128, 256"}, {                           \
        "max_pages", OP_SIZE, .model_sizes = "64, 256, 512"                                        \
    }
#define MIN_LEN_OPTION                                                                             \
    { "min_len", OP_OPTION, "1", .trials = "min_len = 0" }
#define PAGE_RULES                                                                                 \
    "page_size >= 1 && max_pages >= 1 && max_pages <= pages && min_len <= max_pages * page_size"   \
    " && csr <= 1"
#define PAGE_INPUTS                                                                                \
    {"table", "seqs, max_pages", OP_WEIGHT, "i32"}, {                                              \
        "lens", "seqs", OP_WEIGHT, "i32"                                                           \
    }
#define PAGE_LISTS CSR_INPUTS("seqs * max_pages")
#define PAGE_RANGES                                                                                \
    CSR_RANGES("seqs * max_pages"), {"table", "0", "pages - 1"}, {                                 \
        "lens", "0", "max_pages * page_size"                                                       \
    }

/* These serve as the op_definition's functions of like names. A row is one head of one token. */
void paged_adjust_input(const op_case *c, const paged *p, const op_stretch *stretch);
void paged_compute(const op_case *c, const paged *p, int64_t first, int64_t end,
                   const op_output *outputs);
void paged_unused(const op_case *c, const paged *p, int input, bool *unused);
void paged_count_work(const op_case *c, const paged *p, op_work *work);
