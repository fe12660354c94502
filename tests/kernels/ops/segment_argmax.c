/* Where the largest element of each ragged segment is, or -1 for an empty one. Any of several equal
 * ones will do, so there is no reference. The last four elements belong to no segment. */
#include <tlbench/op.h>

enum { SEGMENTS, N };
enum { X, STARTS };

static double element(const op_case *c, int input, int64_t index) {
    double value = 0;
    op_read(c, input, index, 1, &value);
    return value;
}

static void verify(const op_case *c, int64_t first, int64_t end, const op_answer *at) {
    for (int64_t s = first; s < end; s++) {
        double from = element(c, STARTS, s), to = element(c, STARTS, s + 1);
        double index = at->value[s - first];
        bool right = from == to ? index == -1 : index >= from && index < to;
        for (int64_t i = (int64_t)from; right && i < (int64_t)to; i++)
            right = !(element(c, X, i) > element(c, X, (int64_t)index));
        at->right[s - first] = right;
    }
}

static void mark_unused(const op_case *c, int input, bool *unused) {
    for (int64_t i = op_int(c, N); input == X && i < c->inputs[X].count; i++)
        unused[i] = true;
}

static void count_work(const op_case *c, op_work *work) {
    work->flops = element(c, STARTS, op_int(c, SEGMENTS));
}

OP_DEFINE(segment_argmax) = {
    .dtypes = "f32",
    .params = {{.name = "segments", .model_sizes = "64"}, {.name = "n"}},
    .inputs =
        {{.name = "x", .shape = "n + 4"},
         {.name = "starts", .shape = "segments + 1", .dtype = "i32", .structure = "offsets(n)"}},
    .outputs = {{.name = "at", .shape = "segments", .dtype = "i32", .verified = true}},
    .rows = "segments",
    .verify = verify,
    .unused = mark_unused,
    .count_work = count_work,
};
