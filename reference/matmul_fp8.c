#include "reference/products.h"

enum { M, N, K, GROUP_M, GROUP_N, GROUP_K };
enum { A, B, A_SCALES, B_SCALES };

static const double E4M3_LARGEST = 448;

/* What turns the pattern's values into codes that span the type, as a quantiser's do. The harness
 * has done that for a type of fewer values. `tiny` gives subnormals instead. */
static double stretch_of(const op_case *c, int side) {
    bool is_tiny = c->pattern == PATTERN_TINY && side == A;
    if (c->pattern == PATTERN_EXACT || c->inputs[side].largest < E4M3_LARGEST)
        return 1;
    if (c->pattern == PATTERN_OUTLIERS && side == A)
        return 1;
    return is_tiny ? 16 : c->pattern == PATTERN_NORMAL ? 128 : E4M3_LARGEST;
}

/* Neighbouring scales differ by up to a factor of 4. In `zeros` some of b's all but vanish, as
 * those of an expert that was never trained do. */
static double draw_scale(const op_case *c, int side, uint64_t random) {
    if (c->pattern == PATTERN_EXACT)
        return 1 + (double)(random & 1);
    if (c->pattern == PATTERN_ZEROS && side == B && random % 4 == 0)
        return 0x1p-70;
    double size = 0.5 + 1.5 * op_uniform(random), terms = op_real(c, K);
    if (side == A)
        size *= fitting_factor(c, 28 * sqrt(terms) + (c->pattern == PATTERN_POSITIVE ? terms : 0));
    if (side == A && c->pattern == PATTERN_TINY)
        return size;
    return size / fmin(c->inputs[side].largest, E4M3_LARGEST);
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (stretch->tensor < A_SCALES)
        stretch_multiply(stretch, stretch_of(c, stretch->tensor));
    for (int64_t i = 0; stretch->tensor >= A_SCALES && i < stretch->count; i++)
        stretch->values[i] = draw_scale(c, stretch->tensor - A_SCALES, stretch->random[i]);
}

static void read_scaled(const op_case *c, const operand *matrix, int64_t line, int64_t first,
                        int64_t count, double *values) {
    int64_t k = op_int(c, K), group = op_int(c, GROUP_K), across = (k + group - 1) / group;
    int64_t band = line / op_int(c, matrix->tensor == A ? GROUP_M : GROUP_N);
    op_read(c, matrix->tensor, line * k + first, count, values);
    for (int64_t i = 0, nth = first / group; i < count; nth++) {
        double scale = 0;
        op_read(c, matrix->tensor == A ? A_SCALES : B_SCALES, band * across + nth, 1, &scale);
        for (int64_t end = least(count, (nth + 1) * group - first); i < end; i++)
            values[i] *= scale;
    }
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    product p = {.a = {A, .read = read_scaled},
                 .b = {B, .transposed = true, .read = read_scaled},
                 .first = first,
                 .end = end,
                 .n = op_int(c, N),
                 .k = op_int(c, K)};
    product_accumulate(c, &p, out->value, out->scale);
    product_take_roots(out->scale, (end - first) * p.n);
}

static const char MATMUL_FP8_STARTER[] =
    "int i = global_id(0), across = (k + group_k - 1) / group_k;\n"
    "if (i >= m * n)\n"
    "    return;\n"
    "int row = i / n, col = i % n;\n"
    "float total = 0.0f;\n"
    "for (int g = 0; g < across; g++) {\n"
    "    float sum = 0.0f, a_scale = a_scales[row / group_m * across + g];\n"
    "    for (int j = g * group_k; j < min((g + 1) * group_k, k); j++)\n"
    "        sum += a[row * k + j] * b[col * k + j];\n"
    "    total += sum * a_scale * b_scales[col / group_n * across + g];\n"
    "}\n"
    "c[i] = total;\n";

OP_DEFINE(matmul_fp8) = {
    .name = "matmul_fp8",
    .summary = "c[m, n] = a[m, k] b[n, k]', of fp8 with scales by row, by block or for all",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"m", OP_SIZE, .model_sizes = "64, 4096"},
            {"n", OP_SIZE, .model_sizes = "576, 2112, 4096, 7168"},
            {"k", OP_SIZE, .model_sizes = "512, 1536, 7168, 14336"},
            {"group_m", OP_OPTION, "1", .trials = "group_m = max(m, 1); group_m = 3"},
            {"group_n", OP_OPTION, "1",
             .trials = "group_n = 128; group_n = max(n, 1); group_n = 5"},
            {"group_k", OP_OPTION, "max(k, 1)",
             .trials = "group_k = 128; group_k = 32; group_k = 7"},
        },
    .require = "group_m >= 1 && group_n >= 1 && group_k >= 1",
    .inputs = {{"a", "m, k", OP_DATA, .dtype = "f8e4m3"},
               {"b", "n, k", OP_WEIGHT, .dtype = "f8e4m3"},
               {"a_scales", "cdiv(m, group_m), cdiv(k, group_k)", OP_WEIGHT, .dtype = "f32"},
               {"b_scales", "cdiv(n, group_n), cdiv(k, group_k)", OP_WEIGHT, .dtype = "f32"}},
    .outputs = {{"c", .shape = "m, n"}},
    .flops = "2 * m * n * k",
    PRODUCT_TOLERANCES,
    .terms = "k",
    .patterns = PRODUCT_PATTERNS | OP_PATTERN(TINY) | OP_PATTERN(SATURATED),
    .advisory_patterns = OP_PATTERN(NAN),
    .edge_cases =
        "m = 3, n = 5, k = 4096, pattern = positive; m = 4, n = 9, k = 64, pattern = tiny;"
        "m = 2, n = 7, k = 512, pattern = saturated;"
        "m = 5, n = 320, k = 384, group_n = 128, group_k = 128, pattern = exact;"
        "m = 3, n = 136, k = 336, group_n = 128, group_k = 128, pattern = normal;"
        "m = 4, n = 256, k = 1152, group_n = 128, group_k = 128, pattern = zeros;"
        "m = 67, n = 131, k = 48, group_m = 67, group_n = 131",
    .example = "m = 8, n = 256, k = 384",
    .adjust_input = adjust_input,
    .rows = "m",
    .compute = compute,
    .starter = {"global: m * n", "m * k + k * n + m * n < 2e9", MATMUL_FP8_STARTER},
    .synonyms = {{"matmul_fp8", "fp8gemm gemmfp8 fp8matmul scaledmm"},
                 {"a_scales", "ascale scalea scalesa sfa"},
                 {"b_scales", "bscale scaleb scalesb sfb"}},
};
