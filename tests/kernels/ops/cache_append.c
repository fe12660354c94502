/* An op that updates a tensor in place: new rows go into a cache, from the row `used` on. */
#include <tlbench/op.h>

enum { TOKENS, WIDTH, SPARE, USED };
enum { NEW_ROWS, CACHE };

static void compute(const op_case *c, int64_t first, int64_t end, const op_output *cache) {
    int64_t width = op_int(c, WIDTH);
    for (int64_t row = first; row < end; row++) {
        int64_t token = row - op_int(c, USED);
        bool is_new = token >= 0 && token < op_int(c, TOKENS);
        op_read(c, is_new ? NEW_ROWS : CACHE, (is_new ? token : row) * width, width,
                cache->value + (row - first) * width);
    }
}

OP_DEFINE(cache_append) = {
    .dtypes = "f32",
    .params = {{"tokens", OP_SIZE},
               {"width", OP_SIZE},
               {"spare", OP_SIZE},
               {"used", OP_DERIVED, "spare / 2"}},
    .inputs = {{"new_rows", "tokens, width"}, {"cache", "tokens + spare, width"}},
    .outputs = {{"cache"}},
    .bytes = "2 * tokens * width * dtype_size",
    .rows = "tokens + spare",
    .compute = compute,
};
