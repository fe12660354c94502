#include "reference/far_end.h"
#include "reference/rounding.h"

#include <stdlib.h>

enum { TOKENS, VOCAB, DIM };
enum { TABLE, IDS };

/* Three ids in eight are the table's last row, its first, or one that keeps coming back. */
static void adjust_input(const op_case *c, const op_stretch *stretch) {
    int64_t vocab = op_int(c, VOCAB);
    const int64_t special[] = {vocab - 1, 0, (int64_t)(c->seed % (uint64_t)vocab)};
    for (int64_t i = 0; stretch->tensor == IDS && i < stretch->count; i++) {
        int64_t token = stretch->first + i;
        bool is_far = is_vast(c->inputs[TABLE].count) && is_near_an_end(token, op_int(c, TOKENS));
        uint64_t kind = token == 1 || is_far ? 0 : op_mix(stretch->random[i], 0) % 8;
        if (kind < 3)
            stretch->values[i] = (double)special[kind];
    }
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t dim = op_int(c, DIM);
    for (int64_t token = first; token < end; token++) {
        int64_t id = (int64_t)op_read_integer(c, IDS, token);
        op_read(c, TABLE, id * dim, dim, out->value + (token - first) * dim);
    }
}

/* A row that comes again need not be read again. */
static void count_work(const op_case *c, op_work *work) {
    int64_t tokens = op_int(c, TOKENS), vocab = op_int(c, VOCAB), distinct = 0;
    bool *seen = (void *)op_alloc(vocab / 8 + 1);
    for (int64_t token = 0; token < tokens; token++) {
        uint64_t id = op_read_integer(c, IDS, token);
        distinct += !seen[id];
        seen[id] = true;
    }
    if (tokens > 0)
        work->bytes *= (double)(tokens + distinct) / (double)(tokens + least(tokens, vocab));
    free(seen);
}

static const char EMBEDDING_STARTER[] = "int i = global_id(0);\n"
                                        "if (i >= tokens * dim)\n"
                                        "    return;\n"
                                        "int token = i / dim, id = ids[token];\n"
                                        "y[i] = table[id * dim + i % dim];\n";

OP_DEFINE(embedding) = {
    .name = "embedding",
    .summary = "y[t] = table[ids[t]]",
    .dtypes = FLOAT_DTYPES,
    .params = {{"tokens", OP_SIZE, .model_sizes = "32, 8192"},
               {"vocab", OP_SIZE, .model_sizes = "32000, 128256, 262144"},
               {"dim", OP_SIZE, .model_sizes = "768, 4096, 7168"}},
    .require = "vocab >= 1",
    .inputs = {{"table", "vocab, dim", .role = OP_DATA}, {"ids", "tokens", .dtype = "i32"}},
    .ranges = {{"ids", "0", "vocab - 1"}},
    .outputs = {{"y", .shape = "tokens, dim"}},
    .flops = "0",
    .bytes = "(tokens + min(tokens, vocab)) * dim * dtype_size + 4 * tokens",
    .tolerance = {0.9999, 0},
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(OUTLIERS) | OP_PATTERN(HUGE),
    .advisory_patterns = OP_PATTERN(INF) | OP_PATTERN(NAN),
    .edge_cases = "tokens = 40, vocab = 3, dim = 37; tokens = 9, vocab = 50, dim = 1030;"
                  "tokens = 33, vocab = 20, dim = 8, pattern = huge;"
                  "tokens = 64, vocab = 70001, dim = 3; tokens = 65537, vocab = 11, dim = 2",
    .example = "tokens = 64, vocab = 1000, dim = 768",
    .adjust_input = adjust_input,
    .rows = "tokens",
    .compute = compute,
    .count_work = count_work,
    .starter = {"global: tokens * dim", "max(tokens, vocab) * dim < 2e9", EMBEDDING_STARTER},
    .synonyms = {{"embedding", "getrows"},
                 {"table", "w weight weights wte"},
                 {"ids", "idx index indices inputids tokenids"},
                 {"tokens", "numtokens ntokens"},
                 {"vocab", "vocabsize numembeddings"},
                 {"dim", "embeddingdim hidden hiddensize"}},
};
