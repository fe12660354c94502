#include "harness/engine/ends_judge.h"

#include "harness/judge/error_location.h"
#include "harness/model/old_output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const double MOST_REFERENCE_COST = 3e8;

static const char ONLY_ENDS[] =
    "beyond the simulator's budget, so only the first and last groups ran";

/* Whether the groups that did not run cannot have caused it. Others would have filled the scratch,
 * and ended a wait. */
static bool is_own_fault(const trial *t, const launch_report *report) {
    const job *j = &t->setup->job;
    bool shares_work = j->stage_count > 1 || report->has_signalled;
    for (const job_buffer *b = j->buffers; b < j->buffers + j->buffer_count; b++)
        if (shares_work && b->role != BUFFER_INPUT && b->role != BUFFER_UNUSED &&
            !DTYPES[b->dtype].is_float && (b->role == BUFFER_SCRATCH || j->stage_count > 1))
            return false; /* it may hold indices */
    return shares_work ? report->found.kind == HAZARD_BOUNDS : report->found.kind != HAZARD_HANG;
}

/* Whether each element that a group has written is final, and its row can be computed alone. */
static bool can_judge_values(const trial *t, const launch_report *report) {
    const kernel *k = t->r.k;
    return k->stage_count == 1 && !report->has_signalled && !k->op->own && !k->op->verified &&
           !kernel_tensors(k, ROLE_ADDED_TO) &&
           old_output_factor(t->r.c, k->op->output_order[0]) == 0;
}

/* One output, and what the launch has made of it. */
typedef struct {
    const ends_outcome *ran;
    int buffer;
    const job_buffer *spec;
    output_view view;
    _Alignas(8) char blank[PAGE_BYTES];
    int64_t judged, wrong, worst;
    double largest_error, largest_limit;
} ends_output;

static bool was_written(const ends_output *out, int64_t index) {
    dtype type = out->view.dtype;
    uint64_t before =
        out->spec->role == BUFFER_INPLACE
            ? dtype_get_bits(type, out->ran->inputs->memory + out->spec->input_offset, index)
            : dtype_get_bits(type, out->blank, index % dtype_count(type, PAGE_BYTES));
    return dtype_get_bits(type, out->view.actual, index) != before;
}

/* A quantiser's bytes are judged with those of their block, which other groups may write. */
static bool is_row_whole(const ends_output *out, int64_t first, int64_t end) {
    const page_list *touched = &out->ran->touched;
    size_t low = dtype_bytes(out->view.dtype, first) / PAGE_BYTES,
           high = (dtype_bytes(out->view.dtype, end) - 1) / PAGE_BYTES, seen = 0;
    FOR_EACH (page, *touched)
        seen += page.buffer == out->buffer && page.is_written && page.index >= low &&
                page.index <= high;
    bool is_whole = seen == high - low + 1;
    for (int64_t i = first; is_whole && i < end; i++)
        is_whole = was_written(out, i);
    return is_whole;
}

static void judge_elements(ends_output *out, int64_t first, int64_t end, int64_t width) {
    const output_view *view = &out->view;
    const expected_tensor *wanted = &view->reference->tensors[view->tensor];
    bool needs_row = view->reference->c->op->def->accepts != NULL;
    for (int64_t i = first; i < end; i++) {
        if (!was_written(out, i))
            continue;
        double error = output_error(view, i, dtype_get(view->dtype, view->actual, i));
        bool is_wrong = output_is_wrong(view, i, error);
        if (is_wrong && needs_row && !is_row_whole(out, i / width * width, (i / width + 1) * width))
            continue;
        out->judged++;
        if (is_wrong && !out->wrong++)
            out->worst = i;
        out->largest_error = MAX(out->largest_error, error);
        out->largest_limit = MAX(out->largest_limit, tolerance_limit(&view->limits, wanted, i));
    }
}

/* An op that scatters into a tensor reads all of its indices, however few rows are asked of it. */
static double cost_of_asking(const test_case *c) {
    enum { PER_INDEX = 32 };
    double indices = 0;
    FOR_EACH_TENSOR (i, c->op->inputs & c->op->outputs ? c->op->inputs : 0)
        indices += DTYPES[c->tensors[i].dtype].is_float ? 0 : (double)c->tensors[i].count;
    return PER_INDEX * indices;
}

/* A table or a cache may be far larger than the part that the rows read. */
static double cost_of_rows(const test_case *c) {
    test_case read = *c;
    double most = 2 * c->flops;
    FOR_EACH_TENSOR (i, c->op->outputs)
        most += 2 * (double)c->tensors[i].count;
    read.elements = (int64_t)MIN((double)c->elements, most);
    return case_cost(&read);
}

