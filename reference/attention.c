#include "reference/probabilities.h"
#include "reference/products.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH, HEADS, Q_LEN, KV_LEN, DIM, KV_HEADS, CAUSAL, KV_CAP };
enum { Q, K, V };

/* Inputs */

/* One channel is the same in every key, and moves all scores of a query by -200 or +200. */
static void shift_scores(const op_case *c, const op_stretch *stretch) {
    int64_t dim = op_int(c, DIM), channel = (int64_t)(op_mix(c->seed, 0) % (uint64_t)dim);
    double size = sqrt(200 * sqrt((double)dim));
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t index = stretch->first + i;
        bool down = stretch->tensor == Q && ((uint64_t)(index / dim) + c->seed) % 2;
        stretch->values[i] =
            index % dim != channel ? op_normal(stretch->random[i]) : (down ? -size : size);
    }
}

/* Each of the first channels is large in one key. Queries take turns, from the last one back, to
 * give one of these keys a score of about 400, or none of them. */
static void add_leading_keys(const op_case *c, const op_stretch *stretch) {
    enum { LEADERS = 3, QUERY = 120, SCORE = 400 };
    int64_t dim = op_int(c, DIM), length = op_int(c, stretch->tensor == Q ? Q_LEN : KV_CAP);
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t channel = (stretch->first + i) % dim, row = (stretch->first + i) / dim;
        if (channel >= LEADERS)
            continue;
        int64_t head = row / length, at = row % length;
        double *value = &stretch->values[i];
        if (stretch->tensor == Q)
            *value = (length - 1 - at + head) % (LEADERS + 1) == channel ? QUERY : -fabs(*value);
        else if (at == leading_position(c, head * LEADERS + channel, op_int(c, KV_LEN)))
            *value = SCORE * sqrt((double)dim) / QUERY;
    }
}

static void poison_cache_tail(const op_case *c, const op_stretch *stretch) {
    int64_t used = op_int(c, KV_LEN) * op_int(c, DIM), all = op_int(c, KV_CAP) * op_int(c, DIM);
    for (int64_t i = 0; used < all && i < stretch->count; i++)
        if ((stretch->first + i) % all >= used)
            stretch->values[i] = NAN;
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (c->pattern == PATTERN_SHIFTED && stretch->tensor != V)
        shift_scores(c, stretch);
    if (c->pattern == PATTERN_LARGE && stretch->tensor != V)
        add_leading_keys(c, stretch);
    if (stretch->tensor != Q)
        poison_cache_tail(c, stretch);
    else if (op_int(c, DIM) <= SHORT_ROW || c->pattern == PATTERN_ZEROS)
        stretch_keep_from_zero(stretch);
}

/* The reference */

static int64_t visible_keys(const op_case *c, int64_t row) {
    int64_t q_len = op_int(c, Q_LEN), kv_len = op_int(c, KV_LEN);
    return op_int(c, CAUSAL) ? row % q_len + kv_len - q_len + 1 : kv_len;
}

/* Turns one query's dot products into probabilities, and returns the noise of its outputs: a
 * score's rounding, which grows with its terms, becomes a relative error of its weight. */
static double weigh_keys(const op_case *c, double *scores, const double *squares, int64_t count) {
    double root = sqrt(op_real(c, DIM)), largest_square = 0;
    for (int64_t j = 0; j < count; j++) {
        largest_square = larger(largest_square, larger(squares[j], scores[j] * scores[j]));
        scores[j] /= root;
    }
    double lost = row_to_probabilities(c, scores, count, row_maximum(scores, count));
    return F32_ROUNDOFF * (12 + 4 * root) * sqrt(largest_square) / root + lost;
}

/* What to add to a squared scale for probabilities that are subnormal in the dtype: each rounds as
 * the smallest normal does, or is lost whole. */
static double subnormal_squares(const op_case *c, const double *weights, int64_t count) {
    double total = 0;
    for (int64_t j = 0; j < count; j++) {
        double size = weights[j] / c->roundoff;
        size = size < c->floor ? size : c->floor;
        total += weights[j] < c->floor ? size * size : 0;
    }
    return total * (c->pattern == PATTERN_NORMAL ? 2 : 0.5); /* over the mean square of v */
}

