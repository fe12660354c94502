#include "harness/worker/in_place_watch.h"

#include <stdlib.h>

enum { PIECES = 16, GLIMPSE_BYTES = 64 };

bool job_works_in_place(const job *j) {
    for (size_t i = 0; i < j->buffer_count; i++)
        if (j->buffers[i].role == BUFFER_INPLACE)
            return true;
    return false;
}

/* Takes up to `most` bytes from the end of each piece. The last comes first, as it is done last. */
static bool add_buffer(device *dev, buffer_range data, size_t most, digest *sum, tl_error *err) {
    size_t piece = CEIL_DIV(data.bytes, PIECES);
    void *bytes = xmalloc(MIN(piece, most) + 1);
    bool ok = true;
    for (size_t end = data.bytes; ok && end; end -= MIN(piece, end)) {
        size_t length = MIN(MIN(piece, most), end);
        ok = dev->api->read(dev, (buffer_range){data.buffer, data.offset + end - length, length},
                            bytes, err);
        digest_add(sum, bytes, ok ? length : 0);
    }
    free(bytes);
    return ok;
}

static bool digest_copy(const loaded_job *s, size_t copy, size_t most, digest *sum, tl_error *err) {
    *sum = (digest){0};
    for (size_t i = s->job.buffer_count; i-- > 0;)
        if (s->job.buffers[i].role == BUFFER_INPLACE &&
            !add_buffer(s->bench->dev, guarded_zone(&s->buffers[i], copy, ZONE_INSIDE), most, sum,
                        err))
            return false;
    return true;
}

bool in_place_watch_begin(in_place_watch *w, loaded_job *s, size_t twin, tl_error *err) {
    *w = (in_place_watch){.s = s, .twin = twin};
    return digest_copy(s, twin, SIZE_MAX, &w->before, err);
}

bool in_place_watch_stop(in_place_watch *w, bool *skipped, tl_error *err) {
    digest twin, last;
    if (!digest_copy(w->s, w->s->last_copy, GLIMPSE_BYTES, &w->at_stop, err) ||
        !digest_copy(w->s, w->twin, SIZE_MAX, &twin, err) ||
        !digest_copy(w->s, w->s->last_copy, SIZE_MAX, &last, err))
        return false;
    *skipped |= digest_equal(twin, w->before) && !digest_equal(last, w->before);
    return true;
}

bool in_place_watch_end(const in_place_watch *w, bool *late, tl_error *err) {
    digest now = w->at_stop;
    bool ok = !w->s || digest_copy(w->s, w->s->last_copy, GLIMPSE_BYTES, &now, err);
    *late = ok && !digest_equal(now, w->at_stop);
    return ok;
}
