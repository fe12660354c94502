#include "harness/judge/expected.h"

#include "base/isolate.h"
#include "base/parallel.h"
#include "harness/cases/inputs.h"
#include "harness/judge/kept.h"
#include "harness/judge/own_reference.h"
#include "harness/model/case_files.h"

#include <stdlib.h>
#include <sys/mman.h>

static void *allocate(int64_t count, size_t size) {
    enum { HUGE_PAGE = 2 << 20 };
    char *block = xcalloc((size_t)count, size);
    size_t bytes = (size_t)count * size, skipped = -(uintptr_t)block % HUGE_PAGE;
    if (bytes > 4 * (size_t)HUGE_PAGE) /* a hint: page faults cost more than a cheap reference */
        madvise(block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
    return block;
}

static void compute_rows(void *context, int64_t first, int64_t end) {
    const expected *e = context;
    const op_spec *op = e->c->op;
    op_output pieces[OP_MAX_TENSORS] = {{0}};
    FOR_EACH_TENSOR (i, op->outputs) {
        int64_t width = e->c->tensors[i].count / e->c->rows, count = (end - first) * width;
        pieces[op->tensors[i].output_slot] =
            (op_output){e->tensors[i].value + first * width, op_alloc(count),
                        op->def->has_noise ? op_alloc(count) : NULL, NULL};
    }
    op->def->compute(&e->view, first, end, pieces);
    FOR_EACH_TENSOR (i, op->outputs) {
        int64_t width = e->c->tensors[i].count / e->c->rows;
        const op_output *piece = &pieces[op->tensors[i].output_slot];
        expected_keep(piece, (end - first) * width, &e->tensors[i], first * width);
        free(piece->scale);
        free(piece->noise);
    }
}

/* Three doubles an element: for its value, for its scale and noise, and for its bits. Pages that
 * are never touched cost nothing. */
static size_t mapping_bytes(const test_case *c) {
    return 3 * (size_t)expected_elements(c) * sizeof(double);
}

static void lay_out_arrays(expected *e, void *mapping) {
    const op_spec *op = e->c->op;
    e->shared_bytes = mapping_bytes(e->c);
    double *at = e->shared = mapping;
    FOR_EACH_TENSOR (i, op->outputs) {
        int64_t count = e->c->tensors[i].count;
        uint32_t *scale = (void *)(at + count);
        e->tensors[i] =
            (expected_tensor){.value = at,
                              .scale = scale,
                              .noise = op->def->has_noise ? (void *)(scale + count) : NULL};
        if (dtype_is_wide_integer(e->c->tensors[i].dtype))
            e->tensors[i].bits = (void *)(at + 2 * count);
        at += 3 * count;
    }
}

static bool compute_values(const test_case *c, const void *inputs, expected *out, tl_error *err) {
    *out = (expected){.c = c,
                      .view = inputs_view(c, inputs),
                      .given = c->op->outputs,
                      .verified = c->op->verified};
    if (case_has_files(
            c)) /* real tensors have heavy tails, which the references' noise must know */
        out->view.pattern = PATTERN_OUTLIERS;
    if (!case_has_output(c)) /* a reference need not cope with that */
        return true;
    if (c->op->own) {
        lay_out_arrays(out, isolate_share(mapping_bytes(c)));
        return own_reference_compute(out, err);
    }
    FOR_EACH_TENSOR (i, c->op->outputs) {
        int64_t count = c->tensors[i].count;
        out->tensors[i] = (expected_tensor){
            .value = allocate(count, sizeof(double)),
            .scale = allocate(count, sizeof(uint32_t)),
            .noise = c->op->def->has_noise ? allocate(count, sizeof(float)) : NULL};
    }
    parallel_for(c->rows, expected_grain(c), compute_rows, out);
    return true;
}

static bool confirm_kept(expected *e, const void *inputs, tl_error *err) {
    const test_case *c = e->c;
    void *varied = memcpy(isolate_share(c->input_bytes), inputs, c->input_bytes);
    expected other;
    kept_vary(c, varied);
    bool ok = compute_values(c, varied, &other, err);
    if (ok)
        kept_confirm(e, &other, varied);
    expected_free(&other);
    isolate_unshare(varied, c->input_bytes);
    return ok;
}

bool expected_compute(const test_case *c, const void *inputs, expected *out, tl_error *err) {
    return compute_values(c, inputs, out, err) &&
           (!kept_mark(out, inputs) || confirm_kept(out, inputs, err));
}

bool expected_open_sparse(const test_case *c, op_case view, expected *out) {
    void *mapping = mmap(NULL, mapping_bytes(c), PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED)
        return false;
    madvise(mapping, mapping_bytes(c), MADV_NOHUGEPAGE); /* only a hint */
    *out = (expected){.c = c, .view = view, .given = c->op->outputs};
    lay_out_arrays(out, mapping);
    FOR_EACH_TENSOR (i, c->op->outputs)
        out->tensors[i].bits = NULL; /* only a user's op gives them */
    return true;
}

void expected_compute_rows(expected *e, int64_t first, int64_t end) {
    FOR_EACH_TENSOR (i, e->c->op->outputs) { /* another output may have needed them before */
        int64_t width = e->c->tensors[i].count / e->c->rows;
        memset(e->tensors[i].value + first * width, 0,
               (size_t)((end - first) * width) * sizeof(double));
    }
    compute_rows(e, first, end);
}

void expected_free(expected *e) {
    for (int i = 0; !e->borrows && i < MAX_TENSORS; i++)
        free(e->tensors[i].kept);
    isolate_unshare(e->shared, e->shared_bytes);
    for (int i = 0; !e->shared && i < MAX_TENSORS; i++) {
        free(e->tensors[i].value);
        free(e->tensors[i].scale);
        free(e->tensors[i].noise);
    }
    *e = (expected){0};
}