/* Queries [first, end), which share the KV head that starts at element `cache`. */
static void attend(const op_case *c, int64_t first, int64_t end, int64_t cache, op_output out) {
    int64_t dim = op_int(c, DIM), rows = end - first, keys = 0;
    for (int64_t row = first; row < end; row++)
        keys = visible_keys(c, row) > keys ? visible_keys(c, row) : keys;
    double *weights = op_alloc(2 * rows * keys), *squares = weights + rows * keys;

    product scores = {
        {Q, .stride = dim}, {K, cache, dim, .transposed = true}, first, end, keys, dim};
    product_accumulate(c, &scores, weights, squares);
    for (int64_t i = 0; i < rows; i++) {
        int64_t count = visible_keys(c, first + i);
        double *row = weights + i * keys;
        double noise = weigh_keys(c, row, squares + i * keys, count);
        double subnormal = has_narrow_range(c) ? subnormal_squares(c, row, count) : 0;
        memset(row + count, 0, (size_t)(keys - count) * sizeof(double));
        for (int64_t d = 0; d < dim; d++) {
            out.noise[i * dim + d] = noise;
            out.scale[i * dim + d] = subnormal;
        }
    }

    product mix = {
        {.stride = keys, .values = weights}, {V, cache, .stride = dim}, 0, rows, dim, keys};
    product_accumulate(c, &mix, out.value, out.scale);
    product_take_roots(out.scale, rows * dim);
    free(weights);
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t dim = op_int(c, DIM);
    int64_t rows_per_cache = op_int(c, HEADS) / op_int(c, KV_HEADS) * op_int(c, Q_LEN);
    int64_t rows_at_once = least(64, 1 + (1 << 18) / op_int(c, KV_LEN));
    for (int64_t row = first; row < end;) {
        int64_t cache = row / rows_per_cache, at = (row - first) * dim;
        int64_t stop = least(least(end, row + rows_at_once), (cache + 1) * rows_per_cache);
        attend(c, row, stop, cache * op_int(c, KV_CAP) * dim,
               (op_output){out->value + at, out->scale + at, out->noise + at, NULL});
        row = stop;
    }
}

static const char ATTENTION_STARTER[] =
    "// One thread for each query, with an online softmax: sums shrink when the top score "
    "grows.\n"
    "int row = global_id(0);\n"
    "if (row >= batch * heads * q_len)\n"
    "    return;\n"
    "int first = row / q_len / (heads / kv_heads) * kv_len;\n"
    "int keys = causal != 0 ? row % q_len + kv_len - q_len + 1 : kv_len;\n"
    "float top = -3e38f, total = 0.0f, sums[256];\n"
    "for (int d = 0; d < dim; d++)\n"
    "    sums[d] = 0.0f;\n"
    "for (int key = first; key < first + keys; key++) {\n"
    "    float score = 0.0f;\n"
    "    for (int d = 0; d < dim; d++)\n"
    "        score += q[row * dim + d] * k[key * dim + d];\n"
    "    score *= rsqrt(float(dim));\n"
    "    float kept = score > top ? exp(top - score) : 1.0f;\n"
    "    top = fmax(top, score);\n"
    "    float weight = exp(score - top);\n"
    "    total = total * kept + weight;\n"
    "    for (int d = 0; d < dim; d++)\n"
    "        sums[d] = sums[d] * kept + weight * v[key * dim + d];\n"
    "}\n"
    "for (int d = 0; d < dim; d++)\n"
    "    o[row * dim + d] = sums[d] / total;\n";

