/* How expected values are stored, and in what pieces they are computed. */
#include "base/parallel.h"
#include "harness/judge/expected.h"

enum { MOST_OUTPUTS_AT_ONCE = 1 << 18, LEAST_COST_AT_ONCE = 200000, PIECES_PER_THREAD = 4 };

void expected_keep(const op_output *piece, int64_t count, const expected_tensor *to,
                   int64_t first) {
    for (int64_t i = 0; i < count; i++) {
        double magnitude = fabs(piece->value[i]), scale = piece->scale[i];
        expected_set_scale(to, first + i,
                           scale > magnitude && scale < INFINITY ? scale : magnitude);
    }
    for (int64_t i = 0; to->noise && i < count; i++)
        to->noise[first + i] = piece->noise[i] > 0 ? (float)piece->noise[i] : 0;
}

int64_t expected_elements(const test_case *c) {
    int64_t count = 0;
    FOR_EACH_TENSOR (i, c->op->outputs)
        count += c->tensors[i].count;
    return count;
}

size_t expected_bytes(const test_case *c) {
    enum { OWN_WORKING_ARRAYS = 10 };
    size_t each = sizeof(double) + sizeof(uint32_t) + (c->op->def->has_noise ? sizeof(float) : 0);
    size_t kept = (size_t)expected_elements(c) * each;
    if (c->op->inputs & c->op->outputs) /* it is computed twice, to tell what must stay */
        kept = 2 * kept + c->input_bytes + (size_t)expected_elements(c);
    if (!c->op->own)
        return kept;
    int64_t doubles =
        OWN_WORKING_ARRAYS * expected_elements(c) + (c->op->own->host ? 2 * c->elements : 0);
    return kept + (size_t)doubles * sizeof(double);
}

int64_t expected_grain(const test_case *c) {
    double pieces =
        MIN(parallel_thread_count() * PIECES_PER_THREAD, case_cost(c) / LEAST_COST_AT_ONCE);
    int64_t grain = CEIL_DIV(c->rows, (int64_t)MAX(pieces, 1));
    int64_t most_rows = MOST_OUTPUTS_AT_ONCE / MAX(expected_elements(c) / MAX(c->rows, 1), 1);
    return MIN(grain, most_rows);
}