/* From the last page back, as far as the reference is affordable. */
static void judge_pages(ends_output *out, expected *reference) {
    const test_case *c = reference->c;
    const page_list *touched = &out->ran->touched;
    int64_t width = out->view.count / c->rows, computed = c->rows; /* the first row that is */
    double left = MOST_REFERENCE_COST, row_cost = cost_of_rows(c) / (double)c->rows;
    for (const job_page *page = touched->items + touched->count; page-- > touched->items;) {
        if (page->buffer != out->buffer || !page->is_written)
            continue;
        int64_t first = dtype_count(out->view.dtype, page->index * PAGE_BYTES);
        int64_t end = MIN(first + dtype_count(out->view.dtype, PAGE_BYTES), out->view.count);
        while (first < end && !was_written(out, first))
            first++;
        while (first < end && !was_written(out, end - 1))
            end--;
        int64_t low = first / width, high = MIN(CEIL_DIV(end, width), computed);
        if (first == end)
            continue;
        if (low < high && (left -= row_cost * (double)(high - low) + cost_of_asking(c)) < 0)
            return;
        if (low < high)
            expected_compute_rows(reference, low, high);
        computed = MIN(computed, low);
        judge_elements(out, first, end, width);
    }
}

static void describe_wrong(result *r, const ends_output *out) {
    const output_view *view = &out->view;
    const expected_tensor *wanted = &view->reference->tensors[view->tensor];
    double actual = dtype_get(view->dtype, view->actual, out->worst);
    result_set(r, STATUS_FAIL, isfinite(actual) ? CAUSE_WRONG : CAUSE_NAN,
               "%s: %" PRId64 " of the %" PRId64
               " elements that the first and last groups wrote are wrong",
               r->c->op->tensors[view->tensor].def->name, out->wrong, out->judged);
    text_append(&r->detail, "worst: ");
    element_format(r->c, view->tensor, out->worst, &r->detail);
    text_printf(&r->detail, " expected %.9g, got %.9g", wanted->value[out->worst], actual);
    r->max_rel_error = output_error(view, out->worst, actual);
    r->error_limit = tolerance_limit(&view->limits, wanted, out->worst);
}

/* False if none could be judged. */
static bool judge_values(trial *t, const ends_outcome *ran) {
    const kernel *k = t->r.k;
    expected reference;
    int64_t judged = 0;
    if (!expected_open_sparse(t->r.c, sparse_inputs_view(ran->inputs), &reference))
        return false;
    FOR_EACH_TENSOR (i, (kernel_tensors(k, ROLE_WRITTEN) | kernel_tensors(k, ROLE_UPDATED)) &
                            k->op->outputs) {
        ends_output out = {.ran = ran,
                           .buffer = k->buffers[i].same_as,
                           .spec = &t->setup->job.buffers[k->buffers[i].same_as],
                           .view =
                               output_view_of(&reference, i, t->on->outputs.data, k->precision)};
        poison_blank_page(out.spec, out.blank, sizeof(out.blank));
        judge_pages(&out, &reference);
        judged += out.judged;
        if (out.wrong) {
            describe_wrong(&t->r, &out);
            break;
        }
        if (out.judged && !(out.largest_error <= t->r.max_rel_error)) {
            t->r.max_rel_error = out.largest_error;
            t->r.error_limit = out.largest_limit;
        }
    }
    expected_free(&reference);
    return judged > 0;
}

/* An offset that wraps round alike in the inputs and the output gives right values in the wrong
 * place. Then the furthest write ends just a multiple of 2^31 bytes before the output's end. */
static bool find_wrapped_writes(trial *t, const ends_outcome *ran) {
    enum { LEAST_PAGE = 1 << 12, PAGES_A_WRAP = (1U << 31) / PAGE_BYTES };
    const job *j = &t->setup->job;
    for (int i = 0; i < (int)j->buffer_count && j->stage_count == 1; i++) {
        const job_buffer *spec = &j->buffers[i];
        size_t furthest = 0, last = (MAX(spec->bytes, 1) - 1) / PAGE_BYTES;
        FOR_EACH (page, ran->touched)
            furthest = page.buffer == i && page.is_written ? page.index : furthest;
        if (spec->role == BUFFER_SCRATCH || furthest < LEAST_PAGE || furthest == last ||
            (last - furthest) % PAGES_A_WRAP)
            continue;
        result_set(&t->r, STATUS_FAIL, CAUSE_UNWRITTEN,
                   "%s: its end is never written, for the last groups write %zu GiB before it",
                   spec->name, (last - furthest) / PAGES_A_WRAP * 2);
        return true;
    }
    return false;
}

