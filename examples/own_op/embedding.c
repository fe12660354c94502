/* An op in C, with an integer input: the rows of a table that some ids name. */
#include <tlbench/op.h>

enum { TOKENS, VOCAB, WIDTH };
enum { IDS, TABLE };

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *y) {
    int64_t width = op_int(c, WIDTH);
    for (int64_t token = first; token < end; token++) {
        double id = 0;
        op_read(c, IDS, token, 1, &id);
        op_read(c, TABLE, (int64_t)id * width, width, y->value + (token - first) * width);
    }
}

OP_DEFINE(embedding) = {
    .params = {{"tokens", OP_SIZE}, {"vocab", OP_SIZE}, {"width", OP_SIZE}},
    .inputs = {{"ids", "tokens", .dtype = "i32"}, {"table", "vocab, width"}},
    .ranges = {{"ids", "0", "vocab - 1"}},
    .outputs = {{"y", "tokens, width"}},
    .flops = "0",
    .bytes = "2 * tokens * width * dtype_size",
    .tolerance = {.correlation = 0.9999, .error = 0},
    .rows = "tokens",
    .compute = compute,
};
