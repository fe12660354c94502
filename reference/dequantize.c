/* The ops that read GGUF blocks. */
#include "reference/blocks.h"
#include "reference/products.h"

#include <stdlib.h>

enum { M, K };
enum { BLOCKS, X };

/* The f16 bits of a block's scale, which has either sign. */
static unsigned draw_scale(op_pattern pattern, uint64_t random) {
    unsigned sign = random >> 63 ? 0x8000 : 0, fraction = random & 0x3FF;
    unsigned choice = random >> 16 & 0xFFFF;
    switch (pattern) {
    case PATTERN_EXACT: return sign | (14 + choice % 2) << 10; /* a half or 1 */
    case PATTERN_SATURATED: return 15 << 10;
    case PATTERN_POSITIVE: return (8 + choice % 3) << 10 | fraction;
    case PATTERN_TINY: return sign | choice % 2 << 10 | fraction; /* half are subnormal */
    case PATTERN_LARGE: return sign | (20 + choice % 11) << 10 | fraction;
    case PATTERN_ZEROS: return choice % 2 ? sign : sign | 9 << 10 | fraction;
    default: return sign | (7 + choice % 4) << 10 | fraction;
    }
}

static unsigned draw_codes(block_format format, op_pattern pattern, uint64_t random) {
    unsigned byte = random >> 56;
    if (pattern == PATTERN_SATURATED)
        return format == Q8_0 ? 0x7F : 0xFF;
    if (pattern == PATTERN_POSITIVE)
        return format == Q8_0 ? byte & 0x7F : byte | 0x88;
    return byte;
}

static void draw_blocks(block_format format, const op_case *c, const op_stretch *stretch) {
    for (int64_t i = 0; stretch->tensor == BLOCKS && i < stretch->count; i++) {
        int64_t block = (stretch->first + i) / format, byte = (stretch->first + i) % format;
        stretch->values[i] =
            byte < SCALE_BYTES
                ? draw_scale(c->pattern, op_mix(c->seed, (uint64_t)block)) >> 8 * byte & 0xFF
                : draw_codes(format, c->pattern, stretch->random[i]);
    }
}

static const uint8_t *block_at(block_format format, const op_case *c, int64_t index) {
    return (const uint8_t *)c->inputs[BLOCKS].data + index * format;
}

static void dequantize(block_format format, const op_case *c, int64_t first, int64_t end,
                       double *y) {
    for (int64_t index = first; index < end; index++) {
        const uint8_t *block = block_at(format, c, index);
        double scale = block_scale(block);
        for (int j = 0; j < BLOCK; j++)
            *y++ = scale * block_code(format, block, j);
    }
}

/* q4_0 kernels often sum the stored codes, 0 to 15, and take 8 sum(x) off afterwards. So a term
 * counts towards the scale even where its weight is 0. */
static void multiply(block_format format, const op_case *c, int64_t first, int64_t end,
                     const op_output *out) {
    int64_t k = op_int(c, K);
    double offset_square = format == Q4_0 ? 16 : 0, *x = op_alloc(k);
    op_read(c, X, 0, k, x);
    for (int64_t row = first; row < end; row++) {
        double sum = 0, squares = 0;
        for (int64_t start = 0; start < k; start += BLOCK) {
            const uint8_t *block = block_at(format, c, (row * k + start) / BLOCK);
            double scale = block_scale(block);
            for (int j = 0; j < BLOCK; j++) {
                double code = block_code(format, block, j), step = scale * x[start + j];
                sum += code * step;
                squares += (code * code + offset_square) * step * step;
            }
        }
        out->value[row - first] = sum;
        out->scale[row - first] = sqrt(squares);
    }
    free(x);
}

static void adjust_q8_0(const op_case *c, const op_stretch *stretch) {
    draw_blocks(Q8_0, c, stretch);
}

static void adjust_q4_0(const op_case *c, const op_stretch *stretch) {
    draw_blocks(Q4_0, c, stretch);
}

static void dequantize_q8_0(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    dequantize(Q8_0, c, first, end, out->value);
}

static void dequantize_q4_0(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    dequantize(Q4_0, c, first, end, out->value);
}

static void matvec_q8_0(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    multiply(Q8_0, c, first, end, out);
}

static void matvec_q4_0(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    multiply(Q4_0, c, first, end, out);
}

#define DEQUANTIZE_FIELDS                                                                          \
    .dtypes = "f32", .params = {{"n", OP_SIZE, .model_sizes = "768, 4096, 14336, 458752"}},        \
    .require = "n % 32 == 0", .outputs = {{"y", .shape = "n"}}, .flops = "n",                      \
    .tolerance = {0.9999, 0},                                                                      \
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(LARGE) | OP_PATTERN(TINY) | OP_PATTERN(ZEROS),      \
    .edge_cases =                                                                                  \
        "n = 1024, pattern = tiny; n = 1024, pattern = large; n = 1056, pattern = zeros;"          \
        "n = 2097184, pattern = signed",                                                           \
    .example = "n = 65536", .rows = "n / 32"

static const char DEQUANTIZE_Q8_0_STARTER[] =
    "// A block of 34 bytes holds an f16 scale and 32 signed bytes.\n"
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "int at = i / 32 * 34, code = (x[at + 2 + i % 32] ^ 128) - 128;\n"
    "y[i] = f16_from_bits(x[at] | (x[at + 1] << 8)) * float(code);\n";

