/* A matrix in GGUF's blocks times a vector. */
#include "reference/block_codecs.h"
#include "reference/products.h"

#include <stdlib.h>

enum { M, K };
enum { BLOCKS, X };

static void multiply(const block_codec *codec, const op_case *c, int64_t first, int64_t end,
                     const op_output *out) {
    int64_t k = op_int(c, K);
    double weights[MOST_BLOCK_VALUES], weight_squares[MOST_BLOCK_VALUES], *x = op_alloc(k);
    op_read(c, X, 0, k, x);
    for (int64_t row = first; row < end; row++) {
        double sum = 0, squares = 0;
        for (int64_t start = 0; start < k; start += codec->values) {
            codec_read(codec, c, (row * k + start) / codec->values, weights, weight_squares);
            for (int j = 0; j < codec->values; j++) {
                sum += weights[j] * x[start + j];
                squares += weight_squares[j] * x[start + j] * x[start + j];
            }
        }
        out->value[row - first] = sum;
        out->scale[row - first] = sqrt(squares);
    }
    free(x);
}

#define FUNCTIONS(format)                                                                          \
    static void adjust_##format(const op_case *c, const op_stretch *stretch) {                     \
        codec_draw(&CODEC_##format, c, stretch);                                                   \
    }                                                                                              \
    static void compute_##format(const op_case *c, int64_t first, int64_t end,                     \
                                 const op_output *out) {                                           \
        multiply(&CODEC_##format, c, first, end, out);                                             \
    }

#define FIELDS(format, values, bytes, widths)                                                      \
    .name = "matvec_" #format,                                                                     \
    .summary = "y[m] = a[m, k] x[k], with a in GGUF's " #format " blocks", .dtypes = "f32",        \
    .params = {{"m", OP_SIZE, .model_sizes = "768, 4096, 14336, 32000"},                           \
               {"k", OP_SIZE, .model_sizes = (widths)}},                                           \
    .require = "k % " #values " == 0",                                                             \
    .inputs = {{"a", "m, k / " #values " * " #bytes, OP_WEIGHT, .dtype = "u8"},                    \
               {"x", "k", .role = OP_DATA}},                                                       \
    .outputs = {{"y", .shape = "m"}}, .gguf_blocks = #format, .flops = "2 * m * k",                \
    PRODUCT_TOLERANCES, .terms = "k", .advisory_patterns = OP_PATTERN(HUGE) | OP_PATTERN(NAN),     \
    .example = "m = 512, k = 768", .adjust_input = adjust_##format, .rows = "m",                   \
    .compute = compute_##format, .usual_args = {MATVEC_ARGS}

/* `saturated` makes all terms equal, so it suits only formats in which f32 sums those exactly. */
#define PATTERNS (PRODUCT_PATTERNS | OP_PATTERN(TINY))

static const char EDGES_OF_32[] =
    "m = 7, k = 96; m = 8, k = 4096, pattern = positive;"
    "m = 4, k = 14336, pattern = saturated; m = 16, k = 256, pattern = tiny;"
    "m = 64, k = 4096, pattern = normal; m = 131, k = 1056, pattern = exact";
static const char EDGES_OF_256[] =
    "m = 7, k = 768; m = 8, k = 4096, pattern = positive; m = 16, k = 256, pattern = tiny;"
    "m = 3, k = 11008, pattern = outliers; m = 64, k = 4096, pattern = normal;"
    "m = 131, k = 1280, pattern = exact";

static const char Q8_0_STARTER[] =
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

FUNCTIONS(q8_0)
OP_DEFINE(matvec_q8_0) = {
    FIELDS(q8_0, 32, 34, "896, 4096, 11008, 14336"),
    .patterns = PATTERNS | OP_PATTERN(SATURATED),
    .edge_cases = EDGES_OF_32,
    .starter = {"global: m", "m * k < 2e9", Q8_0_STARTER},
};

static const char Q4_0_STARTER[] =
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

FUNCTIONS(q4_0)
OP_DEFINE(matvec_q4_0) = {
    FIELDS(q4_0, 32, 18, "896, 4096, 11008, 14336"),
    .patterns = PATTERNS | OP_PATTERN(SATURATED),
    .edge_cases = EDGES_OF_32,
    .starter = {"global: m", "m * k < 2e9", Q4_0_STARTER},
};

static const char Q4_K_STARTER[] =
    "// A block of 144 bytes holds two f16 factors, eight scales and eight minimums of 6 bits, "
    "and\n"
    "// 256 codes of 4 bits. Each 32 values are a part.\n"
    "int row = global_id(0);\n"
    "if (row >= m)\n"
    "    return;\n"
    "float total = 0.0f;\n"
    "for (int i = row * k; i < (row + 1) * k; i++) {\n"
    "    int at = i / 256 * 144, part = i % 256 / 32;\n"
    "    int scale = a[at + 4 + part % 4], least = a[at + 8 + part % 4];\n"
    "    int rest = a[at + 12 + part % 4];\n"
    "    scale = part < 4 ? scale & 63 : (scale >> 6) * 16 + (rest & 15);\n"
    "    least = part < 4 ? least & 63 : (least >> 6) * 16 + (rest >> 4);\n"
    "    int code = (a[at + 16 + part / 2 * 32 + i % 32] >> (part % 2 * 4)) & 15;\n"
    "    float value = f16_from_bits(a[at] | (a[at + 1] << 8)) * float(scale * code);\n"
    "    value -= f16_from_bits(a[at + 2] | (a[at + 3] << 8)) * float(least);\n"
    "    total += value * x[i - row * k];\n"
    "}\n"
    "y[row] = total;\n";

FUNCTIONS(q4_K)
OP_DEFINE(matvec_q4_K) = {
    FIELDS(q4_K, 256, 144, "2048, 4096, 11008, 14336"),
    .patterns = PATTERNS,
    .edge_cases = EDGES_OF_256,
    .starter = {"global: m", "m * k < 2e9", Q4_K_STARTER},
};

static const char Q6_K_STARTER[] =
    "// A block of 210 bytes holds the low four bits of 256 codes, their high two bits, a signed\n"
    "// scale for each 16, and an f16 factor.\n"
    "int row = global_id(0);\n"
    "if (row >= m)\n"
    "    return;\n"
    "float total = 0.0f;\n"
    "for (int i = row * k; i < (row + 1) * k; i++) {\n"
    "    int at = i / 256 * 210, side = i % 256 / 128, part = i % 128 / 32;\n"
    "    int low = (a[at + 64 * side + i % 64] >> (part / 2 * 4)) & 15;\n"
    "    int high = (a[at + 128 + 32 * side + i % 32] >> (part * 2)) & 3;\n"
    "    int scale = (a[at + 192 + i % 256 / 16] ^ 128) - 128;\n"
    "    float factor = f16_from_bits(a[at + 208] | (a[at + 209] << 8));\n"
    "    float value = factor * float(scale * (16 * high + low - 32));\n"
    "    total += value * x[i - row * k];\n"
    "}\n"
    "y[row] = total;\n";

FUNCTIONS(q6_K)
OP_DEFINE(matvec_q6_K) = {
    FIELDS(q6_K, 256, 210, "2048, 4096, 11008, 14336"),
    .patterns = PATTERNS | OP_PATTERN(SATURATED),
    .edge_cases = EDGES_OF_256,
    .starter = {"global: m", "m * k < 2e9", Q6_K_STARTER},
};

static const char MXFP4_STARTER[] =
    "// A block of 17 bytes holds an exponent, and then values j and j + 16 in each byte. A code\n"
    "// is a sign, and one of 0, 0.5, 1, 1.5, 2, 3, 4 and 6.\n"
    "int row = global_id(0);\n"
    "if (row >= m)\n"
    "    return;\n"
    "float total = 0.0f;\n"
    "for (int i = row * k; i < (row + 1) * k; i++) {\n"
    "    int at = i / 32 * 17, code = (a[at + 1 + i % 16] >> (i % 32 / 16 * 4)) & 15;\n"
    "    int size = code & 7, halves = size < 2 ? size : (2 + size % 2) << (size / 2 - 1);\n"
    "    float half_scale = float_from_bits(max(a[at] - 1, 0) << 23);\n"
    "    float value = half_scale * float(code < 8 ? halves : -halves);\n"
    "    total += value * x[i - row * k];\n"
    "}\n"
    "y[row] = total;\n";

FUNCTIONS(mxfp4)
OP_DEFINE(matvec_mxfp4) = {
    FIELDS(mxfp4, 32, 17, "2880, 4096, 14336"),
    .patterns = PATTERNS | OP_PATTERN(SATURATED),
    .edge_cases = EDGES_OF_32,
    .starter = {"global: m", "m * k < 2e9", MXFP4_STARTER},
};
