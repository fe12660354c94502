#include "reference/products.h"
#include "reference/scoring.h"

#include <stdlib.h>
#include <string.h>

enum { BATCH, HEADS, Q_LEN, KV_LEN, DIM, KV_HEADS, CAUSAL, KV_CAP };
enum { SCALE = KV_CAP + 1, WINDOW, SOFTCAP, HAS_SINKS, BASE2 };
enum { Q, K, V, SINKS };

/* Inputs */

/* Each of the first channels is large in one key. Queries take turns, from the last one back, to
 * give one of these keys a score of about 400, or none of them. */
static void add_leading_keys(const op_case *c, const op_stretch *stretch) {
    int64_t dim = op_int(c, DIM), length = op_int(c, stretch->tensor == Q ? Q_LEN : KV_CAP);
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t channel = (stretch->first + i) % dim, row = (stretch->first + i) / dim;
        if (channel >= LEADERS)
            continue;
        int64_t head = row / length, at = row % length;
        double *value = &stretch->values[i];
        if (stretch->tensor == Q)
            *value =
                (length - 1 - at + head) % (LEADERS + 1) == channel ? LEADING_QUERY : -fabs(*value);
        else if (at == leading_position(c, head * LEADERS + channel, op_int(c, KV_LEN)))
            *value = leading_key(dim);
    }
}

static void poison_cache_tail(const op_case *c, const op_stretch *stretch) {
    int64_t used = op_int(c, KV_LEN) * op_int(c, DIM), all = op_int(c, KV_CAP) * op_int(c, DIM);
    for (int64_t i = 0; used < all && i < stretch->count; i++)
        if ((stretch->first + i) % all >= used)
            stretch->values[i] = NAN;
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (stretch->tensor == SINKS)
        return;
    if (c->pattern == PATTERN_SHIFTED && stretch->tensor != V)
        shift_scores(c, stretch, op_int(c, DIM), stretch->tensor == Q);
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

static int64_t first_key(const op_case *c, int64_t row) {
    int64_t own = row % op_int(c, Q_LEN) + op_int(c, KV_LEN) - op_int(c, Q_LEN);
    return op_int(c, WINDOW) && own >= op_int(c, WINDOW) ? own + 1 - op_int(c, WINDOW) : 0;
}

static scoring scoring_of(const op_case *c) {
    return (scoring){op_int(c, DIM), op_real(c, SCALE), op_real(c, SOFTCAP),
                     lse_unit(op_int(c, BASE2))};
}

/* Turns a query's `keys` dot products into probabilities. A sink borrows the element after the
 * visible ones, which may be the next query's. */
static weighing weigh_row(const op_case *c, int64_t row, double *scores, const double *squares,
                          int64_t keys) {
    int64_t first = first_key(c, row), end = visible_keys(c, row);
    double sink = -INFINITY, borrowed = scores[end];
    scoring s = scoring_of(c);
    if (op_int(c, HAS_SINKS))
        op_read(c, SINKS, row / op_int(c, Q_LEN) % op_int(c, HEADS), 1, &sink);
    weighing w = weigh_keys(c, &s, sink, scores + first, squares + first, end - first);
    scores[end] = borrowed;
    memset(scores, 0, (size_t)first * sizeof(double));
    memset(scores + end, 0, (size_t)(keys - end) * sizeof(double));
    return w;
}

/* What to add to a squared scale for probabilities that are subnormal in the dtype. */
static double subnormal_squares(const op_case *c, const double *weights, int64_t count) {
    double total = 0;
    for (int64_t j = 0; j < count; j++)
        total += subnormal_square(c, weights[j]);
    return total * (c->pattern == PATTERN_NORMAL ? 2 : 0.5); /* over the mean square of v */
}

/* Queries [first, end), which share the KV head that starts at element `cache`. */
static void attend(const op_case *c, int64_t first, int64_t end, int64_t cache, op_output out,
                   op_output lse) {
    scoring s = scoring_of(c);
    int64_t dim = op_int(c, DIM), rows = end - first, keys = 0;
    for (int64_t row = first; row < end; row++)
        keys = visible_keys(c, row) > keys ? visible_keys(c, row) : keys;
    double *weights = op_alloc(2 * rows * keys), *squares = weights + rows * keys;

    product scores = {
        {Q, .stride = dim}, {K, cache, dim, .transposed = true}, first, end, keys, dim};
    product_accumulate(c, &scores, weights, squares);
    for (int64_t i = 0; i < rows; i++) {
        double *row = weights + i * keys;
        weighing w = weigh_row(c, first + i, row, squares + i * keys, keys);
        double subnormal = has_narrow_range(c) ? subnormal_squares(c, row, keys) : 0;
        put_lse(&s, w, &lse, i);
        for (int64_t d = 0; d < dim; d++) {
            out.noise[i * dim + d] = w.noise;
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
               (op_output){out->value + at, out->scale + at, out->noise + at, NULL},
               (op_output){out[1].value + row - first, out[1].scale + row - first,
                           out[1].noise + row - first, NULL});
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

/* The keys behind the window. */
#define HIDDEN_FROM_LAST "(window > 0 ? max(kv_len - window, 0) : 0)"
#define HIDDEN_FROM_ALL "(window > 0 ? max(kv_len - q_len - window, 0) : 0)"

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
            SCALE_OPTION("dim"),
            WINDOW_OPTION,
            SOFTCAP_OPTION,
            SINKS_OPTION,
            BASE2_OPTION,
        },
    .require = "kv_heads >= 1 && heads % max(kv_heads, 1) == 0 && causal <= 1 && "
               "(causal == 0 || q_len <= kv_len) && kv_cap >= kv_len && kv_len >= 1 && "
               "softcap >= 0 && has_sinks <= 1 && base2 <= 1",
    .inputs = {{"q", "batch, heads, q_len, dim", .role = OP_DATA},
               {"k", "batch, kv_heads, kv_cap, dim", .role = OP_WEIGHT},
               {"v", "batch, kv_heads, kv_cap, dim", .role = OP_WEIGHT},
               SINKS_INPUT},
    .outputs = {{"o", .shape = "batch, heads, q_len, dim"},
                {"lse", "batch, heads, q_len", .dtype = "f32", .optional = true, .extra = true}},
    .ranges = {SINKS_RANGE},
    .flops =
        "2 * batch * heads * dim * (q_len * (2 * kv_len - causal * (q_len - 1)) - " HIDDEN_FROM_LAST
        " * (" HIDDEN_FROM_LAST " + 1) + " HIDDEN_FROM_ALL " * (" HIDDEN_FROM_ALL " + 1))",
    .bytes = "2 * batch * dim * (heads * q_len + kv_heads * (kv_len - " HIDDEN_FROM_ALL
             ")) * dtype_size",
    ATTENTION_TOLERANCES,
    .terms = "kv_len",
    .patterns = ATTENTION_PATTERNS,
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
    .synonyms = {{"attention", "attn flash sdpa"},
                 {"q_len", "seqlenq"},
                 {"causal", "iscausal"},
                 {"scale", "softmaxscale smscale"}},
};
