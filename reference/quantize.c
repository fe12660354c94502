#include "reference/blocks.h"

/* The bits of the nearest f16, ties to even. */
static unsigned f16_bits(double value) {
    unsigned sign = signbit(value) ? 0x8000 : 0;
    double size = fabs(value);
    if (!(size < 65520))
        return sign | (isnan(size) ? 0x7E00 : 0x7C00);
    int exponent = size < F16_SMALLEST_NORMAL ? -14 : ilogb(size);
    return sign | (((unsigned)(exponent + 14) << 10) + (unsigned)rint(ldexp(size, 10 - exponent)));
}

/* The first of the values that are farthest from 0. */
static double extreme_of(const double *x) {
    double extreme = 0;
    for (int j = 0; j < BLOCK; j++)
        extreme = fabs(x[j]) > fabs(extreme) ? x[j] : extreme;
    return extreme;
}

static double exact_scale(block_format format, double extreme) {
    return format == Q8_0 ? fabs(extreme) / 127 : extreme / -8;
}

/* The formats are defined by f32 arithmetic, so this reference alone uses it. */
static void quantize_block(block_format format, const double *x, double *bytes) {
    float scale = (float)exact_scale(format, extreme_of(x));
    float inverse = scale != 0 ? 1 / scale : 0;
    unsigned bits = f16_bits(scale);
    bytes[0] = bits & 0xFF;
    bytes[1] = bits >> 8;
    double *codes = bytes + SCALE_BYTES;
    for (int j = 0; j < BLOCK; j++) {
        float steps = isfinite((float)x[j] * inverse) ? (float)x[j] * inverse : 0;
        if (format == Q8_0)
            codes[j] = (int)roundf(steps) & 0xFF;
        else
            codes[j % 16] += (double)least(15, (int)(steps + 8.5F)) * (j < 16 ? 1 : 16);
    }
}

/* Whether `block` follows from this extreme value, give or take the rounding of a division, a
 * reciprocal and a product in f32. That moves a scale or a code only at a tie. */
static bool follows_from(block_format format, const double *x, double extreme,
                         const uint8_t *block) {
    const double slack = 8 * F32_ROUNDOFF;
    double scale = exact_scale(format, extreme);
    unsigned bits = block[0] | (unsigned)block[1] << 8;
    bool both_zero = block_scale(block) == 0 && (f16_bits(scale * (1 - slack)) & 0x7FFF) == 0;
    if (!both_zero && bits != f16_bits(scale * (1 - slack)) &&
        bits != f16_bits(scale * (1 + slack)))
        return false;
    for (int j = 0; j < BLOCK; j++) {
        double steps = scale != 0 ? x[j] / scale : 0;
        if (format == Q4_0 && steps > 7)
            steps = 7;
        if (!(fabs(block_code(format, block, j) - steps) <= 0.5 + slack * (2 * fabs(steps) + 4)))
            return false;
    }
    return true;
}

/* Judges the whole block that holds byte `index`. Where both signs reach the largest magnitude,
 * either may set q4_0's scale. */
static bool accepts(block_format format, const op_case *c, int64_t index, const uint8_t *actual) {
    double x[BLOCK];
    const uint8_t *block = actual + index / format * format;
    op_read(c, 0, index / format * BLOCK, BLOCK, x);
    double size = fabs(extreme_of(x));
    for (int j = 0; j < BLOCK; j++)
        if (fabs(x[j]) == size && follows_from(format, x, x[j], block))
            return true;
    return false;
}

static void quantize(block_format format, const op_case *c, int64_t first, int64_t end,
                     double *bytes) {
    double x[BLOCK];
    for (int64_t block = first; block < end; block++) {
        op_read(c, 0, block * BLOCK, BLOCK, x);
        quantize_block(format, x, bytes + (block - first) * format);
    }
}

/* Small integers are full of ties, between codes and for the largest magnitude. */
static void adjust_input(const op_case *c, const op_stretch *stretch) {
    for (int64_t i = 0; c->pattern == PATTERN_EXACT && i < stretch->count; i++)
        stretch->values[i] = (double)(stretch->random[i] % 33) - 16;
}

static void compute_q8_0(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    quantize(Q8_0, c, first, end, out->value);
}

static void compute_q4_0(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    quantize(Q4_0, c, first, end, out->value);
}