/* Whether the groups read an input only below its page `wrap`, and there a page that the reference
 * does not need, which lies a multiple of `wrap` before one that it needs. */
static bool reads_wrap(const ends_outcome *ran, const sparse_inputs *needed, int tensor,
                       size_t wrap) {
    size_t pages = CEIL_DIV(needed->c->tensors[tensor].bytes, PAGE_BYTES);
    bool wraps = false;
    FOR_EACH (page, ran->touched) {
        if (page.buffer != tensor)
            continue;
        if (page.index >= wrap)
            return false;
        if (sparse_inputs_is_drawn(needed, tensor, page.index))
            continue;
        for (size_t meant = page.index + wrap; meant < pages; meant += wrap)
            wraps |= sparse_inputs_is_drawn(needed, tensor, meant);
    }
    return wraps;
}

static void fail_by_wrapped_reads(result *r, const ends_outcome *ran, const sparse_inputs *needed) {
    enum { PAGES_OF_32_BITS = (1ULL << 32) / PAGE_BYTES, LEAST_WRAP = 1 << 10, ROWS = 1 << 16 };
    FOR_EACH_TENSOR (i, r->c->op->inputs) {
        const tensor_shape *shape = &r->c->tensors[i];
        const char *name = r->c->op->tensors[i].def->name;
        size_t pages_of_rows =
            shape->dims[0] > ROWS ? shape->bytes / (size_t)shape->dims[0] * ROWS / PAGE_BYTES : 0;
        if (pages_of_rows >= LEAST_WRAP && reads_wrap(ran, needed, i, pages_of_rows))
            result_set(r, STATUS_FAIL, CAUSE_BOUNDS,
                       "%s: is read a multiple of 65536 rows too early, as by an index in 16 bits",
                       name);
        else if (reads_wrap(ran, needed, i, PAGES_OF_32_BITS))
            result_set(r, STATUS_FAIL, CAUSE_BOUNDS, "%s: is read a multiple of 4 GiB too early",
                       name);
    }
}

/* Where values cannot be judged, a reference that reads little still shows which pages are due. */
static void find_wrapped_reads(trial *t, const ends_outcome *ran) {
    const test_case *c = t->r.c;
    if (c->op->own || c->op->verified ||
        cost_of_rows(c) + cost_of_asking(c) > MOST_REFERENCE_COST ||
        cost_of_rows(c) >= case_cost(c))
        return;
    sparse_inputs needed = sparse_inputs_new(c, ran->inputs->pins, ran->inputs->memory);
    expected reference;
    if (expected_open_sparse(c, sparse_inputs_view(&needed), &reference)) {
        expected_compute_rows(&reference, 0, c->rows);
        expected_free(&reference);
        fail_by_wrapped_reads(&t->r, ran, &needed);
    }
    sparse_inputs_free(&needed);
}

static void advise_on_offsets(result *r) {
    size_t largest = 0;
    for (int i = 0; i < r->c->op->tensor_count; i++)
        largest = MAX(largest, r->c->tensors[i].bytes);
    if (largest <= INT32_MAX)
        return;
    text_separate(&r->detail, "\n");
    text_printf(&r->detail,
                "a tensor has %.1f GiB here, so look for an offset in 32 bits; if the kernel is "
                "not meant for such sizes, rule them out with 'require'",
                (double)largest / (1 << 30));
}

void ends_judge(trial *t, const ends_outcome *ran) {
    const launch_report *report = ran->report;
    result *r = &t->r;
    bool has_ended = ran->is_settled && !report->found.kind && !report->cut_short;
    if (ran->is_settled && report->found.kind && is_own_fault(t, report))
        trial_fail_by_hazard(t, &report->found);
    bool has_values = has_ended && can_judge_values(t, report) && judge_values(t, ran);
    if (has_ended && !status_is_failure(r->status))
        find_wrapped_writes(t, ran);
    if (ran->is_settled && !has_values && !status_is_failure(r->status))
        find_wrapped_reads(t, ran);
    t->simulation.was_cut_short =
        report->cut_short && !r->c->options.ends &&
        report->steps >= steps_allowed(t->settings, &t->simulation.allowance);
    if (status_is_failure(r->status))
        advise_on_offsets(r);
    else if (!r->c->options.ends)
        result_set(r, STATUS_SKIP, CAUSE_BUDGET, "%s", has_ended ? ONLY_ENDS : BEYOND_BUDGET);
    else if (has_values)
        r->status = STATUS_PASS;
    else
        result_set(r, STATUS_SKIP, CAUSE_BUDGET, "%s",
                   has_ended ? "its first and last groups made no stray access, but their values "
                               "cannot be judged without the rest"
                             : "its first and last groups could not be run to their end alone");
}