OP_DEFINE(attention) = {
    .name = "attention",
    .summary =
        "o = softmax(q k' / sqrt(dim)) v, with grouped queries, a causal mask and a KV cache",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"batch", OP_SIZE, .model_sizes = "4, 8"},
            {"heads", OP_SIZE, .model_sizes = "12, 28, 32"},
            {"q_len", OP_SIZE, .model_sizes = "128, 512, 1024"},
            {"kv_len", OP_SIZE, .model_sizes = "1024, 4096, 8192"},
            {"dim", OP_SIZE, .model_sizes = "64, 80, 96, 128, 256"},
            {"kv_heads", OP_OPTION, "heads",
             .trials = "kv_heads = 1; kv_heads = 2, heads = 6; kv_heads = 3, heads = 12;"
                       "kv_heads = 2, heads = 24"},
            {"causal", OP_OPTION, "0",
             .trials = "causal = 1, kv_len = max(kv_len, q_len); causal = 1, kv_len = q_len"},
            {"kv_cap", OP_OPTION, "kv_len",
             .trials = "kv_cap = kv_len + 3; kv_cap = cdiv(kv_len, 64) * 64 + 64"},
        },
    .require = "kv_heads >= 1 && heads % max(kv_heads, 1) == 0 && causal <= 1 && "
               "(causal == 0 || q_len <= kv_len) && kv_cap >= kv_len && kv_len >= 1",
    .inputs = {{"q", "batch, heads, q_len, dim", .role = OP_DATA},
               {"k", "batch, kv_heads, kv_cap, dim", .role = OP_WEIGHT},
               {"v", "batch, kv_heads, kv_cap, dim", .role = OP_WEIGHT}},
    .outputs = {{"o", .shape = "batch, heads, q_len, dim"}},
    .flops = "2 * batch * heads * dim * q_len * (2 * kv_len - causal * (q_len - 1))",
    .bytes = "2 * batch * dim * (heads * q_len + kv_heads * kv_len) * dtype_size",
    .tolerance = {0.9999, 1e-5},
    .terms = "kv_len",
    .roundoffs = 4,
    .factor_roundoffs = 2,
    .has_noise = true,
    .inexact = true,
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(PEAKED) | OP_PATTERN(OUTLIERS) |
                OP_PATTERN(SHIFTED) | OP_PATTERN(LARGE) | OP_PATTERN(ZEROS),
    .advisory_patterns = OP_PATTERN(NAN),
    .edge_cases =
        "batch = 1, heads = 2, q_len = 3, kv_len = 128, dim = 64, causal = 1, pattern = normal;"
        "batch = 1, heads = 1, q_len = 130, kv_len = 130, dim = 32, causal = 1, pattern = peaked;"
        "batch = 1, heads = 1, q_len = 70, kv_len = 167, dim = 16, causal = 1, pattern = shifted;"
        "batch = 1, heads = 2, q_len = 1, kv_len = 65, dim = 128, causal = 1, pattern = signed;"
        "batch = 1, heads = 2, q_len = 4, kv_len = 77, dim = 64, pattern = shifted;"
        "batch = 1, heads = 4, q_len = 1, kv_len = 1100, dim = 16, pattern = shifted;"
        "batch = 2, heads = 3, q_len = 5, kv_len = 300, dim = 24, pattern = peaked;"
        "batch = 1, heads = 2, q_len = 9, kv_len = 200, dim = 32, pattern = large;"
        "batch = 1, heads = 2, q_len = 37, kv_len = 5, dim = 64, pattern = normal;"
        "batch = 1, heads = 1, q_len = 2, kv_len = 4096, dim = 8, pattern = positive;"
        "batch = 2, heads = 28, kv_heads = 4, q_len = 1, kv_len = 33, dim = 128, pattern = peaked;"
        "batch = 2, heads = 2, q_len = 2, kv_len = 37, kv_cap = 128, dim = 64;"
        "batch = 2, heads = 8, kv_heads = 2, q_len = 5, kv_len = 70, kv_cap = 96, dim = 32,"
        "causal = 1, pattern = peaked",
    .example = "batch = 1, heads = 4, q_len = 64, kv_len = 128, dim = 64",
    .adjust_input = adjust_input,
    .rows = "batch * heads * q_len",
    .compute = compute,
    .starter = {"global: batch * heads * q_len",
                "dim <= 256 && batch * heads * max(q_len, kv_len) * dim < 2e9", ATTENTION_STARTER},
    .synonyms = {{"attention", "attn flash sdpa"}, {"q_len", "seqlenq"}, {"causal", "iscausal"}},
    .usual_args = {{"scale softmaxscale smscale", .value = "1 / sqrt(dim)"}},
};
