#include "reference/rounding.h"

enum { ROWS, COLS, GROUP, GROUP_ROWS, EPS, SCALE_UB, UE8M0, FIXED_SCALE, FP8_MAX };
enum { Y, SCALES };

static int64_t groups_across(const op_case *c) {
    return (op_int(c, COLS) + op_int(c, GROUP) - 1) / op_int(c, GROUP);
}

/* Where an element lies in its group. */
typedef struct {
    uint64_t random; /* of the group */
    bool leads;      /* it is the last element in half of the groups, and the first in a quarter */
} place;

static place place_of(const op_case *c, int64_t index) {
    int64_t cols = op_int(c, COLS), group = op_int(c, GROUP), height = op_int(c, GROUP_ROWS);
    int64_t row = index / cols, col = index % cols, top = row / height, left = col / group;
    uint64_t random = op_mix(c->seed, (uint64_t)(top * cols + left));
    bool is_first = row == top * height && col == left * group;
    bool is_last = row + 1 == least((top + 1) * height, op_int(c, ROWS)) &&
                   col + 1 == least((left + 1) * group, cols);
    return (place){random, random % 4 < 2 ? is_last : random % 4 == 2 && is_first};
}

/* A maximum that misses an end of its group shows only if the largest value is there. */
static double with_leader(const op_case *c, int64_t index, double drawn) {
    place at = place_of(c, index);
    double size = (c->pattern == PATTERN_OUTLIERS ? 1200 : 4) * (1 + op_uniform(at.random));
    return !at.leads ? drawn : at.random & 4 && c->pattern != PATTERN_POSITIVE ? -size : size;
}

/* Ties survive only a scale that is a power of two, so groups with a leader get the scale 1. */
static double with_scale_of_one(const op_case *c, int64_t index, double drawn) {
    place at = place_of(c, index);
    double most = op_real(c, FP8_MAX);
    return at.leads || (at.random % 4 != 3 && fabs(drawn) > most) ? copysign(most, drawn) : drawn;
}

/* Just above a power of two, ceil(log2()) in f32 may honestly give either neighbour. */
static double clear_of_threshold(const op_case *c, double drawn) {
    int exponent = 0;
    double fraction = frexp(drawn / op_real(c, FP8_MAX), &exponent);
    return fabs(fraction) > 0.5 && fabs(fraction) < 0.5 + 0x1p-17
               ? ldexp(copysign(op_real(c, FP8_MAX), drawn), exponent - 1)
               : drawn;
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    unsigned led = OP_PATTERN(NORMAL) | OP_PATTERN(POSITIVE) | OP_PATTERN(OUTLIERS);
    for (int64_t i = 0; i < stretch->count; i++) {
        double *value = &stretch->values[i];
        if (led >> c->pattern & 1)
            *value = with_leader(c, stretch->first + i, *value);
        else if (c->pattern == PATTERN_TIES)
            *value = with_scale_of_one(c, stretch->first + i, *value);
        if (op_int(c, UE8M0))
            *value = clear_of_threshold(c, *value);
    }
}

static double scale_for(const op_case *c, double largest) {
    if (op_real(c, FIXED_SCALE) > 0)
        return op_real(c, FIXED_SCALE);
    if (op_real(c, SCALE_UB) > 0)
        largest = fmin(largest, op_real(c, SCALE_UB));
    int exponent = 0;
    double scale = fmax(largest, op_real(c, EPS)) / op_real(c, FP8_MAX);
    return op_int(c, UE8M0) && frexp(scale, &exponent) > 0.5 ? ldexp(1, exponent) : scale;
}

/* Turns the values of one group into the codes' unrounded values, and returns their scale. */
static double quantize_group(const op_case *c, double *corner, int64_t height, int64_t width) {
    int64_t cols = op_int(c, COLS);
    double largest = 0, most = op_real(c, FP8_MAX);
    for (int64_t row = 0; row < height; row++)
        for (int64_t col = 0; col < width; col++)
            largest = larger(largest, fabs(corner[row * cols + col]));
    double scale = scale_for(c, largest);
    for (int64_t row = 0; row < height && scale > 0; row++) {
        for (double *value = corner + row * cols; value < corner + row * cols + width; value++) {
            *value /= scale;
            *value = fabs(*value) > most ? copysign(most, *value) : *value;
        }
    }
    return scale;
}

