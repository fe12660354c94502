#include "harness/worker/sparse_launch.h"

#include <stdlib.h>
#include <string.h>

/* The buffers are new, so that they hold nothing of an earlier launch. */
static bool allocate_afresh(loaded_job *s, tl_error *err) {
    buffer_pool *pool = &s->bench->pool;
    pool->exact = s->is_sparse = true;
    loaded_job_release(s);
    pool_trim(pool, 0);
    return loaded_job_allocate(s, 1, err);
}

static buffer_range page_range(const loaded_job *s, job_page page) {
    buffer_range range = guarded_zone(&s->buffers[page.buffer], 0, ZONE_INSIDE);
    size_t start = page.index * PAGE_BYTES;
    range.offset += start;
    range.bytes = MIN(PAGE_BYTES, range.bytes - start);
    return range;
}

static bool fill_page(const loaded_job *s, const launch_request *request, job_page page,
                      tl_error *err) {
    device *dev = s->bench->dev;
    const job_buffer *spec = &s->job.buffers[page.buffer];
    _Alignas(8) char blank[PAGE_BYTES];
    const char *from = blank;
    if (request->sparse_inputs & TENSOR_BIT(page.buffer))
        from = s->bench->mapped[request->inputs] + spec->input_offset + page.index * PAGE_BYTES;
    else
        poison_blank_page(spec, blank, sizeof(blank));
    return dev->api->write(dev, page_range(s, page), from, err);
}

static bool read_page(const loaded_job *s, job_page page, tl_error *err) {
    device *dev = s->bench->dev;
    const job_buffer *spec = &s->job.buffers[page.buffer];
    return !page.is_written || (spec->role != BUFFER_OUTPUT && spec->role != BUFFER_INPLACE) ||
           dev->api->read(
               dev, page_range(s, page),
               s->bench->mapped[SET_OUTPUTS] + spec->output_offset + page.index * PAGE_BYTES, err);
}

static bool collect(const loaded_job *s, const batch_result *outcome, bool reads, text *touched,
                    tl_error *err) {
    for (const touched_page *one = outcome->pages; one < outcome->pages + outcome->page_count;
         one++) {
        for (size_t i = 0; i < s->job.buffer_count; i++) {
            const job_buffer *spec = &s->job.buffers[i];
            if (spec->role == BUFFER_UNUSED || s->buffers[i].memory.buffer != one->buffer ||
                one->index * PAGE_BYTES >= spec->bytes)
                continue;
            job_page page = {one->index, (int)i, one->is_written};
            text_append_bytes(touched, &page, sizeof(page));
            if (reads && !read_page(s, page, err))
                return false;
        }
    }
    return true;
}

bool sparse_launch(loaded_job *s, const launch_request *request, const job_page *pages,
                   size_t count, launch_report *report, text *touched, tl_error *err) {
    command_list commands = {0};
    batch_result outcome = {0};
    bool ok = allocate_afresh(s, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = fill_page(s, request, pages[i], err);
    if (ok)
        loaded_job_add_run(s, 0, &commands);
    batch_terms terms = {.timeout_s = request->timeout_s, .simulation = request->simulation};
    ok = ok && bench_run(s->bench, &commands, terms, &outcome, err) &&
         collect(s, &outcome, count > 0, touched, err);
    if (ok)
        launch_report_add(report, &outcome);
    report->cut_short = outcome.cut_short;
    free(commands.items);
    loaded_job_release(s);
    s->bench->pool.exact = s->is_sparse = false;
    return ok;
}
