#include "harness/judge/expected.h"

#include "base/isolate.h"
#include "base/parallel.h"
#include "harness/cases/inputs.h"
#include "harness/judge/own_reference.h"
#include "harness/model/case_files.h"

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

void expected_keep(const op_output *piece, int64_t count, const expected_tensor *to,
                   int64_t first) {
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
        expected_keep(piece, (end - first) * width, &e->tensors[i], first * width);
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
    enum { OWN_WORKING_ARRAYS = 3 };
    size_t each = sizeof(double) + sizeof(uint32_t) + (c->op->def->has_noise ? sizeof(float) : 0);
    size_t kept = (size_t)output_elements(c) * each;
    if (!c->op->own)
        return kept;
    int64_t doubles =
        OWN_WORKING_ARRAYS * output_elements(c) + (c->op->own->host ? 2 * c->elements : 0);
    return kept + (size_t)doubles * sizeof(double);
}

int64_t expected_grain(const test_case *c) {
    double pieces =
        MIN(parallel_thread_count() * PIECES_PER_THREAD, case_cost(c) / LEAST_COST_AT_ONCE);
    int64_t grain = CEIL_DIV(c->rows, (int64_t)MAX(pieces, 1));
    int64_t most_rows = MOST_OUTPUTS_AT_ONCE / MAX(output_elements(c) / c->rows, 1);
    return MIN(grain, most_rows);
}

/* Two doubles an element: one for its value, and one for its scale and noise. */
static void share_arrays(expected *e) {
    const op_spec *op = e->c->op;
    e->shared_bytes = 2 * (size_t)output_elements(e->c) * sizeof(double);
    double *at = e->shared = isolate_share(e->shared_bytes);
    for (int i = op->input_count; i < op->tensor_count; at += 2 * e->c->tensors[i++].count) {
        int64_t count = e->c->tensors[i].count;
        uint32_t *scale = (void *)(at + count);
        e->tensors[i] =
            (expected_tensor){at, scale, op->def->has_noise ? (void *)(scale + count) : NULL};
    }
}

bool expected_compute(const test_case *c, const void *inputs, expected *out, tl_error *err) {
    *out = (expected){.c = c, .view = inputs_view(c, inputs)};
    if (case_has_files(
            c)) /* real tensors have heavy tails, which the references' noise must know */
        out->view.pattern = PATTERN_OUTLIERS;
    if (c->op->own) {
        share_arrays(out);
        return own_reference_compute(out, err);
    }
    for (int i = c->op->input_count; i < c->op->tensor_count; i++) {
        int64_t count = c->tensors[i].count;
        out->tensors[i] =
            (expected_tensor){allocate(count, sizeof(double)), allocate(count, sizeof(uint32_t)),
                              c->op->def->has_noise ? allocate(count, sizeof(float)) : NULL};
    }
    parallel_for(c->rows, expected_grain(c), compute_rows, out);
    return true;
}

void expected_free(expected *e) {
    isolate_unshare(e->shared, e->shared_bytes);
    for (int i = 0; !e->shared && i < MAX_TENSORS; i++) {
        free(e->tensors[i].value);
        free(e->tensors[i].scale);
        free(e->tensors[i].noise);
    }
    *e = (expected){0};
}
