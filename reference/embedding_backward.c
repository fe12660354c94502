#include "reference/far_end.h"
#include "reference/products.h"

#include <stdlib.h>

enum { TOKENS, VOCAB, DIM, PADDING_IDX };
enum { DY, IDS };

/* Half of the ids are the table's last row, its first, the padding, or one of a few that keep
 * coming back. The second token repeats the first. */
static void adjust_ids(const op_case *c, const op_stretch *stretch) {
    enum { FREQUENT = 8 };
    int64_t vocab = op_int(c, VOCAB), padding = op_int(c, PADDING_IDX);
    for (int64_t i = 0; i < stretch->count; i++) {
        uint64_t random = op_mix(stretch->random[i], 0);
        int64_t frequent = (int64_t)(op_mix(c->seed, random / 8 % FREQUENT) % (uint64_t)vocab);
        const int64_t special[] = {vocab - 1, 0, padding < 0 ? frequent : padding, frequent};
        int64_t token = stretch->first + i;
        bool is_far = is_vast(vocab * op_int(c, DIM)) && is_near_an_end(token, op_int(c, TOKENS));
        uint64_t kind = token < 2 || is_far ? 0 : random % 8;
        if (kind < 4)
            stretch->values[i] = (double)special[kind];
    }
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (stretch->tensor == IDS)
        adjust_ids(c, stretch);
    else
        product_fit_input(c, stretch, 2 * op_int(c, TOKENS));
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t dim = op_int(c, DIM), tokens = op_int(c, TOKENS);
    double *ids = op_alloc(tokens + dim), *dy = ids + tokens;
    op_read(c, IDS, 0, tokens, ids);
    for (int64_t token = 0; token < tokens; token++) {
        int64_t id = (int64_t)ids[token];
        if (id < first || id >= end || id == op_int(c, PADDING_IDX))
            continue;
        op_read(c, DY, token * dim, dim, dy);
        for (int64_t i = 0; i < dim; i++) {
            out->value[(id - first) * dim + i] += dy[i];
            out->scale[(id - first) * dim + i] += dy[i] * dy[i];
        }
    }
    product_take_roots(out->scale, (end - first) * dim);
    free(ids);
}

/* A kernel that adds to the table touches only the rows that occur, and none reads the padding. */
static void count_work(const op_case *c, op_work *work) {
    int64_t tokens = op_int(c, TOKENS), vocab = op_int(c, VOCAB), kept = 0, distinct = 0;
    bool *seen = (void *)op_alloc(vocab / 8 + 1);
    for (int64_t token = 0; token < tokens; token++) {
        int64_t id = (int64_t)op_read_integer(c, IDS, token);
        if (id < 0 || id >= vocab || id == op_int(c, PADDING_IDX))
            continue;
        kept++;
        distinct += !seen[id];
        seen[id] = true;
    }
    work->flops = (double)kept * op_real(c, DIM);
    work->bytes *= (double)(kept + distinct) / (double)(tokens + vocab);
    free(seen);
}

static const char EMBEDDING_BACKWARD_STARTER[] =
    "// One thread for each column, so that no two add to the same element.\n"
    "int col = global_id(0);\n"
    "if (col >= dim)\n"
    "    return;\n"
    "for (int first = 0; first < vocab; first += 256) {\n"
    "    float sums[256];\n"
    "    for (int i = 0; i < 256; i++)\n"
    "        sums[i] = 0.0f;\n"
    "    for (int token = 0; token < tokens; token++) {\n"
    "        int id = ids[token];\n"
    "        if (id >= first && id < first + 256 && id != padding_idx)\n"
    "            sums[id - first] += dy[token * dim + col];\n"
    "    }\n"
    "    for (int id = first; id < min(first + 256, vocab); id++)\n"
    "        dtable[id * dim + col] = sums[id - first];\n"
    "}\n";

OP_DEFINE(embedding_backward) = {
    .name = "embedding_backward",
    .summary = "dtable[id] = the sum of dy[t] over the tokens t that have this id",
    .dtypes = FLOAT_DTYPES,
    .params = {{"tokens", OP_SIZE, .model_sizes = "32, 8192"},
               {"vocab", OP_SIZE, .model_sizes = "32000, 50257, 128256"},
               {"dim", OP_SIZE, .model_sizes = "768, 4096, 7168"},
               {"padding_idx", OP_OPTION, "-1",
                .trials = "padding_idx = 0; padding_idx = vocab / 2", .is_signed = true}},
    .require = "vocab >= 1 && padding_idx >= -1 && padding_idx < vocab",
    .inputs = {{"dy", "tokens, dim", .role = OP_DATA}, {"ids", "tokens", .dtype = "i32"}},
    .ranges = {{"ids", "0", "vocab - 1"}},
    .outputs = {{"dtable", .shape = "vocab, dim"}},
    .flops = "tokens * dim",
    .tolerance = {0.9999, 1e-5},
    .terms = "tokens",
    .patterns = PRODUCT_PATTERNS,
    .advisory_patterns = OP_PATTERN(INF) | OP_PATTERN(NAN),
    .edge_cases = "tokens = 40, vocab = 3, dim = 37; tokens = 9, vocab = 50, dim = 1030;"
                  "tokens = 3000, vocab = 1, dim = 8, pattern = positive;"
                  "tokens = 700, vocab = 40, dim = 64, padding_idx = 0, pattern = exact;"
                  "tokens = 64, vocab = 70001, dim = 3;"
                  "tokens = 65537, vocab = 11, dim = 2, pattern = exact",
    .example = "tokens = 64, vocab = 1000, dim = 768",
    .adjust_input = adjust_input,
    .rows = "vocab",
    .compute = compute,
    .count_work = count_work,
    .starter = {"global: dim", "max(tokens, vocab) * dim < 2e9", EMBEDDING_BACKWARD_STARTER},
    .synonyms = {{"embedding_backward", "encoderbackward wtebackward getrowsback embeddingbwd"},
                 {"dy", "dout grad gradout gradoutput"},
                 {"ids", "idx index indices inp inputids"},
                 {"dtable", "dw dweight dwte gradweight"},
                 {"tokens", "numtokens ntokens"},
                 {"vocab", "vocabsize numembeddings numweights"},
                 {"dim", "embeddingdim hidden hiddensize"}},
};
