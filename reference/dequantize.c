/* From GGUF's blocks to f32. In every format a value is exact in f32, or is one rounded difference
 * of two that are, so it must match exactly. */
#include "reference/block_codecs.h"

static void dequantize(const block_codec *codec, const op_case *c, int64_t first, int64_t end,
                       double *y) {
    double squares[MOST_BLOCK_VALUES];
    for (int64_t block = first; block < end; block++)
        codec_read(codec, c, block, y + (block - first) * codec->values, squares);
}

#define FUNCTIONS(format)                                                                          \
    static void adjust_##format(const op_case *c, const op_stretch *stretch) {                     \
        codec_draw(&CODEC_##format, c, stretch);                                                   \
    }                                                                                              \
    static void compute_##format(const op_case *c, int64_t first, int64_t end,                     \
                                 const op_output *out) {                                           \
        dequantize(&CODEC_##format, c, first, end, out->value);                                    \
    }

#define FIELDS(format, values, bytes)                                                              \
    .name = "dequantize_" #format, .summary = "GGUF's " #format " blocks to f32", .dtypes = "f32", \
    .params = {{"n", OP_SIZE, .model_sizes = "768, 4096, 14336, 458752"}},                         \
    .require = "n % " #values " == 0",                                                             \
    .inputs = {{"x", "n / " #values " * " #bytes, OP_DATA, .dtype = "u8"}},                        \
    .outputs = {{"y", .shape = "n"}}, .gguf_blocks = #format, .flops = "n",                        \
    .tolerance = {0.9999, 0},                                                                      \
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(LARGE) | OP_PATTERN(TINY) | OP_PATTERN(ZEROS),      \
    .example = "n = 65536", .adjust_input = adjust_##format, .rows = "n / " #values,               \
    .compute = compute_##format

static const char EDGES_OF_32[] =
    "n = 1024, pattern = tiny; n = 1024, pattern = large; n = 1056, pattern = zeros;"
    "n = 2097184, pattern = signed";
static const char EDGES_OF_256[] =
    "n = 4096, pattern = tiny; n = 4096, pattern = large; n = 4352, pattern = zeros;"
    "n = 2097408, pattern = signed";

static const char Q8_0_STARTER[] =
    "// A block of 34 bytes holds an f16 scale and 32 signed bytes.\n"
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "int at = i / 32 * 34, code = (x[at + 2 + i % 32] ^ 128) - 128;\n"
    "y[i] = f16_from_bits(x[at] | (x[at + 1] << 8)) * float(code);\n";

FUNCTIONS(q8_0)
OP_DEFINE(dequantize_q8_0) = {
    FIELDS(q8_0, 32, 34),
    .edge_cases = EDGES_OF_32,
    .starter = {"global: n", "n < 2e9", Q8_0_STARTER},
};

static const char Q4_0_STARTER[] =
    "// A block of 18 bytes holds an f16 scale, and values j and j + 16, plus 8, in each other "
    "byte.\n"
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "int at = i / 32 * 18, code = ((x[at + 2 + i % 16] >> (i % 32 / 16 * 4)) & 15) - 8;\n"
    "y[i] = f16_from_bits(x[at] | (x[at + 1] << 8)) * float(code);\n";

FUNCTIONS(q4_0)
OP_DEFINE(dequantize_q4_0) = {
    FIELDS(q4_0, 32, 18),
    .edge_cases = EDGES_OF_32,
    .starter = {"global: n", "n < 2e9", Q4_0_STARTER},
};

static const char Q4_K_STARTER[] =
    "// A block of 144 bytes holds two f16 factors, eight scales and eight minimums of 6 bits, "
    "and\n"
    "// 256 codes of 4 bits. Each 32 values are a part.\n"
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "int at = i / 256 * 144, part = i % 256 / 32;\n"
    "int scale = x[at + 4 + part % 4], least = x[at + 8 + part % 4];\n"
    "int rest = x[at + 12 + part % 4];\n"
    "scale = part < 4 ? scale & 63 : (scale >> 6) * 16 + (rest & 15);\n"
    "least = part < 4 ? least & 63 : (least >> 6) * 16 + (rest >> 4);\n"
    "int code = (x[at + 16 + part / 2 * 32 + i % 32] >> (part % 2 * 4)) & 15;\n"
    "float value = f16_from_bits(x[at] | (x[at + 1] << 8)) * float(scale * code);\n"
    "value -= f16_from_bits(x[at + 2] | (x[at + 3] << 8)) * float(least);\n"
    "y[i] = value;\n";

FUNCTIONS(q4_K)
OP_DEFINE(dequantize_q4_K) = {
    FIELDS(q4_K, 256, 144),
    .edge_cases = EDGES_OF_256,
    .starter = {"global: n", "n < 2e9", Q4_K_STARTER},
};

static const char Q6_K_STARTER[] =
    "// A block of 210 bytes holds the low four bits of 256 codes, their high two bits, a signed\n"
    "// scale for each 16, and an f16 factor.\n"
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "int at = i / 256 * 210, side = i % 256 / 128, part = i % 128 / 32;\n"
    "int low = (x[at + 64 * side + i % 64] >> (part / 2 * 4)) & 15;\n"
    "int high = (x[at + 128 + 32 * side + i % 32] >> (part * 2)) & 3;\n"
    "int scale = (x[at + 192 + i % 256 / 16] ^ 128) - 128;\n"
    "float factor = f16_from_bits(x[at + 208] | (x[at + 209] << 8));\n"
    "float value = factor * float(scale * (16 * high + low - 32));\n"
    "y[i] = value;\n";

FUNCTIONS(q6_K)
OP_DEFINE(dequantize_q6_K) = {
    FIELDS(q6_K, 256, 210),
    .edge_cases = EDGES_OF_256,
    .starter = {"global: n", "n < 2e9", Q6_K_STARTER},
};

static const char MXFP4_STARTER[] =
    "// A block of 17 bytes holds an exponent, and then values j and j + 16 in each byte. A code\n"
    "// is a sign, and one of 0, 0.5, 1, 1.5, 2, 3, 4 and 6.\n"
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "int at = i / 32 * 17, code = (x[at + 1 + i % 16] >> (i % 32 / 16 * 4)) & 15;\n"
    "int size = code & 7, halves = size < 2 ? size : (2 + size % 2) << (size / 2 - 1);\n"
    "float half_scale = float_from_bits(max(x[at] - 1, 0) << 23);\n"
    "float value = half_scale * float(code < 8 ? halves : -halves);\n"
    "y[i] = value;\n";

FUNCTIONS(mxfp4)
OP_DEFINE(dequantize_mxfp4) = {
    FIELDS(mxfp4, 32, 17),
    .edge_cases = EDGES_OF_32,
    .starter = {"global: n", "n < 2e9", MXFP4_STARTER},
};
