#include "reference/scoring.h"

#include <stdlib.h>

enum { TOKENS, HEADS, DIM, BASE2, EMPTY_LSE };
enum { A, LSE_A, B, LSE_B };

/* Inputs */

/* Of sixteen rows, one has no keys in a, one none in b, and one none in either. */
static bool is_empty(const op_case *c, int64_t row, bool in_b) {
    uint64_t kind = op_mix(c->seed, (uint64_t)row) % 16;
    return row > 0 && (kind == 2 || kind == in_b);
}

/* The two of a row are near each other, but for `peaked` and `large`. */
static double draw_lse(const op_case *c, int64_t row, uint64_t random) {
    switch (c->pattern) {
    case PATTERN_PEAKED: return 8 * op_normal(random);
    case PATTERN_LARGE: return 240 * op_uniform(random) - 120;
    case PATTERN_SHIFTED: return op_normal(random) + (((uint64_t)row + c->seed) % 2 ? 200 : -200);
    default: return op_normal(random) + 4;
    }
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    bool is_lse = stretch->tensor == LSE_A || stretch->tensor == LSE_B;
    double empty = op_real(c, EMPTY_LSE) < 0 ? op_real(c, EMPTY_LSE) : -INFINITY;
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t row = (stretch->first + i) / (is_lse ? 1 : op_int(c, DIM));
        if (is_empty(c, row, stretch->tensor >= B))
            stretch->values[i] = is_lse ? empty : 0;
        else if (is_lse)
            stretch->values[i] = draw_lse(c, row, stretch->random[i]);
    }
}

/* The reference */

/* Turns two log-sum-exps into the shares of their parts. A kernel may take a share as
 * exp(part - whole), where the rounding of the whole becomes a relative error. */
static weighing weigh_parts(const scoring *s, double empty, double parts[2]) {
    double top = larger(parts[0], parts[1]), total = 0, size = 0;
    for (int i = 0; i < 2; i++) {
        size = isfinite(parts[i]) && parts[i] != (float)empty ? larger(size, fabs(parts[i])) : size;
        parts[i] = parts[i] == -INFINITY ? 0 : exp((parts[i] - top) * s->lse_unit);
        total += parts[i];
    }
    for (int i = 0; total > 0 && i < 2; i++)
        parts[i] /= total;
    return (weighing){8 * F32_ROUNDOFF * size, top + log(total) / s->lse_unit};
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *outputs) {
    int64_t dim = op_int(c, DIM);
    scoring s = {.lse_unit = lse_unit(op_int(c, BASE2))};
    double *a = op_alloc(2 * dim), *b = a + dim, shares[2];
    for (int64_t row = first; row < end; row++) {
        op_read(c, A, row * dim, dim, a);
        op_read(c, B, row * dim, dim, b);
        op_read(c, LSE_A, row, 1, &shares[0]);
        op_read(c, LSE_B, row, 1, &shares[1]);
        weighing w = weigh_parts(&s, op_real(c, EMPTY_LSE), shares);
        put_lse(&s, w, &outputs[1], row - first);
        for (int64_t d = 0, at = (row - first) * dim; d < dim; d++, at++) {
            outputs[0].value[at] = shares[0] * a[d] + shares[1] * b[d];
            outputs[0].scale[at] = fabs(shares[0] * a[d]) + fabs(shares[1] * b[d]);
            outputs[0].noise[at] = w.noise;
        }
    }
    free(a);
}

static const char MERGE_STARTER[] =
    "int i = global_id(0), row = i / dim;\n"
    "if (i >= tokens * heads * dim)\n"
    "    return;\n"
    "// The top stays finite, and the total above 0, where both parts are empty.\n"
    "float top = fmax(fmax(lse_a[row], lse_b[row]), -3e38f);\n"
    "float share_a = exp(lse_a[row] - top), share_b = exp(lse_b[row] - top);\n"
    "float sum = share_a * a[i];\n"
    "sum += share_b * b[i];\n"
    "o[i] = sum / fmax(share_a + share_b, 1.0f);\n";

OP_DEFINE(merge_attention) = {
    .name = "merge_attention",
    .summary = "joins the attention over two sets of keys, weighted by their log-sum-exps",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"tokens", OP_SIZE, .model_sizes = "64, 512, 4096"},
            {"heads", OP_SIZE, .model_sizes = "12, 32, 128"},
            {"dim", OP_SIZE, .model_sizes = "64, 80, 96, 128, 256, 512"},
            BASE2_OPTION,
            {"empty_lse", OP_REAL_OPTION, "0.0", .trials = "empty_lse = -50000.0", .extra = true},
        },
    .require = "base2 <= 1 && (empty_lse == 0 || empty_lse <= -1000)",
    .inputs = {{"a", "tokens, heads, dim", .role = OP_DATA},
               {"lse_a", "tokens, heads", OP_WEIGHT, "f32"},
               {"b", "tokens, heads, dim", .role = OP_DATA},
               {"lse_b", "tokens, heads", OP_WEIGHT, "f32"}},
    .outputs = {{"o", .shape = "tokens, heads, dim"},
                {"lse", "tokens, heads", .dtype = "f32", .optional = true, .extra = true}},
    .flops = "3 * tokens * heads * dim",
    .tolerance = {0.9999, 1e-5},
    .has_noise = true,
    .patterns = ATTENTION_PATTERNS,
    .advisory_patterns = OP_PATTERN(NAN),
    .edge_cases = "tokens = 33, heads = 5, dim = 8;"
                  "tokens = 9, heads = 8, dim = 128, pattern = shifted;"
                  "tokens = 17, heads = 3, dim = 5, pattern = large;"
                  "tokens = 1, heads = 128, dim = 64, pattern = peaked",
    .example = "tokens = 16, heads = 8, dim = 64",
    .adjust_input = adjust_input,
    .rows = "tokens * heads",
    .compute = compute,
    .starter = {"global: tokens * heads * dim", "tokens * heads * dim < 2e9", MERGE_STARTER},
    .synonyms = {{"merge_attention", "mergestate mergeattnstates"},
                 {"a", "prefixoutput va"},
                 {"lse_a", "prefixlse sa"},
                 {"b", "suffixoutput vb"},
                 {"lse_b", "suffixlse sb"},
                 {"o", "vmerged"},
                 {"lse", "outputlse smerged"}},
};
