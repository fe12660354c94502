#include "reference/ranking.h"

enum { ROWS, COLS, K, INDICES_ONLY };
enum { VALUES, INDICES };

/* Rows that defeat the shortcuts of fast kernels, which have room for only so many candidates in
 * one bin of a histogram, or in one thread. */
static double crowded_value(const op_case *c, int64_t index, double drawn, uint64_t random) {
    int64_t cols = op_int(c, COLS), row = index / cols, col = index % cols;
    bool is_odd = ((uint64_t)row + c->seed) % 2;
    double spread = larger(0x1p-6, 32 * c->roundoff);
    switch (c->pattern) {
    case PATTERN_SHIFTED: return (is_odd ? -8.5 : 8.5) + spread * op_normal(random);
    case PATTERN_LARGE: return (is_odd ? 240 : -240) * ((double)col / (double)cols - 0.5);
    case PATTERN_PEAKED: return drawn + (col % (is_odd ? 32 : 256) == 0 ? 64 : 0);
    default: return drawn;
    }
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    stretch_weigh_edges(c, stretch, op_int(c, COLS), 4);
    for (int64_t i = 0; !has_plain_pattern(c) && i < stretch->count; i++)
        stretch->values[i] =
            crowded_value(c, stretch->first + i, stretch->values[i], stretch->random[i]);
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t cols = op_int(c, COLS), k = op_int(c, K);
    double *x = op_alloc(cols);
    for (int64_t row = 0; row < end - first; row++) {
        op_read(c, 0, (first + row) * cols, cols, x);
        ranked *order = rank_values(x, cols);
        for (int64_t i = 0; i < k; i++) {
            if (!op_int(c, INDICES_ONLY))
                out[VALUES].value[row * k + i] = order[i].value;
            out[INDICES].value[row * k + i] = (double)order[i].index;
        }
        free(order);
    }
    free(x);
}

/* Each index takes the first rank of its value that is still free, which must be under k. */
static void verify_any_order(const op_case *c, const ranked *order, const double *answers,
                             bool *right) {
    int64_t cols = op_int(c, COLS), k = op_int(c, K);
    double *heads = op_alloc(3 * cols), *claims = heads + cols, *taken = claims + cols;
    for (int64_t rank = 0, head = 0; rank < cols; rank++) {
        head = is_same(order[rank].value, order[head].value) ? head : rank;
        heads[order[rank].index] = (double)head;
    }
    for (int64_t i = 0; i < k; i++) {
        if (!is_index(answers[i], cols) || taken[(int64_t)answers[i]]++ > 0)
            continue;
        double head = heads[(int64_t)answers[i]];
        right[i] = head + claims[(int64_t)head]++ < (double)k;
    }
    free(heads);
}

/* An index is right if it holds the value of its rank, and has not come before. */
static void verify_in_order(const op_case *c, const double *x, const ranked *order,
                            const double *answers, bool *right) {
    bool *taken = (void *)op_alloc(op_int(c, COLS));
    for (int64_t i = 0; i < op_int(c, K); i++) {
        if (!is_index(answers[i], op_int(c, COLS)))
            continue;
        int64_t col = (int64_t)answers[i];
        right[i] = !taken[col] && is_same(x[col], order[i].value);
        taken[col] = true;
    }
    free(taken);
}

static void verify(const op_case *c, int64_t first, int64_t end, const op_answer *answers) {
    int64_t cols = op_int(c, COLS), k = op_int(c, K);
    double *x = op_alloc(cols);
    for (int64_t row = 0; row < end - first; row++) {
        op_read(c, 0, (first + row) * cols, cols, x);
        ranked *order = rank_values(x, cols);
        const double *given = answers[INDICES].value + row * k;
        if (op_int(c, INDICES_ONLY))
            verify_any_order(c, order, given, answers[INDICES].right + row * k);
        else
            verify_in_order(c, x, order, given, answers[INDICES].right + row * k);
        free(order);
    }
    free(x);
}

static const char TOPK_STARTER[] =
    "int row = global_id(0), last_col = -1;\n"
    "if (row >= rows)\n"
    "    return;\n"
    "float last = 0.0f;\n"
    "for (int rank = 0; rank < k; rank++) {\n"
    "    float best = 0.0f;\n"
    "    int best_col = -1;\n"
    "    for (int col = 0; col < cols; col++) {\n"
    "        float v = x[row * cols + col];\n"
    "        bool is_left = rank == 0 || v < last || (v == last && col > last_col);\n"
    "        if (is_left && (best_col < 0 || v > best)) {\n"
    "            best = v;\n"
    "            best_col = col;\n"
    "        }\n"
    "    }\n"
    "    values[row * k + rank] = best;\n"
    "    indices[row * k + rank] = best_col;\n"
    "    last = best;\n"
    "    last_col = best_col;\n"
    "}\n";

OP_DEFINE(topk) = {
    .name = "topk",
    .summary = "the k largest values of each row, descending, and their indices",
    .dtypes = FLOAT_DTYPES,
    .params = {{"rows", OP_SIZE, .model_sizes = "32, 1024"},
               {"cols", OP_SIZE, .model_sizes = "256, 32000, 128256"},
               {"k", OP_SIZE, .model_sizes = "8, 50, 2048"},
               {"indices_only", OP_OPTION, "0", .trials = "indices_only = 1", .extra = true}},
    .require = "k <= cols && indices_only <= 1",
    .inputs = {{"x", "rows, cols", .role = OP_DATA}},
    .outputs = {{"values", .shape = "rows, indices_only ? 0 : k"},
                {"indices", "rows, k", .dtype = "i32", .verified = true}},
    .flops = "rows * cols * log2(2 * k + 1)",
    .tolerance = {0.9999, 0},
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(PEAKED) | OP_PATTERN(SHIFTED) | OP_PATTERN(LARGE) |
                OP_PATTERN(ZEROS) | OP_PATTERN(MASKED) | OP_PATTERN(HUGE) | OP_PATTERN(TIES),
    .advisory_patterns = OP_PATTERN(MASKED_ROWS) | OP_PATTERN(INF) | OP_PATTERN(NAN),
    .edge_cases = "rows = 5, cols = 37, k = 37, pattern = signed;"
                  "rows = 4, cols = 300, k = 200, pattern = zeros;"
                  "rows = 12, cols = 70, k = 8, pattern = masked;"
                  "rows = 6, cols = 1000, k = 16, pattern = ties;"
                  "rows = 2, cols = 8200, k = 32, pattern = peaked;"
                  "rows = 2, cols = 3000, k = 50, pattern = large;"
                  "rows = 2, cols = 20011, k = 64, pattern = shifted;"
                  "rows = 2, cols = 8320, k = 2048, pattern = zeros;"
                  "rows = 3, cols = 70001, k = 2, pattern = normal",
    .example = "rows = 64, cols = 1000, k = 8",
    .adjust_input = adjust_input,
    .rows = "rows",
    .compute = compute,
    .verify = verify,
    .starter = {"global: rows", "rows * cols < 2e9 && k * cols < 4e6", TOPK_STARTER},
    .synonyms = {{"x", "logits scores"},
                 {"values", "vals outvals outvalues topkvalues"},
                 {"indices", "idx ids outidx outindices topkindices"},
                 {"cols", "n vocab vocabsize"},
                 {"k", "topk"}},
};