/* A row of the reference is a band of groups, or everything if the last band is lower. */
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t cols = op_int(c, COLS), group = op_int(c, GROUP), height = op_int(c, GROUP_ROWS);
    int64_t rows = op_int(c, ROWS) % height ? op_int(c, ROWS) : (end - first) * height;
    op_read(c, 0, first * height * cols, rows * cols, out[Y].value);
    for (int64_t top = 0; top < rows; top += height)
        for (int64_t left = 0; left < cols; left += group)
            out[SCALES].value[top / height * groups_across(c) + left / group] =
                quantize_group(c, out[Y].value + top * cols + left, least(height, rows - top),
                               least(group, cols - left));
}

static const char QUANTIZE_FP8_STARTER[] =
    "int i = global_id(0), across = (cols + group - 1) / group;\n"
    "if (i >= rows * across)\n"
    "    return;\n"
    "int left = i % across * group, first = i / across * cols + left;\n"
    "int end = first + min(group, cols - left);\n"
    "float largest = eps;\n"
    "for (int j = first; j < end; j++)\n"
    "    largest = fmax(largest, fabs(x[j]));\n"
    "float scale = largest / 448.0f;\n"
    "scales[i] = scale;\n"
    "for (int j = first; j < end; j++)\n"
    "    y[j] = x[j] / scale;\n";

OP_DEFINE(quantize_fp8) = {
    .name = "quantize_fp8",
    .summary = "y = x / scale in fp8, with a scale for each row, group or block, or for all of x",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"rows", OP_SIZE, .model_sizes = "32, 1024"},
            {"cols", OP_SIZE, .model_sizes = "896, 4096, 7168, 18432"},
            {"group", OP_OPTION, "max(cols, 1)", .trials = "group = 128; group = 32; group = 7"},
            {"group_rows", OP_OPTION, "1",
             .trials = "group_rows = max(rows, 1); group_rows = 128; group_rows = 2"},
            {"eps", OP_REAL_OPTION, "1e-10", .trials = "eps = 1e-3"},
            {"scale_ub", OP_REAL_OPTION, "0.0", .trials = "scale_ub = 0.75"},
            {"ue8m0", OP_OPTION, "0", .trials = "ue8m0 = 1"},
            {"fixed_scale", OP_REAL_OPTION, "0.0", .trials = "fixed_scale = 0.003"},
            {"fp8_max", OP_REAL_OPTION, "448.0", .trials = "fp8_max = 240.0"},
        },
    .require = "group >= 1 && group_rows >= 1 && ue8m0 <= 1 && eps >= 0 && scale_ub >= 0 && "
               "fixed_scale >= 0 && fp8_max > 0",
    .inputs = {{"x", "rows, cols", .role = OP_DATA}},
    .outputs = {{"y", "rows, cols", .dtype = "f8e4m3"},
                {"scales", "cdiv(rows, group_rows), cdiv(cols, group)", .dtype = "f32"}},
    .flops = "3 * rows * cols",
    .tolerance = {0.9999, 1e-6},
    .roundoffs = 0x1p-12, /* all but none: a quotient that passes through the dtype rounds twice */
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(OUTLIERS) | OP_PATTERN(SHIFTED) | OP_PATTERN(TINY) |
                OP_PATTERN(ZEROS) | OP_PATTERN(HUGE) | OP_PATTERN(TIES),
    .advisory_patterns = OP_PATTERN(NAN),
    .edge_cases = "rows = 6, cols = 256, pattern = zeros; rows = 5, cols = 384, pattern = tiny;"
                  "rows = 8, cols = 1024, pattern = ties; rows = 4, cols = 2048, pattern = shifted;"
                  "rows = 9, cols = 300, group = 128, pattern = normal;"
                  "rows = 7, cols = 512, group = 128, ue8m0 = 1, pattern = ties;"
                  "rows = 130, cols = 200, group = 128, group_rows = 128, pattern = outliers;"
                  "rows = 300, cols = 96, group_rows = 300, pattern = outliers;"
                  "rows = 3, cols = 700, scale_ub = 3.0, pattern = outliers",
    .example = "rows = 64, cols = 1024",
    .adjust_input = adjust_input,
    .rows = "rows % group_rows == 0 ? rows / group_rows : 1",
    .compute = compute,
    .starter = {"global: rows * cdiv(cols, group)", "rows * cols < 2e9 && eps > 0",
                QUANTIZE_FP8_STARTER},
    .synonyms = {{"quantize_fp8", "fp8quant quantfp8 actquant pertokengroupquant casttofp8"},
                 {"y", "outputq outq"},
                 {"scales", "scale outputs"},
                 {"group", "groupsize"}},
};