static bool accepts_q8_0(const op_case *c, int output, int64_t index, const void *actual) {
    (void)output;
    return accepts(Q8_0, c, index, actual);
}

static bool accepts_q4_0(const op_case *c, int output, int64_t index, const void *actual) {
    (void)output;
    return accepts(Q4_0, c, index, actual);
}

/* The correlation of packed bytes means nothing, so none is asked for. */
#define QUANTIZE_FIELDS                                                                            \
    .dtypes = "f32", .params = {{"n", OP_SIZE, .model_sizes = "768, 4096, 14336, 458752"}},        \
    .require = "n % 32 == 0", .inputs = {{"x", "n", .role = OP_DATA}}, .flops = "3 * n",           \
    .tolerance = {-1, 0}, .inexact = true,                                                         \
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(EXACT) | OP_PATTERN(OUTLIERS) |                     \
                OP_PATTERN(SHIFTED) | OP_PATTERN(LARGE) | OP_PATTERN(TINY) | OP_PATTERN(ZEROS) |   \
                OP_PATTERN(SATURATED),                                                             \
    .edge_cases = "n = 1024, pattern = zeros; n = 8192, pattern = zeros;"                          \
                  "n = 4096, pattern = exact; n = 4096, pattern = tiny;"                           \
                  "n = 1056, pattern = shifted; n = 2097184, pattern = normal",                    \
    .example = "n = 65536", .adjust_input = adjust_input, .rows = "n / 32"

static const char QUANTIZE_Q8_0_STARTER[] =
    "// A block of 34 bytes holds an f16 scale and 32 signed bytes.\n"
    "int block = global_id(0);\n"
    "if (block >= n / 32)\n"
    "    return;\n"
    "float largest = 0.0f;\n"
    "for (int j = 0; j < 32; j++)\n"
    "    largest = fmax(largest, fabs(x[32 * block + j]));\n"
    "float scale = largest / 127.0f, factor = scale != 0.0f ? 1.0f / scale : 0.0f;\n"
    "int at = 34 * block, bits = int(f16_bits(scale));\n"
    "y[at] = bits & 255;\n"
    "y[at + 1] = bits >> 8;\n"
    "for (int j = 0; j < 32; j++)\n"
    "    y[at + 2 + j] = int(round(x[32 * block + j] * factor)) & 255;\n";

OP_DEFINE(quantize_q8_0) = {
    .name = "quantize_q8_0",
    .summary = "f32 to GGUF's q8_0: blocks of an f16 scale and 32 signed bytes",
    QUANTIZE_FIELDS,
    .outputs = {{"y", "n / 32 * 34", .dtype = "u8"}},
    .compute = compute_q8_0,
    .accepts = accepts_q8_0,
    .starter = {"global: n / 32", "n < 2e9", QUANTIZE_Q8_0_STARTER},
};

static const char QUANTIZE_Q4_0_STARTER[] =
    "// A block of 18 bytes holds an f16 scale, and values j and j + 16, plus 8, in each other "
    "byte.\n"
    "int block = global_id(0);\n"
    "if (block >= n / 32)\n"
    "    return;\n"
    "float extreme = 0.0f;\n"
    "for (int i = 32 * block; i < 32 * block + 32; i++)\n"
    "    extreme = fabs(x[i]) > fabs(extreme) ? x[i] : extreme;\n"
    "float scale = extreme * -0.125f, factor = scale != 0.0f ? 1.0f / scale : 0.0f;\n"
    "int at = 18 * block, bits = int(f16_bits(scale));\n"
    "y[at] = bits & 255;\n"
    "y[at + 1] = bits >> 8;\n"
    "for (int j = 0; j < 16; j++) {\n"
    "    int low = min(int(x[32 * block + j] * factor + 8.5f), 15);\n"
    "    int high = min(int(x[32 * block + j + 16] * factor + 8.5f), 15);\n"
    "    y[at + 2 + j] = low | (high << 4);\n"
    "}\n";

OP_DEFINE(quantize_q4_0) = {
    .name = "quantize_q4_0",
    .summary = "f32 to GGUF's q4_0: blocks of an f16 scale and 32 codes of four bits",
    QUANTIZE_FIELDS,
    .outputs = {{"y", "n / 32 * 18", .dtype = "u8"}},
    .compute = compute_q4_0,
    .accepts = accepts_q4_0,
    .starter = {"global: n / 32", "n < 2e9", QUANTIZE_Q4_0_STARTER},
};
