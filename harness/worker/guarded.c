#include "harness/worker/guarded.h"

#include <stdlib.h>
#include <string.h>

enum {
    ALIGN = 256,
    LEAST_BEFORE = 8 << 10,
    LEAST_AFTER = 32 << 10,
    MOST_GUARD = 1 << 20,
    TIMED_GUARD = 4 << 10, /* the launches that get timed have passed with full guards */
    READ_AT_ONCE = 16 << 20,
    WHOLE_READ = 1 << 20, /* up to here, one read of all zones beats three */
};

static void lay_out(const buffer_pool *pool, size_t copies, guarded_buffer *g) {
    const device_info *info = &pool->dev->info;
    size_t align = MAX(ALIGN, (size_t)info->offset_align), bytes = ROUND_UP(g->spec->bytes, 4);
    size_t two_rows = MIN(2 * g->spec->row_bytes, MOST_GUARD);
    size_t before = copies > 1 ? TIMED_GUARD : MAX(LEAST_BEFORE, two_rows);
    size_t after = copies > 1 ? TIMED_GUARD : MAX(LEAST_AFTER, two_rows);
    size_t room = (size_t)info->max_buffer - MIN(bytes, (size_t)info->max_buffer);
    if (pool->exact || room < before + after + 3 * align)
        before = after = 0;
    after = MIN(after, (size_t)info->max_range - MIN(bytes, (size_t)info->max_range)) / 4 * 4;
    after = g->spec->measured ? 0 : MAX(after, ROUND_UP(g->spec->spare_bytes, 4));
    after = bytes ? after : MAX(after, 4); /* no device binds an empty range */
    g->before = ROUND_UP(before, align) + g->spec->skew;
    g->after = bytes + after - g->spec->bytes;
    g->stride = ROUND_UP(g->before + bytes + after, copies > 1 ? align : 4);
}

static size_t list_axes(const strided *layout, buffer_axis *axes) {
    int order[OP_MAX_RANK];
    size_t count = 0;
    for (int i = strided_sort_moving(layout, order); i-- > 0;)
        axes[count++] = (buffer_axis){layout->strides[order[i]] * (int64_t)layout->size,
                                      layout->dims[order[i]]};
    axes[count++] = (buffer_axis){1, (int64_t)layout->size};
    return count;
}

static void describe(device *dev, const guarded_buffer *g) {
    const job_buffer *spec = g->spec;
    buffer_axis axes[OP_MAX_RANK + 1];
    buffer_facts facts = {.name = spec->name,
                          .type = spec->dtype,
                          .rank = spec->is_strided ? 0 : spec->rank,
                          .dims = spec->dims,
                          .axis_count = spec->is_strided ? list_axes(&spec->layout, axes) : 0,
                          .axes = axes,
                          .spare_bytes = MIN(spec->spare_bytes, g->after),
                          .is_result = spec->role == BUFFER_OUTPUT || spec->role == BUFFER_INPLACE};
    dev->api->describe(dev, guarded_zone(g, 0, ZONE_INSIDE), &facts);
}

bool guarded_create(buffer_pool *pool, const job_buffer *spec, size_t copies, guarded_buffer *out,
                    tl_error *err) {
    *out = (guarded_buffer){.spec = spec};
    lay_out(pool, copies, out);
    if (!pool_take(pool, out->stride * copies, &out->memory, err))
        return false;
    if (pool->dev->info.is_simulated)
        describe(pool->dev, out);
    return true;
}

buffer_range guarded_zone(const guarded_buffer *g, size_t copy, buffer_zone zone) {
    buffer_range range = {g->memory.buffer, copy * g->stride, g->before};
    if (zone != ZONE_BEFORE) {
        range.offset += g->before + (zone == ZONE_AFTER ? g->spec->bytes : 0);
        range.bytes = zone == ZONE_AFTER ? g->after : g->spec->bytes;
    }
    return range;
}

buffer_range guarded_argument(const guarded_buffer *g, size_t copy) {
    buffer_range range = guarded_zone(g, copy, ZONE_INSIDE);
    range.bytes += g->after;
    return range;
}

/* The bytes of `word`, repeated from offset 0 of the buffer, starting at `offset`. */
static uint32_t word_at(uint32_t word, size_t offset) {
    unsigned shift = 8 * (offset % 4);
    return shift ? word >> shift | word << (32 - shift) : word;
}

static bool paint_edge(device *dev, device_buffer *buffer, size_t first, size_t end, uint32_t word,
                       tl_error *err) {
    uint32_t bytes = word_at(word, first);
    return first == end ||
           dev->api->write(dev, (buffer_range){buffer, first, end - first}, &bytes, err);
}

