#include "reference/products.h"
#include "reference/shuffle.h"

#include <stdlib.h>

enum { M, N, K, GROUP, PACKING, SYMMETRIC, ZERO_OFFSET, ACT_ORDER };
enum { X, W, SCALES, ZERO_POINTS, G_IDX };
enum { PACKED_BY_ROW, PACKED_AS_GPTQ, PACKED_AS_AWQ };

static int64_t group_count(const op_case *c) {
    return (op_int(c, K) + op_int(c, GROUP) - 1) / op_int(c, GROUP);
}

/* Inputs */

/* GPTQ's kernels disagree on whether a stored 15, plus 1, is 16 or 0, so that is never drawn. */
static uint32_t draw_zero_points(const op_case *c, uint64_t random) {
    unsigned offset = (unsigned)op_int(c, ZERO_OFFSET), word = 0;
    unsigned choices = c->pattern == PATTERN_POSITIVE ? 4 : 16 - offset;
    for (int i = 0; i < 8; i++)
        word |= (op_int(c, SYMMETRIC) ? 8 - offset : (random >> 8 * i & 0xFF) % choices) << 4 * i;
    return word;
}

static double draw_word(const op_case *c, int tensor, uint64_t random) {
    uint32_t high = op_int(c, SYMMETRIC) ? 0x88888888 : 0x44444444;
    uint32_t word = tensor == ZERO_POINTS
                        ? draw_zero_points(c, random)
                        : (uint32_t)(random >> 32) | (c->pattern == PATTERN_POSITIVE ? high : 0);
    return word > c->inputs[tensor].largest ? word - 0x1p32 : word;
}

/* Some quantisers give negative scales. Those of `large` are subnormal in f16. */
static double draw_scale(op_pattern pattern, uint64_t random) {
    double size = (1 + 3 * op_uniform(random)) / 64;
    switch (pattern) {
    case PATTERN_EXACT: return 1 + (double)(random & 1);
    case PATTERN_SIGNED: return random & 1 ? -size : size;
    case PATTERN_LARGE: return size / 1024;
    case PATTERN_ZEROS: return random % 4 ? size : 0;
    default: return size;
    }
}

static void draw_groups(const op_case *c, const op_stretch *stretch) {
    shuffle order = shuffle_new(c->seed, op_int(c, K));
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t group = shuffle_at(&order, stretch->first + i) / op_int(c, GROUP);
        stretch->values[i] = (double)group;
    }
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (stretch->tensor == X)
        product_fit_input(c, stretch, op_int(c, K));
    else if (stretch->tensor == G_IDX)
        draw_groups(c, stretch);
    else
        for (int64_t i = 0; i < stretch->count; i++)
            stretch->values[i] = stretch->tensor == SCALES
                                     ? draw_scale(c->pattern, stretch->random[i])
                                     : draw_word(c, stretch->tensor, stretch->random[i]);
}

/* The reference */

static double element(const op_case *c, int tensor, int64_t index) {
    double value = 0;
    op_read(c, tensor, index, 1, &value);
    return value;
}

/* Eight codes, with the first in the low bits. AWQ stores the even ones before the odd ones. */
static uint32_t word_at(const op_case *c, int tensor, int64_t index) {
    uint32_t stored = (uint32_t)(int64_t)element(c, tensor, index), word = 0;
    if (op_int(c, PACKING) != PACKED_AS_AWQ)
        return stored;
    for (int i = 0; i < 8; i++)
        word |= (stored >> 4 * (i / 2 + i % 2 * 4) & 15) << 4 * i;
    return word;
}

/* Of element (line, at) of a matrix that is stored so, or else transposed. */
static int64_t index_of(const op_case *c, int64_t line, int64_t lines, int64_t at, int64_t length) {
    return op_int(c, PACKING) == PACKED_BY_ROW ? line * length + at : at * lines + line;
}

static int64_t group_of(const op_case *c, int64_t term) {
    return op_int(c, ACT_ORDER) ? (int64_t)element(c, G_IDX, term) : term / op_int(c, GROUP);
}

static double scale_of(const op_case *c, int64_t col, int64_t group) {
    return element(c, SCALES, index_of(c, col, op_int(c, N), group, group_count(c)));
}

static double zero_point_of(const op_case *c, int64_t col, int64_t group) {
    int64_t index = index_of(c, col / 8, (op_int(c, N) + 7) / 8, group, group_count(c));
    return (word_at(c, ZERO_POINTS, index) >> 4 * (col % 8) & 15) + op_real(c, ZERO_OFFSET);
}

/* The codes of eight terms from `first` on, which is a multiple of 8. */
static uint32_t codes_of(const op_case *c, int64_t col, int64_t first) {
    int64_t n = op_int(c, N);
    uint32_t codes = 0;
    if (op_int(c, PACKING) != PACKED_AS_AWQ)
        return word_at(c, W, index_of(c, col, n, first / 8, op_int(c, K) / 8));
    for (int i = 0; i < 8; i++)
        codes |= (word_at(c, W, (first + i) * ((n + 7) / 8) + col / 8) >> 4 * (col % 8) & 15)
                 << 4 * i;
    return codes;
}

static void read_weights(const op_case *c, const operand *matrix, int64_t col, int64_t first,
                         int64_t count, double *values) {
    (void)matrix;
    int64_t held = -1;
    double scale = 0, zero_point = 0;
    for (int64_t start = 0; start < count; start += 8) {
        uint32_t codes = codes_of(c, col, first + start);
        for (int i = 0; i < 8; i++) {
            int64_t group = i && !op_int(c, ACT_ORDER) ? held : group_of(c, first + start + i);
            if (group != held)
                scale = scale_of(c, col, group), zero_point = zero_point_of(c, col, group);
            held = group;
            values[start + i] = ((codes >> 4 * i & 15) - zero_point) * scale;
        }
    }
}

