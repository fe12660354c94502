#include "harness/worker/variation.h"

#include "base/clock.h"
#include "harness/worker/strided_buffer.h"

#include <stdlib.h>

enum { CUT_STEP = 16 }; /* bytes: no element is cut, and copies stay aligned */

/* The first MIXED_SETS of these make the samples' inputs. */
static const tensor_set SETS[] = {SET_INPUTS, SET_TIMED_INPUTS, SET_CHANGED_INPUTS};

static bool is_read(const job *j, size_t index) {
    return index < j->buffer_count && j->buffers[index].bytes &&
           (j->buffers[index].role == BUFFER_INPUT || j->buffers[index].role == BUFFER_INPLACE);
}

static const char *on_host(const variation *v, size_t set, size_t index) {
    if (v->images[set][index])
        return v->images[set][index];
    return v->s->bench->mapped[SETS[set]] + v->s->job.buffers[index].input_offset;
}

static void make_images(variation *v, size_t set) {
    for (size_t i = 0; i < MAX_TENSORS; i++) {
        const job_buffer *spec = &v->s->job.buffers[i];
        free(v->images[set][i]);
        v->images[set][i] = NULL;
        if (is_read(&v->s->job, i) && spec->is_strided)
            v->images[set][i] = strided_buffer_image(
                spec, on_host(v, set, i), poison_word(spec, (int)i, ZONE_GAPS, POISON_NAN));
    }
}

bool variation_open(variation *v, loaded_job *s, const size_t *shift_steps, tl_error *err) {
    device *dev = s->bench->dev;
    size_t bytes = 0;
    *v = (variation){
        .s = s, .shift_steps = shift_steps, .random = pcg_seed((uint64_t)clock_ns(), 0)};
    for (size_t i = 0; i < MAX_TENSORS; i++)
        bytes += is_read(&s->job, i) ? s->job.buffers[i].bytes : 0;
    for (size_t set = 0; set < MIXED_SETS; set++)
        make_images(v, set);
    if (dev->info.on_cpu || bytes > (size_t)dev->info.memory / 16)
        return true;
    for (size_t set = 0; set < MIXED_SETS; set++) {
        for (size_t i = 0; i < MAX_TENSORS; i++) {
            pooled_buffer *kept = &v->sets[set][i];
            size_t size = s->job.buffers[i].bytes;
            if (is_read(&s->job, i) && (!pool_take(&s->bench->pool, ROUND_UP(size, 4), kept, err) ||
                                        !dev->api->write(dev, (buffer_range){kept->buffer, 0, size},
                                                         on_host(v, set, i), err)))
                return false;
        }
    }
    return true;
}

void variation_close(variation *v) {
    for (size_t set = 0; v->s && set < COUNT_OF(SETS); set++) {
        for (size_t i = 0; i < MAX_TENSORS; i++) {
            if (set < MIXED_SETS)
                pool_give_back(&v->s->bench->pool, &v->sets[set][i]);
            free(v->images[set][i]);
        }
    }
    *v = (variation){0};
}

/* Bytes of an input that go from one of the sets to one of the copies. */
typedef struct {
    size_t input, set, from, copy, to, bytes;
} piece;

static bool add_piece(variation *v, piece p, command_list *commands, tl_error *err) {
    device *dev = v->s->bench->dev;
    buffer_range to = guarded_zone(&v->s->buffers[p.input], p.copy, ZONE_INSIDE);
    buffer_range from = {p.set < MIXED_SETS ? v->sets[p.set][p.input].buffer : NULL, p.from,
                         p.bytes};
    to.offset += p.to;
    to.bytes = p.bytes;
    if (p.bytes && from.buffer)
        ARRAY_PUSH(commands, (command){.kind = COMMAND_COPY, .copy = {to, from}});
    return !p.bytes || from.buffer ||
           dev->api->write(dev, to, on_host(v, p.set, p.input) + p.from, err);
}

bool variation_add_new(variation *v, size_t copy, command_list *commands, tl_error *err) {
    for (size_t i = 0; i < MAX_TENSORS; i++) {
        if (!is_read(&v->s->job, i))
            continue;
        size_t bytes = v->s->job.buffers[i].bytes, shift = v->shift_steps[i];
        size_t step = shift ? shift : CUT_STEP, set = pcg_below(&v->random, 2);
        size_t cut = MIN(step * (1 + pcg_below(&v->random, MAX(bytes / step, 2) - 1)), bytes);
        /* An input that cannot be shifted has both pieces in their own places. */
        piece end = {i, set, cut, copy, shift ? 0 : cut, bytes - cut};
        piece start = {i, !set, 0, copy, shift ? bytes - cut : 0, cut};
        if (!add_piece(v, end, commands, err) || !add_piece(v, start, commands, err))
            return false;
    }
    return true;
}

bool variation_add_whole(variation *v, size_t copy, tensor_set set, command_list *commands,
                         tl_error *err) {
    size_t place = 0;
    while (place + 1 < COUNT_OF(SETS) && SETS[place] != set)
        place++;
    if (place >= MIXED_SETS)
        make_images(v, place);
    for (size_t i = 0; i < MAX_TENSORS; i++) {
        piece all = {i, place, 0, copy, 0, v->s->job.buffers[i].bytes};
        if (is_read(&v->s->job, i) && !add_piece(v, all, commands, err))
            return false;
    }
    return true;
}
