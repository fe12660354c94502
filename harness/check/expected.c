#include "harness/check/expected.h"

#include "base/parallel.h"
#include "harness/check/inputs.h"

#include <stdlib.h>
#include <sys/mman.h>

enum { MOST_OUTPUTS_AT_ONCE = 1 << 18, LEAST_COST_AT_ONCE = 200000, PIECES_PER_THREAD = 4 };

static void *allocate(int64_t count, size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    char *block = xcalloc((size_t)count, size);
    size_t bytes = (size_t)count * size, skipped = -(uintptr_t)block % HUGE_PAGE;
    if (bytes > 4 * (size_t)HUGE_PAGE) /* a hint: page faults cost more than a cheap reference */
        madvise(block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return block;
}

static void keep(const op_output *piece, int64_t count, const expected_tensor *to, int64_t first) {
    for (int64_t i = 0; i < count; i++) {
        double magnitude = fabs(piece->value[i]), scale = piece->scale[i];
        uint64_t bits;
        scale = scale > magnitude && scale < INFINITY ? scale : magnitude;
        memcpy(&bits, &scale, sizeof(bits));
        to->scale[first + i] = (uint32_t)(bits >> 32);
    }
    for (int64_t i = 0; to->noise && i < count; i++)
        to->noise[first + i] = piece->noise[i] > 0 ? (float)piece->noise[i] : 0;
}

static void compute_rows(void *context, int64_t first, int64_t end) {
    const expected *e = context;
    const op_spec *op = e->c->op;
    op_output pieces[OP_MAX_TENSORS] = {{0}};
    for (int i = op->input_count; i < op->tensor_count; i++) {
        int64_t width = e->c->tensors[i].count / e->c->rows, count = (end - first) * width;
        pieces[i - op->input_count] =
            (op_output){e->tensors[i].value + first * width, op_alloc(count),
                        op->def->has_noise ? op_alloc(count) : NULL};
    }
    op->def->compute(&e->view, first, end, pieces);
    for (int i = op->input_count; i < op->tensor_count; i++) {
        int64_t width = e->c->tensors[i].count / e->c->rows;
        const op_output *piece = &pieces[i - op->input_count];
        keep(piece, (end - first) * width, &e->tensors[i], first * width);
        free(piece->scale);
        free(piece->noise);
    }
}

static int64_t output_elements(const test_case *c) {
    int64_t count = 0;
    for (int i = c->op->input_count; i < c->op->tensor_count; i++)
        count += c->tensors[i].count;
    return count;
}

size_t expected_bytes(const test_case *c) {
    size_t each = sizeof(double) + sizeof(uint32_t) + (c->op->def->has_noise ? sizeof(float) : 0);
    return (size_t)output_elements(c) * each;
}

void expected_compute(const test_case *c, const void *inputs, expected *out) {
    *out = (expected){.c = c, .view = inputs_view(c, inputs)};
    for (int i = c->op->input_count; i < c->op->tensor_count; i++) {
        int64_t count = c->tensors[i].count;
        out->tensors[i] =
            (expected_tensor){allocate(count, sizeof(double)), allocate(count, sizeof(uint32_t)),
                              c->op->def->has_noise ? allocate(count, sizeof(float)) : NULL};
    }
    double pieces =
        MIN(parallel_thread_count() * PIECES_PER_THREAD, case_cost(c) / LEAST_COST_AT_ONCE);
    int64_t grain = CEIL_DIV(c->rows, (int64_t)MAX(pieces, 1));
    int64_t most_rows = MOST_OUTPUTS_AT_ONCE / MAX(output_elements(c) / c->rows, 1);
    parallel_for(c->rows, MIN(grain, most_rows), compute_rows, out);
}

void expected_free(expected *e) {
    for (int i = 0; i < MAX_TENSORS; i++) {
        free(e->tensors[i].value);
        free(e->tensors[i].scale);
        free(e->tensors[i].noise);
    }
    *e = (expected){0};
}
