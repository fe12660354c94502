#include "backends/sim/counting/summary.h"

#include "backends/sim/program/places.h"
#include "base/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const source_place *place;
    site sum;
} line_sum;

typedef struct {
    buffer_use sum;
    const source_place *place; /* of the instruction that uses it most */
    int64_t most_sectors;
} buffer_sum;

typedef struct {
    ARRAY(line_sum) lines;
    number_map line_positions; /* from 1 */
    ARRAY(buffer_sum) buffers;
    counts total;
} summary;

static int64_t scaled(const launch_tally *launched, int64_t count) {
    return llround((double)count * (double)launched->groups / (double)MAX(launched->groups_run, 1));
}

static void add_counts(counts *sum, const counts *more) {
#define X(type, name, use) sum->name += more->name;
    EACH_COUNT(X)
#undef X
}

static counts counts_of_site(const launch_tally *launched, const site *at) {
    counts whole;
#define X(type, name, use) whole.name = scaled(launched, at->did.name);
    EACH_COUNT(X)
#undef X
    whole.atomic_queue = MAX(whole.atomic_queue, at->own_queue);
    return whole;
}

static const source_place *place_of_site(const launch_tally *launched, const site *at) {
    const program *p = launched->program;
    return place_of_user(p, p->code.items[at - launched->sites].place);
}

static site *line_at(summary *s, const source_place *place) {
    uint64_t *position =
        number_map_place(&s->line_positions, key_of_pair(key_of_string(place->file), place->line));
    if (!*position) {
        ARRAY_PUSH(&s->lines, (line_sum){.place = place});
        *position = s->lines.count;
    }
    return &s->lines.items[*position - 1].sum;
}

static void keep_worse(worst_access *kept, worst_access other) {
    if (other.is_known && (!kept->is_known || other.waste > kept->waste))
        *kept = other;
}

/* Gives its instructions. Queues do not add up, for several instructions may feed the same one. */
static int64_t add_sites(summary *s, const launch_tally *launched) {
    int64_t before = s->total.instructions, longest_queue = 0;
    for (const site *at = launched->sites; at < launched->sites + launched->program->code.count;
         at++) {
        if (!memcmp(&at->did, &(counts){0}, sizeof(counts)))
            continue;
        counts whole = counts_of_site(launched, at);
        site *line = line_at(s, place_of_site(launched, at));
        line->did.atomic_queue = MAX(line->did.atomic_queue, whole.atomic_queue);
        longest_queue = MAX(longest_queue, whole.atomic_queue);
        whole.atomic_queue = 0;
        add_counts(&line->did, &whole);
        add_counts(&s->total, &whole);
        keep_worse(&line->global, at->global);
        keep_worse(&line->shared, at->shared);
    }
    s->total.atomic_queue += longest_queue;
    return s->total.instructions - before;
}

static void add_buffer(summary *s, const launch_tally *launched, const buffer_use *use) {
    size_t at = 0;
    while (at < s->buffers.count && (!string_equal(s->buffers.items[at].sum.name, use->name) ||
                                     s->buffers.items[at].sum.bytes != use->bytes))
        at++;
    if (at == s->buffers.count)
        ARRAY_PUSH(&s->buffers, (buffer_sum){.sum = {.name = use->name, .bytes = use->bytes}});
    buffer_sum *known = &s->buffers.items[at];
    int64_t sectors = scaled(launched, use->busiest->did.ideal_sectors);
    known->sum.read_bytes += scaled(launched, use->read_bytes);
    known->sum.written_bytes += scaled(launched, use->written_bytes);
    known->sum.ideal_sectors += scaled(launched, use->ideal_sectors);
    if (!known->place || sectors > known->most_sectors) {
        known->place = place_of_site(launched, use->busiest);
        known->most_sectors = sectors;
    }
}

static void put_integer(json_t *object, const char *name, int64_t value) {
    if (value)
        json_object_set_new(object, name, json_integer(value));
}

static void put_text(json_t *object, const char *name, const char *value) {
    if (value)
        json_object_set_new(object, name, json_text(value));
}

static json_t *counts_json(const counts *did) {
    json_t *object = json_object();
#define X(type, name, use) put_integer(object, #name, did->name);
    EACH_COUNT(X)
#undef X
    return object;
}

static json_t *line_json(const line_sum *line) {
    json_t *object = counts_json(&line->sum.did);
    put_text(object, "file", line->place->file);
    put_integer(object, "line", line->place->line);
    put_text(object, "global_array", line->sum.global.array);
    put_integer(object, "global_stride", line->sum.global.stride);
    put_text(object, "shared_array", line->sum.shared.array);
    put_integer(object, "shared_stride", line->sum.shared.stride);
    return object;
}

static json_t *buffer_json(const buffer_sum *buffer) {
    const buffer_use *sum = &buffer->sum;
    return json_pack("{so sI sI sI sI so sI}", "name", json_text(sum->name), "bytes",
                     (json_int_t)sum->bytes, "read_bytes", (json_int_t)sum->read_bytes,
                     "written_bytes", (json_int_t)sum->written_bytes, "ideal_sectors",
                     (json_int_t)sum->ideal_sectors, "file", json_text(buffer->place->file), "line",
                     (json_int_t)buffer->place->line);
}

static json_t *launch_json(const launch_tally *launched, int64_t instructions) {
    json_int_t code = 0;
    FOR_EACH (in, launched->program->code)
        code += in.work != WORK_NONE;
    return json_pack("{so sI sI sI sI sI sI sI sI}", "entry", json_text(launched->info->entry),
                     "groups", (json_int_t)launched->groups, "groups_run",
                     (json_int_t)launched->groups_run, "threads", (json_int_t)launched->threads,
                     "shared_bytes", (json_int_t)launched->shared_bytes, "registers",
                     (json_int_t)launched->info->registers, "spill_bytes",
                     (json_int_t)launched->info->spill_bytes, "instructions",
                     (json_int_t)instructions, "code_instructions", code);
}

static int by_place(const void *a, const void *b) {
    const source_place *x = ((const line_sum *)a)->place, *y = ((const line_sum *)b)->place;
    int order = strcmp(x->file, y->file);
    return order ? order : (x->line > y->line) - (x->line < y->line);
}

void tally_summarise(const tally *t, text *out) {
    summary s = {0};
    json_t *launches = json_array(), *buffers = json_array(), *lines = json_array();
    FOR_EACH (launched, t->launches) {
        json_array_append_new(launches, launch_json(&launched, add_sites(&s, &launched)));
        for (size_t i = 0; i < launched.buffer_count; i++)
            if (launched.buffers[i].name && launched.buffers[i].busiest)
                add_buffer(&s, &launched, &launched.buffers[i]);
    }
    if (s.lines.count)
        qsort(s.lines.items, s.lines.count, sizeof(line_sum), by_place);
    FOR_EACH (line, s.lines)
        json_array_append_new(lines, line_json(&line));
    FOR_EACH (buffer, s.buffers)
        json_array_append_new(buffers, buffer_json(&buffer));
    json_t *all = json_pack("{so so so so}", "total", counts_json(&s.total), "launches", launches,
                            "buffers", buffers, "lines", lines);
    json_append(out, all, JSON_COMPACT);
    json_decref(all);
    number_map_free(&s.line_positions);
    free(s.lines.items);
    free(s.buffers.items);
}