OP_DEFINE(dequantize_q8_0) = {
    .name = "dequantize_q8_0",
    .summary = "GGUF's q8_0 blocks to f32",
    DEQUANTIZE_FIELDS,
    .inputs = {{"x", "n / 32 * 34", OP_DATA, .dtype = "u8"}},
    .gguf_blocks = "q8_0",
    .adjust_input = adjust_q8_0,
    .compute = dequantize_q8_0,
    .starter = {"global: n", "n < 2e9", DEQUANTIZE_Q8_0_STARTER},
};

static const char DEQUANTIZE_Q4_0_STARTER[] =
    "// A block of 18 bytes holds an f16 scale, and values j and j + 16, plus 8, in each other "
    "byte.\n"
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "int at = i / 32 * 18, code = ((x[at + 2 + i % 16] >> (i % 32 / 16 * 4)) & 15) - 8;\n"
    "y[i] = f16_from_bits(x[at] | (x[at + 1] << 8)) * float(code);\n";

OP_DEFINE(dequantize_q4_0) = {
    .name = "dequantize_q4_0",
    .summary = "GGUF's q4_0 blocks to f32",
    DEQUANTIZE_FIELDS,
    .inputs = {{"x", "n / 32 * 18", OP_DATA, .dtype = "u8"}},
    .gguf_blocks = "q4_0",
    .adjust_input = adjust_q4_0,
    .compute = dequantize_q4_0,
    .starter = {"global: n", "n < 2e9", DEQUANTIZE_Q4_0_STARTER},
};

#define MATVEC_FIELDS                                                                              \
    .dtypes = "f32",                                                                               \
    .params = {{"m", OP_SIZE, .model_sizes = "768, 4096, 14336, 32000"},                           \
               {"k", OP_SIZE, .model_sizes = "896, 4096, 11008, 14336"}},                          \
    .require = "k % 32 == 0", .outputs = {{"y", .shape = "m"}}, .flops = "2 * m * k",              \
    PRODUCT_TOLERANCES, .terms = "k",                                                              \
    .patterns = PRODUCT_PATTERNS | OP_PATTERN(TINY) | OP_PATTERN(SATURATED),                       \
    .advisory_patterns = OP_PATTERN(HUGE) | OP_PATTERN(NAN),                                       \
    .edge_cases = "m = 7, k = 96; m = 8, k = 4096, pattern = positive;"                            \
                  "m = 4, k = 14336, pattern = saturated; m = 16, k = 256, pattern = tiny;"        \
                  "m = 64, k = 4096, pattern = normal; m = 131, k = 1056, pattern = exact",        \
    .example = "m = 512, k = 768", .rows = "m"

static const char MATVEC_Q8_0_STARTER[] =
    "// A block of 34 bytes holds an f16 scale and 32 signed bytes.\n"
    "int row = global_id(0);\n"
    "if (row >= m)\n"
    "    return;\n"
    "float total = 0.0f;\n"
    "for (int first = 0; first < k; first += 32) {\n"
    "    int at = (row * k + first) / 32 * 34;\n"
    "    float sum = 0.0f;\n"
    "    for (int j = 0; j < 32; j++)\n"
    "        sum += float((a[at + 2 + j] ^ 128) - 128) * x[first + j];\n"
    "    total += f16_from_bits(a[at] | (a[at + 1] << 8)) * sum;\n"
    "}\n"
    "y[row] = total;\n";

OP_DEFINE(matvec_q8_0) = {
    .name = "matvec_q8_0",
    .summary = "y[m] = a[m, k] x[k], with a in GGUF's q8_0 blocks",
    MATVEC_FIELDS,
    .inputs = {{"a", "m, k / 32 * 34", OP_WEIGHT, .dtype = "u8"}, {"x", "k", .role = OP_DATA}},
    .gguf_blocks = "q8_0",
    .adjust_input = adjust_q8_0,
    .compute = matvec_q8_0,
    .starter = {"global: m", "m * k < 2e9", MATVEC_Q8_0_STARTER},
    .usual_args = {MATVEC_ARGS},
};

static const char MATVEC_Q4_0_STARTER[] =
    "// A block of 18 bytes holds an f16 scale, and values j and j + 16, plus 8, in each other "
    "byte.\n"
    "int row = global_id(0);\n"
    "if (row >= m)\n"
    "    return;\n"
    "float total = 0.0f;\n"
    "for (int first = 0; first < k; first += 32) {\n"
    "    int at = (row * k + first) / 32 * 18;\n"
    "    float sum = 0.0f;\n"
    "    for (int j = 0; j < 16; j++) {\n"
    "        int codes = a[at + 2 + j];\n"
    "        sum += float((codes & 15) - 8) * x[first + j];\n"
    "        sum += float((codes >> 4) - 8) * x[first + j + 16];\n"
    "    }\n"
    "    total += f16_from_bits(a[at] | (a[at + 1] << 8)) * sum;\n"
    "}\n"
    "y[row] = total;\n";

OP_DEFINE(matvec_q4_0) = {
    .name = "matvec_q4_0",
    .summary = "y[m] = a[m, k] x[k], with a in GGUF's q4_0 blocks",
    MATVEC_FIELDS,
    .inputs = {{"a", "m, k / 32 * 18", OP_WEIGHT, .dtype = "u8"}, {"x", "k", .role = OP_DATA}},
    .gguf_blocks = "q4_0",
    .adjust_input = adjust_q4_0,
    .compute = matvec_q4_0,
    .starter = {"global: m", "m * k < 2e9", MATVEC_Q4_0_STARTER},
    .usual_args = {MATVEC_ARGS},
};
