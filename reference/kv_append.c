#include "reference/kv_append.h"

#include "reference/page_layout.h"
#include "reference/page_lists.h"
#include "reference/rounding.h"

#include <stdlib.h>
#include <string.h>

/* Negative for padding. */
static int64_t slot_of(const op_case *c, int64_t token) {
    if (!op_int(c, CSR))
        return (int64_t)op_read_integer(c, SLOTS, token);
    int64_t pages = op_int(c, PAGES), size = op_int(c, PAGE_SIZE);
    int64_t seq = read_index(c, BATCH_INDICES, token, op_int(c, SEQS) - 1);
    int64_t position = read_index(c, POSITIONS, token, pages * size - 1);
    int64_t entry = least(read_index(c, INDPTR, seq, pages) + position / size, pages - 1);
    return read_index(c, INDICES, entry, pages - 1) * size + position % size;
}

static void mark_unused(const op_case *c, int input, bool *unused) {
    int64_t width = op_int(c, KV_HEADS) * op_int(c, DIM);
    for (int64_t token = 0; (input == NEW_K || input == NEW_V) && token < op_int(c, TOKENS);
         token++)
        memset(unused + token * width, slot_of(c, token) < 0, (size_t)width);
    if (op_int(c, CSR) && input == SLOTS)
        memset(unused, true, (size_t)op_int(c, TOKENS));
    if (op_int(c, CSR) && input == INDICES)
        mark_unused_indices(c, INDPTR, INDICES, unused);
}

/* A cache of 8 bits or fewer saturates: a NaN in it would spoil every later token. */
static void append(const op_case *c, int from, int cache, double scale, int64_t first, int64_t end,
                   double *values) {
    int64_t width = op_int(c, KV_HEADS) * op_int(c, DIM);
    double limit = c->inputs[cache].largest < 6e4 ? c->inputs[cache].largest : INFINITY;
    page_layout l = page_layout_of(op_int(c, PAGE_SIZE), op_int(c, KV_HEADS), op_int(c, DIM),
                                   op_int(c, K_PACK), cache == K);
    double *line = op_alloc(width);
    op_read(c, cache, first * width, (end - first) * width, values);
    for (int64_t token = 0; token < op_int(c, TOKENS); token++) {
        int64_t slot = slot_of(c, token), page_start = slot - slot % l.page_size;
        if (slot < 0 || page_start + l.page_size <= first || page_start >= end)
            continue;
        op_read(c, from, token * width, width, line);
        for (int64_t i = 0; i < width; i++) {
            int64_t at = page_index(l, slot, i / l.dim, i % l.dim) - first * width;
            double value = line[i] / scale;
            if (at >= 0 && at < (end - first) * width)
                values[at] = fabs(value) > limit ? copysign(limit, value) : value;
        }
    }
    free(line);
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *outputs) {
    append(c, NEW_K, K, op_real(c, K_SCALE), first, end, outputs[0].value);
    append(c, NEW_V, V, op_real(c, V_SCALE), first, end, outputs[1].value);
}

/* Each new element is read and written once, and the rest of the cache is not touched. */
static void count_work(const op_case *c, op_work *work) {
    int64_t stored = 0;
    for (int64_t token = 0; token < op_int(c, TOKENS); token++)
        stored += slot_of(c, token) >= 0;
    work->bytes *= stored ? (double)stored / op_real(c, TOKENS) : 0;
}

static const char APPEND_STARTER[] = "int i = global_id(0), width = kv_heads * dim;\n"
                                     "if (i >= tokens * width)\n"
                                     "    return;\n"
                                     "int slot = slots[i / width];\n"
                                     "if (slot < 0)\n"
                                     "    return;\n"
                                     "k[slot * width + i % width] = new_k[i];\n"
                                     "v[slot * width + i % width] = new_v[i];\n";

