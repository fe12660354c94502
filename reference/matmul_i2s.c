#include "reference/products.h"

enum { M, N, K };
enum { A, B };
enum { CODE_MINUS = 0, CODE_ZERO = 1, CODE_PLUS = 2 };

static int64_t row_bytes(const op_case *c) {
    return (op_int(c, K) + 3) / 4;
}

static double activation(const op_case *c, int64_t index, double drawn) {
    if (c->pattern == PATTERN_SATURATED)
        return index / op_int(c, K) % 2 ? -127 : 127;
    double value = c->pattern == PATTERN_NORMAL ? 36 * drawn : 127.49 * drawn;
    return (double)(int64_t)(value + (value < 0 ? -0.5 : 0.5));
}

static double packed_weights(const op_case *c, int64_t index, uint64_t random) {
    int64_t row = index / row_bytes(c), first = index % row_bytes(c) * 4;
    unsigned byte = 0;
    for (int i = 0; i < 4; i++) {
        unsigned bits = random >> 16 * i & 0xFFFF, code = bits % 3;
        if (first + i >= op_int(c, K))
            code = CODE_ZERO;
        else if (c->pattern == PATTERN_SATURATED)
            code = row % 2 ? CODE_MINUS : CODE_PLUS;
        else if (c->pattern == PATTERN_POSITIVE)
            code = bits % 4 ? CODE_PLUS : CODE_ZERO;
        byte |= code << 2 * i;
    }
    return byte;
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    for (int64_t i = 0; i < stretch->count; i++)
        stretch->values[i] = stretch->tensor == A
                                 ? activation(c, stretch->first + i, stretch->values[i])
                                 : packed_weights(c, stretch->first + i, stretch->random[i]);
}

static void read_weights(const op_case *c, const operand *matrix, int64_t row, int64_t first,
                         int64_t count, double *values) {
    const uint8_t *bytes = (const uint8_t *)c->inputs[matrix->tensor].data + row * matrix->stride;
    for (int64_t i = first; i < first + count; i++)
        values[i - first] = (bytes[i >> 2] >> 2 * (i & 3) & 3) - CODE_ZERO;
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t n = op_int(c, N), k = op_int(c, K);
    operand weights = {B, .stride = row_bytes(c), .transposed = true, .read = read_weights};
    product p = {{A, .stride = k}, weights, first, end, n, k};
    product_accumulate(c, &p, out->value, out->scale);
    product_take_roots(out->scale, (end - first) * n);
}

static const char MATMUL_I2S_STARTER[] =
    "int i = global_id(0);\n"
    "if (i >= m * n)\n"
    "    return;\n"
    "int row = i / n, first = i % n * ((k + 3) / 4), total = 0;\n"
    "for (int j = 0; j < k; j++) {\n"
    "    // Four weights a byte, low bits first. The codes 0, 1 and 2 mean -1, 0 and +1.\n"
    "    int code = (b[first + j / 4] >> (j % 4 * 2)) & 3;\n"
    "    total += a[row * k + j] * (code - 1);\n"
    "}\n"
    "c[i] = float(total);\n";

OP_DEFINE(matmul_i2s) = {
    .name = "matmul_i2s",
    .summary = "c[m, n] = a[m, k] b[n, k]', of 8-bit activations and ternary weights, four a byte",
    .dtypes = "i8",
    .params = {{"m", OP_SIZE, .model_sizes = "32, 512"},
               {"n", OP_SIZE, .model_sizes = "640, 2560, 6912"},
               {"k", OP_SIZE, .model_sizes = "2560, 4096, 6912, 14336"}},
    .require = "127 * k <= 16777216", /* so that f32 holds every result */
    .inputs = {{"a", "m, k", OP_DATA, .dtype = "i8"},
               {"b", "n, cdiv(k, 4)", OP_WEIGHT, .dtype = "u8"}},
    .outputs = {{"c", "m, n", .dtype = "f32"}},
    .flops = "2 * m * n * k",
    .tolerance = {0.9999, 0},
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(ZEROS) | OP_PATTERN(SATURATED),
    .edge_cases = "m = 2, n = 2, k = 4096, pattern = saturated;"
                  "m = 3, n = 4, k = 14336, pattern = saturated;"
                  "m = 2, n = 2, k = 65536, pattern = saturated;"
                  "m = 2, n = 3, k = 6913, pattern = positive; m = 3, n = 5, k = 5;"
                  "m = 3, n = 5, k = 6; m = 67, n = 131, k = 259",
    .example = "m = 32, n = 256, k = 640",
    .adjust_input = adjust_input,
    .rows = "m",
    .compute = compute,
    .starter = {"global: m * n", "m * k + k * n + m * n < 2e9", MATMUL_I2S_STARTER},
    .usual_args = {MATMUL_ARGS},
};