bool guarded_paint(device *dev, guarded_buffer *g, size_t copy, buffer_zone zone, uint32_t word,
                   command_list *commands, tl_error *err) {
    buffer_range range = guarded_zone(g, copy, zone);
    size_t end = range.offset + range.bytes;
    size_t first_word = MIN(ROUND_UP(range.offset, 4), end),
           words_end = MAX(end / 4 * 4, first_word);
    g->words[zone] = word;
    if (words_end > first_word)
        ARRAY_PUSH(commands,
                   (command){.kind = COMMAND_FILL,
                             .fill = {{range.buffer, first_word, words_end - first_word}, word}});
    return paint_edge(dev, range.buffer, range.offset, first_word, word, err) &&
           paint_edge(dev, range.buffer, words_end, end, word, err);
}

void guarded_replicate(const guarded_buffer *g, size_t copies, command_list *commands) {
    for (size_t made = 1; made < copies; made *= 2) {
        size_t bytes = MIN(made, copies - made) * g->stride;
        ARRAY_PUSH(commands, (command){.kind = COMMAND_COPY,
                                       .copy = {{g->memory.buffer, made * g->stride, bytes},
                                                {g->memory.buffer, 0, bytes}}});
    }
}

bool guarded_is_unwritten(device *dev, const guarded_buffer *g, size_t copy, size_t offset,
                          bool *unwritten, tl_error *err) {
    uint32_t words[4];
    buffer_range range = guarded_zone(g, copy, ZONE_INSIDE);
    *unwritten = range.bytes >= sizeof(words);
    if (!*unwritten)
        return true;
    range.offset += MIN(offset, range.bytes - sizeof(words));
    range.bytes = sizeof(words);
    if (!dev->api->read(dev, range, words, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        *unwritten &= words[i] == word_at(g->words[ZONE_INSIDE], range.offset);
    return true;
}

static void note_element(damage *d, int64_t element) {
    if (d->count && element == d->last)
        return;
    d->first = d->count++ ? d->first : element;
    d->last = element;
}

static void inspect_guard(const guarded_buffer *g, buffer_range range, buffer_zone zone,
                          const unsigned char *bytes, damage *d) {
    uint32_t word = word_at(g->words[zone], range.offset);
    if (range.bytes >= 4 && memcmp(bytes, &word, 4) == 0 &&
        memcmp(bytes, bytes + 4, range.bytes - 4) == 0)
        return;
    for (size_t away = 0; away < range.bytes; away++) {
        size_t i = zone == ZONE_AFTER ? away : range.bytes - 1 - away;
        if (bytes[i] != (word >> 8 * (i % 4) & 0xFF)) {
            note_element(d, dtype_count(g->spec->dtype, away) + 1);
            d->to_the_edge = away + 64 >= range.bytes;
        }
    }
}

static void inspect_input(const guarded_buffer *g, size_t start, size_t length,
                          const unsigned char *bytes, const unsigned char *unchanged, damage *d) {
    if (memcmp(bytes, unchanged + start, length) == 0)
        return;
    for (size_t i = 0; i < length; i++)
        if (bytes[i] != unchanged[start + i])
            note_element(d, dtype_count(g->spec->dtype, start + i));
}

static bool inspect_small(device *dev, const guarded_buffer *g, size_t copy, const void *unchanged,
                          void *output, damage *zones, unsigned char *space, tl_error *err) {
    buffer_range whole = {g->memory.buffer, copy * g->stride, g->stride};
    if (!dev->api->read(dev, whole, space, err))
        return false;
    for (buffer_zone zone = ZONE_BEFORE; zone <= ZONE_AFTER; zone++) {
        buffer_range range = guarded_zone(g, copy, zone);
        inspect_guard(g, range, zone, space + (range.offset - whole.offset), &zones[zone]);
    }
    if (unchanged)
        inspect_input(g, 0, g->spec->bytes, space + g->before, unchanged, &zones[ZONE_INSIDE]);
    if (output)
        memcpy(output, space + g->before, g->spec->bytes);
    return true;
}

bool guarded_inspect(device *dev, const guarded_buffer *g, size_t copy, const void *unchanged,
                     void *output, damage *zones, tl_error *err) {
    static unsigned char *space;
    if (!space)
        space = xmalloc(READ_AT_ONCE);
    if (g->stride <= WHOLE_READ)
        return inspect_small(dev, g, copy, unchanged, output, zones, space, err);
    for (buffer_zone zone = ZONE_BEFORE; zone <= ZONE_AFTER; zone++) {
        buffer_range range = guarded_zone(g, copy, zone);
        if (range.bytes && !dev->api->read(dev, range, space, err))
            return false;
        inspect_guard(g, range, zone, space, &zones[zone]);
    }
    buffer_range data = guarded_zone(g, copy, ZONE_INSIDE);
    for (size_t start = 0; unchanged && start < data.bytes; start += READ_AT_ONCE) {
        buffer_range piece = {data.buffer, data.offset + start,
                              MIN(READ_AT_ONCE, data.bytes - start)};
        if (!dev->api->read(dev, piece, space, err))
            return false;
        inspect_input(g, start, piece.bytes, space, unchanged, &zones[ZONE_INSIDE]);
    }
    return !output || !data.bytes || dev->api->read(dev, data, output, err);
}
