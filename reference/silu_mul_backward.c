#include "reference/rounding.h"

#include <stdlib.h>

enum { GATE, UP, DY };
enum { DGATE, DUP };

/* Far below 0 both gradients are 0. One positive gate leaves the shortest case something to miss.
 */
static void adjust_input(const op_case *c, const op_stretch *stretch) {
    if (!has_plain_pattern(c) && stretch->tensor == GATE && stretch->first == 0 && stretch->count)
        stretch->values[0] = fabs(stretch->values[0]);
}

/* With the sigmoid s, silu's slope is s (1 + gate (1 - s)), whose terms cancel near -1.28. Below 0
 * exp's error grows with its argument, and above 0 so does that of gate (1 - s). */
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    int64_t count = end - first;
    double *gate = op_alloc(3 * count), *up = gate + count, *dy = up + count;
    op_read(c, GATE, first, count, gate);
    op_read(c, UP, first, count, up);
    op_read(c, DY, first, count, dy);
    for (int64_t i = 0; i < count; i++) {
        double s = 1 / (1 + exp(-gate[i])), rest = gate[i] / (1 + exp(gate[i]));
        double noise = F32_ROUNDOFF * (8 + (fabs(gate[i]) < 128 ? 4 * fabs(gate[i]) : 0));
        double slope = s * (1 + fabs(rest));
        out[DGATE].value[i] = dy[i] * up[i] * s * (1 + rest);
        out[DGATE].scale[i] = larger(fabs(dy[i] * up[i]) * slope,
                                     underflow_scale(c, (1 + fabs(dy[i])) * (1 + fabs(up[i]))));
        out[DGATE].noise[i] = noise;
        out[DUP].value[i] = dy[i] * gate[i] * s;
        out[DUP].scale[i] = underflow_scale(c, dy[i]);
        out[DUP].noise[i] = gate[i] < 0 ? noise : 0;
    }
    free(gate);
}

static const char SILU_MUL_BACKWARD_STARTER[] =
    "int i = global_id(0);\n"
    "if (i >= n)\n"
    "    return;\n"
    "float g = gate[i], sigmoid = 1.0f / (1.0f + exp(-g));\n"
    "float slope = sigmoid * (1.0f + g * (1.0f - sigmoid)) * up[i];\n"
    "dgate[i] = dy[i] * slope;\n"
    "dup[i] = dy[i] * (g * sigmoid);\n";

OP_DEFINE(silu_mul_backward) = {
    .name = "silu_mul_backward",
    .summary = "the gradients of silu(gate) up for gate and up",
    .dtypes = FLOAT_DTYPES,
    .params = {{"n", OP_SIZE, .model_sizes = "768, 4096, 11008, 14336, 458752"}},
    .inputs = {{"gate", "n", .role = OP_DATA},
               {"up", "n", .role = OP_WEIGHT},
               {"dy", "n", .role = OP_WEIGHT}},
    .outputs = {{"dgate", .shape = "n"}, {"dup", .shape = "n"}},
    .flops = "11 * n",
    .tolerance = {0.9999, 1e-5},
    .roundoffs = 3, /* autograd rounds silu(gate), and dy up */
    .factor_roundoffs = 1,
    .has_noise = true,
    .inexact = true,
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(PEAKED) | OP_PATTERN(OUTLIERS) | OP_PATTERN(LARGE) |
                OP_PATTERN(TINY) | OP_PATTERN(ZEROS) | OP_PATTERN(HUGE),
    .advisory_patterns = OP_PATTERN(NAN),
    .edge_cases =
        "n = 4096, pattern = large; n = 1027, pattern = large; n = 4096, pattern = peaked;"
        "n = 1024, pattern = tiny; n = 1024, pattern = huge; n = 1024, pattern = zeros;"
        "n = 1048583, pattern = signed",
    .example = "n = 65536",
    .adjust_input = adjust_input,
    .rows = "n",
    .compute = compute,
    .starter = {"global: n", "n < 2e9", SILU_MUL_BACKWARD_STARTER},
    .synonyms = {{"silu_mul_backward", "swiglubackward swiglubwd siluandmulbackward"},
                 {"gate", "a"},
                 {"up", "b"},
                 {"dy", "dc dout gradout gradoutput"},
                 {"dgate", "da gradgate"},
                 {"dup", "db gradup"}},
};