/* Kernels may sum the stored codes and take the zero point off afterwards. So a term counts towards
 * the scale even where its weight is 0, as if its code were 4 more. */
static void add_offset_squares(const op_case *c, int64_t first, int64_t end, double *squares) {
    int64_t n = op_int(c, N), k = op_int(c, K), groups = group_count(c);
    double *x = op_alloc(k), *x_squares = op_alloc((end - first) * groups);
    for (int64_t row = 0; row < end - first; row++) {
        op_read(c, X, (first + row) * k, k, x);
        for (int64_t term = 0; term < k; term++)
            x_squares[group_of(c, term) * (end - first) + row] += x[term] * x[term];
    }
    for (int64_t col = 0; col < n; col++) {
        for (int64_t group = 0; group < groups; group++) {
            double offset = 4 * scale_of(c, col, group);
            for (int64_t row = 0; row < end - first; row++)
                squares[row * n + col] += offset * offset * x_squares[group * (end - first) + row];
        }
    }
    free(x);
    free(x_squares);
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t n = op_int(c, N), k = op_int(c, K);
    product p = {{X, .stride = k}, {W, .transposed = true, .read = read_weights}, first, end, n, k};
    product_accumulate(c, &p, out->value, out->scale);
    add_offset_squares(c, first, end, out->scale);
    product_take_roots(out->scale, (end - first) * n);
}

static const char MATMUL_W4_STARTER[] =
    "// A word of w holds eight terms of a column, and one of zero_points eight columns.\n"
    "int i = global_id(0), across = (k + group - 1) / group;\n"
    "if (i >= m * n)\n"
    "    return;\n"
    "int row = i / n, col = i % n;\n"
    "float total = 0.0f;\n"
    "for (int j = 0; j < k; j++) {\n"
    "    int code = (w[(col * k + j) / 8] >> (j % 8 * 4)) & 15;\n"
    "    int zero = (zero_points[col / 8 * across + j / group] >> (col % 8 * 4)) & 15;\n"
    "    float scale = scales[col * across + j / group];\n"
    "    total += x[row * k + j] * float(code - zero) * scale;\n"
    "}\n"
    "y[i] = total;\n";

OP_DEFINE(matmul_w4) = {
    .name = "matmul_w4",
    .summary = "y[m, n] = x[m, k] w[n, k]', of 4-bit weights in groups with scales and zero points",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"m", OP_SIZE, .model_sizes = "16, 512"},
            {"n", OP_SIZE, .model_sizes = "768, 4096, 14336"},
            {"k", OP_SIZE, .model_sizes = "896, 4096, 13696, 14336"},
            {"group", OP_OPTION, "128",
             .trials = "group = 32; group = 64; group = 8 * cdiv(max(k, 1), 8); group = 24"},
            {"packing", OP_OPTION, "0", .trials = "packing = 1; packing = 2"},
            {"symmetric", OP_OPTION, "0", .trials = "symmetric = 1"},
            {"zero_offset", OP_OPTION, "0", .trials = "zero_offset = 1"},
            {"act_order", OP_OPTION, "0", .trials = "act_order = 1"},
        },
    .require = "k % 8 == 0 && group % 8 == 0 && group >= 8 && packing <= 2 && symmetric <= 1 && "
               "zero_offset <= 1 && act_order <= 1",
    .inputs = {{"x", "m, k", .role = OP_DATA},
               {"w",
                "packing == 0 ? n : packing == 1 ? k / 8 : k,"
                "packing == 0 ? k / 8 : packing == 1 ? n : cdiv(n, 8)",
                OP_WEIGHT, .dtype = "i32"},
               {"scales", "packing == 0 ? n : cdiv(k, group), packing == 0 ? cdiv(k, group) : n",
                .role = OP_WEIGHT},
               {"zero_points",
                "packing == 0 ? cdiv(n, 8) : cdiv(k, group),"
                "packing == 0 ? cdiv(k, group) : cdiv(n, 8)",
                OP_WEIGHT, .dtype = "i32"},
               {"g_idx", "act_order * k", OP_WEIGHT, .dtype = "i32", .extra = true}},
    .outputs = {{"y", .shape = "m, n"}},
    .ranges = {{"g_idx", "0", "cdiv(k, group) - 1"}},
    .flops = "2 * m * n * k",
    PRODUCT_TOLERANCES,
    .terms = "k",
    .roundoffs = 4,
    .factor_roundoffs = 3,
    .patterns = PRODUCT_PATTERNS | OP_PATTERN(LARGE),
    .advisory_patterns = OP_PATTERN(NAN),
    .edge_cases =
        "m = 1, n = 72, k = 4096, pattern = positive; m = 3, n = 19, k = 328;"
        "m = 17, n = 136, k = 640, pattern = exact; m = 2, n = 16, k = 256, pattern = large;"
        "m = 2, n = 24, k = 1024, group = 256, pattern = normal;"
        "m = 5, n = 40, k = 416, group = 32, packing = 1, zero_offset = 1, act_order = 1;"
        "m = 4, n = 48, k = 192, group = 64, packing = 2, pattern = exact",
    .example = "m = 8, n = 256, k = 512",
    .adjust_input = adjust_input,
    .rows = "m",
    .compute = compute,
    .starter = {"global: m * n", "m * k + k * n + m * n < 2e9", MATMUL_W4_STARTER},
    .synonyms = {{"matmul_w4", "w4a16 int4gemm int4mm gptq awq"},
                 {"x", "a"},
                 {"w", "qweight bqweight b"},
                 {"zero_points", "qzeros zeros zp"},
                 {"y", "c"},
                 {"group", "groupsize"}},
};