OP_DEFINE(kv_append) = {
    .name = "kv_append",
    .summary = "stores each token's key and value in its slot of a paged cache; slot -1 is padding",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"tokens", OP_SIZE, .model_sizes = "64, 512, 2048"},
            {"kv_heads", OP_SIZE, .model_sizes = "4, 8, 32"},
            {"dim", OP_SIZE, .model_sizes = "64, 80, 96, 128, 256"},
            {"pages", OP_SIZE, .model_sizes = "1024, 4096"},
            {"page_size", OP_SIZE, .model_sizes = "16, 32, 64, 128, 256"},
            {"k_scale", OP_REAL_OPTION, "1.0", .trials = "k_scale = 0.25; k_scale = 0.3"},
            {"v_scale", OP_REAL_OPTION, "1.0", .trials = "v_scale = 0.125; v_scale = 1.7"},
            K_PACK_OPTION,
            CSR_OPTION,
            {"seqs", OP_OPTION, "csr * min(min(tokens, pages), 3)",
             .trials = "seqs = csr * min(tokens, 1); seqs = csr * min(tokens, pages);"
                       "seqs = csr * min(cdiv(tokens, 4), pages)",
             .extra = true},
        },
    .require = "tokens <= pages * page_size && k_scale > 0 && v_scale > 0 && csr <= 1 && "
               "seqs <= csr * min(tokens, pages) && seqs >= csr * min(tokens, 1) && " K_PACK_RULE,
    .inputs = {{"new_k", "tokens, kv_heads, dim", .role = OP_DATA},
               {"new_v", "tokens, kv_heads, dim", .role = OP_DATA},
               {"slots", "tokens", OP_WEIGHT, "i32"},
               {"k", "pages, page_size, kv_heads, dim", .role = OP_WEIGHT},
               {"v", "pages, page_size, kv_heads, dim", .role = OP_WEIGHT},
               CSR_INPUTS("pages"),
               {"batch_indices", "tokens * csr", OP_WEIGHT, "i32", .extra = true},
               {"positions", "tokens * csr", OP_WEIGHT, "i32", .extra = true}},
    .outputs = {{.name = "k"}, {.name = "v"}},
    .ranges = {{"slots", "-1", "pages * page_size - 1"},
               CSR_RANGES("pages"),
               {"batch_indices", "0", "seqs - 1"},
               {"positions", "0", "pages * page_size - 1"}},
    .flops = "2 * tokens * kv_heads * dim",
    .bytes = "4 * tokens * kv_heads * dim * dtype_size",
    .tolerance = {0.9999, 1e-6},
    .roundoffs = 1.25,
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(OUTLIERS) | OP_PATTERN(LARGE) | OP_PATTERN(TINY) |
                OP_PATTERN(ZEROS),
    .advisory_patterns = OP_PATTERN(NAN),
    .edge_cases =
        "tokens = 48, kv_heads = 2, dim = 8, pages = 3, page_size = 16;"
        "tokens = 1, kv_heads = 8, dim = 128, pages = 2, page_size = 4;"
        "tokens = 30, kv_heads = 1, dim = 5, pages = 70, page_size = 1;"
        "tokens = 9, kv_heads = 2, dim = 64, pages = 5, page_size = 7, pattern = outliers;"
        "tokens = 20, dim = 32, pages = 3, page_size = 8, k_scale = 0.125, pattern = large",
    .example = "tokens = 37, kv_heads = 2, dim = 64, pages = 12, page_size = 16",
    .adjust_input = kv_append_adjust_input,
    .rows = "pages * page_size",
    .compute = compute,
    .unused = mark_unused,
    .count_work = count_work,
    .starter = {"global: tokens * kv_heads * dim", "pages * page_size * kv_heads * dim < 2e9",
                APPEND_STARTER},
    .synonyms = {{"kv_append", "reshapeandcache appendkv storekv"},
                 {"new_k", "key"},
                 {"new_v", "value"},
                 {"k", "kcache keycache"},
                 {"v", "vcache valuecache"},
                 {"slots", "slotmapping"},
                 {"page_size", "blocksize"}},
};
