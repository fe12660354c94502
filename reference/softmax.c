#include "reference/probabilities.h"

enum { ROWS, COLS };

/* Any six rows in turn take every shift. -1e5 lies under the usual wrong starts of a maximum. */
static double shifted_value(const op_case *c, int64_t row, uint64_t random) {
    static const double SHIFTS[] = {-1e5, 1e4, -1e4, 100, -200, 1e5};
    double shift = SHIFTS[((uint64_t)row + c->seed % 6) % 6];
    if (fabs(shift) > c->huge)
        shift = copysign(c->huge, shift);
    return shift + 2 * op_normal(random);
}

/* Every other row is all negative. One element leads each row: log-sum-exp cannot split a tie at
 * this size. */
static double huge_value(const op_case *c, int64_t row, int64_t col, uint64_t random) {
    double huge = c->huge, uniform = op_uniform(random);
    bool leads = op_mix(c->seed, (uint64_t)row) % (uint64_t)op_int(c, COLS) == (uint64_t)col;
    if (((uint64_t)row + c->seed) % 2)
        return huge * (leads ? -0.4 : -0.5 - 0.49 * uniform);
    return huge * (leads ? 1 : 1.9 * uniform - 0.99);
}

/* Three rows in four get a leader. The two patterns start at different turns, for wide cases have
 * few rows. */
static void add_leaders(const op_case *c, const op_stretch *stretch) {
    bool is_large = c->pattern == PATTERN_LARGE;
    int64_t cols = op_int(c, COLS), end = stretch->first + stretch->count;
    for (int64_t row = stretch->first / cols; row * cols < end; row++) {
        int64_t index = row * cols + leading_position(c, row + is_large, cols);
        if (row % 4 != 3 && index >= stretch->first && index < end)
            stretch->values[index - stretch->first] = is_large ? 256 : 1280;
    }
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    int64_t cols = op_int(c, COLS);
    double about_log_cols = 0.69 * (63 - __builtin_clzll((uint64_t)cols));
    stretch_weigh_edges(c, stretch, cols, about_log_cols - 0.5);
    if (c->pattern == PATTERN_OUTLIERS || c->pattern == PATTERN_LARGE)
        add_leaders(c, stretch);
    if (c->pattern != PATTERN_SHIFTED && c->pattern != PATTERN_HUGE)
        return;
    for (int64_t i = 0; i < stretch->count; i++) {
        int64_t row = (stretch->first + i) / cols, col = (stretch->first + i) % cols;
        stretch->values[i] = c->pattern == PATTERN_SHIFTED
                                 ? shifted_value(c, row, stretch->random[i])
                                 : huge_value(c, row, col, stretch->random[i]);
    }
}

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t cols = op_int(c, COLS);
    op_read(c, 0, first * cols, (end - first) * cols, out->value);
    for (int64_t row = 0; row < end - first; row++) {
        double *y = out->value + row * cols, *noise = out->noise + row * cols;
        double top = row_maximum(y, cols);
        /* An error in exp's argument is a relative error in its result. Kernels that scale by
         * log2(e) first, or subtract a log-sum-exp, round at the size of the maximum. */
        for (int64_t i = 0; i < cols; i++)
            noise[i] = isfinite(top - y[i]) ? F32_ROUNDOFF * (4 * (top - y[i]) + 3 * fabs(top)) : 0;
        double lost = row_to_probabilities(c, y, cols, top);
        for (int64_t i = 0; i < cols; i++)
            noise[i] += lost;
    }
}

static const char SOFTMAX_STARTER[] = "int row = global_id(0);\n"
                                      "if (row >= rows)\n"
                                      "    return;\n"
                                      "int first = row * cols, end = first + cols;\n"
                                      "float top = x[first], total = 0.0f;\n"
                                      "for (int i = first; i < end; i++)\n"
                                      "    top = fmax(top, x[i]);\n"
                                      "for (int i = first; i < end; i++)\n"
                                      "    total += exp(x[i] - top);\n"
                                      "for (int i = first; i < end; i++)\n"
                                      "    y[i] = exp(x[i] - top) / total;\n";

OP_DEFINE(softmax) = {
    .name = "softmax",
    .summary = "y = exp(x) / sum(exp(x)), along each row",
    .dtypes = FLOAT_DTYPES,
    .params = {{"rows", OP_SIZE, .model_sizes = "32, 1024, 8192"},
               {"cols", OP_SIZE, .model_sizes = "1024, 4096, 32000, 50257, 128256"}},
    .inputs = {{"x", "rows, cols", .role = OP_DATA}},
    .outputs = {{"y", .shape = "rows, cols"}},
    .flops = "5 * rows * cols",
    .tolerance = {0.9999, 1e-5},
    .terms = "cols",
    .has_noise = true,
    .inexact = true,
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(PEAKED) | OP_PATTERN(OUTLIERS) |
                OP_PATTERN(SHIFTED) | OP_PATTERN(LARGE) | OP_PATTERN(MASKED) |
                OP_PATTERN(SATURATED) | OP_PATTERN(HUGE),
    .advisory_patterns = OP_PATTERN(MASKED_ROWS) | OP_PATTERN(INF) | OP_PATTERN(NAN),
    .edge_cases =
        "rows = 6, cols = 33, pattern = shifted; rows = 6, cols = 1024, pattern = shifted;"
        "rows = 6, cols = 4099, pattern = shifted; rows = 4, cols = 257, pattern = huge;"
        "rows = 16, cols = 40, pattern = masked; rows = 16, cols = 1024, pattern = masked;"
        "rows = 8, cols = 8195, pattern = masked;"
        "rows = 64, cols = 1000, pattern = outliers;"
        "rows = 3, cols = 777, pattern = signed;"
        "rows = 2, cols = 32000, pattern = positive",
    .example = "rows = 64, cols = 1000",
    .adjust_input = adjust_input,
    .rows = "rows",
    .compute = compute,
    .starter = {"global: rows", "rows * cols < 2e9", SOFTMAX_STARTER},
};
