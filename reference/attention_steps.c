/* The two products of a decode step, before and after its softmax. */
#include "reference/products.h"

enum { HEADS, KV_LEN, DIM, KV_HEADS };
enum { PER_HEAD, CACHE };

/* Multiplies each head's row by its KV head's [kv_len, dim] matrix, or by the transpose. */
static void multiply_heads(const op_case *c, int64_t first, int64_t end, bool transposed,
                           const op_output *out) {
    int64_t kv_len = op_int(c, KV_LEN), dim = op_int(c, DIM);
    int64_t group = op_int(c, HEADS) / op_int(c, KV_HEADS);
    int64_t n = transposed ? kv_len : dim, k = transposed ? dim : kv_len;
    for (int64_t head = first; head < end;) {
        int64_t kv_head = head / group;
        product p = {
            .a = {PER_HEAD, .stride = k},
            .b = {CACHE, kv_head * kv_len * dim, dim, .transposed = transposed},
            .first = head,
            .end = least(end, (kv_head + 1) * group),
            .n = n,
            .k = k,
        };
        product_accumulate(c, &p, out->value + (head - first) * n, out->scale + (head - first) * n);
        head = p.end;
    }
    product_take_roots(out->scale, (end - first) * n);
}

static void compute_scores(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    double root = sqrt(op_real(c, DIM));
    multiply_heads(c, first, end, true, out);
    for (int64_t i = 0; i < (end - first) * op_int(c, KV_LEN); i++) {
        out->value[i] /= root;
        out->scale[i] /= root;
    }
}

static void compute_weighted_sum(const op_case *c, int64_t first, int64_t end,
                                 const op_output *out) {
    multiply_heads(c, first, end, false, out);
}

static void adjust_queries(const op_case *c, const op_stretch *stretch) {
    product_fit_input(c, stretch, op_int(c, DIM));
}

static void adjust_weights(const op_case *c, const op_stretch *stretch) {
    product_fit_input(c, stretch, op_int(c, KV_LEN));
}

#define STEP_FIELDS                                                                                \
    .dtypes = FLOAT_DTYPES,                                                                        \
    .params = {{"heads", OP_SIZE, .model_sizes = "12, 28, 32"},                                    \
               {"kv_len", OP_SIZE, .model_sizes = "1024, 4096, 8192"},                             \
               {"dim", OP_SIZE, .model_sizes = "64, 80, 96, 128, 256"},                            \
               {"kv_heads", OP_OPTION, "heads",                                                    \
                .trials = "kv_heads = 1; kv_heads = 2, heads = 6; kv_heads = 3, heads = 12;"       \
                          "kv_heads = 2, heads = 24"}},                                            \
    .require = "kv_heads >= 1 && heads % max(kv_heads, 1) == 0 && dim >= 1",                       \
    .flops = "2 * heads * kv_len * dim", PRODUCT_TOLERANCES, .patterns = PRODUCT_PATTERNS,         \
    .advisory_patterns = EXTREME_PATTERNS,                                                         \
    .edge_cases = "heads = 28, kv_heads = 4, kv_len = 67, dim = 128;"                              \
                  "heads = 32, kv_heads = 8, kv_len = 130, dim = 128, pattern = exact;"            \
                  "heads = 2, kv_len = 4096, dim = 64, pattern = positive;"                        \
                  "heads = 3, kv_len = 257, dim = 256, pattern = normal",                          \
    .example = "heads = 12, kv_len = 512, dim = 64", .rows = "heads"

static const char ATTENTION_SCORES_STARTER[] =
    "int i = global_id(0);\n"
    "if (i >= heads * kv_len)\n"
    "    return;\n"
    "int head = i / kv_len, key = head / (heads / kv_heads) * kv_len + i % kv_len;\n"
    "float total = 0.0f;\n"
    "for (int d = 0; d < dim; d++)\n"
    "    total += q[head * dim + d] * k[key * dim + d];\n"
    "s[i] = total * rsqrt(float(dim));\n";

OP_DEFINE(attention_scores) = {
    .name = "attention_scores",
    .summary = "s = q k' / sqrt(dim), for one query a head",
    STEP_FIELDS,
    .inputs = {{"q", "heads, dim", .role = OP_DATA},
               {"k", "kv_heads, kv_len, dim", .role = OP_WEIGHT}},
    .outputs = {{"s", .shape = "heads, kv_len"}},
    .terms = "dim",
    .inexact = true,
    .adjust_input = adjust_queries,
    .compute = compute_scores,
    .starter = {"global: heads * kv_len", "heads * kv_len * dim < 2e9", ATTENTION_SCORES_STARTER},
    .usual_args = {{"scale softmaxscale smscale", .value = "1 / sqrt(dim)"}},
};

static const char WEIGHTED_SUM_STARTER[] =
    "int i = global_id(0);\n"
    "if (i >= heads * dim)\n"
    "    return;\n"
    "int head = i / dim, first = head / (heads / kv_heads) * kv_len * dim + i % dim;\n"
    "float total = 0.0f;\n"
    "for (int key = 0; key < kv_len; key++)\n"
    "    total += p[head * kv_len + key] * v[first + key * dim];\n"
    "o[i] = total;\n";

OP_DEFINE(weighted_sum) = {
    .name = "weighted_sum",
    .summary = "o = p v, for one row of weights a head",
    STEP_FIELDS,
    .inputs = {{"p", "heads, kv_len", .role = OP_DATA},
               {"v", "kv_heads, kv_len, dim", .role = OP_WEIGHT}},
    .outputs = {{"o", .shape = "heads, dim"}},
    .terms = "kv_len",
    .adjust_input = adjust_weights,
    .compute = compute_weighted_sum,
    .starter = {"global: heads * dim", "heads * kv_len * dim < 2e9", WEIGHTED_SUM_STARTER},
};
