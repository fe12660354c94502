#include "backends/sim/buffers.h"

#include <stdlib.h>
#include <string.h>

static void forget(region *r) {
    free(r->name);
    free(r->axes);
    *r = (region){0};
}

/* An address has the alignment of its offset in the buffer. */
static region *add(region_list *regions, buffer_range range) {
    size_t index = 0;
    while (index < regions->count && regions->items[index].range.buffer)
        index++;
    if (index == regions->count)
        ARRAY_PUSH(regions, (region){0});
    uint64_t address = window_address(WINDOW_BUFFER, (uint32_t)index) + range.offset;
    regions->items[index] =
        (region){range, .facts = {NULL, SPACE_GLOBAL, address, range.bytes, .is_result = true}};
    return &regions->items[index];
}

void regions_describe(region_list *regions, buffer_range data, const buffer_facts *facts) {
    for (region *r = regions->items; r < regions->items + regions->count; r++)
        if (r->range.buffer == data.buffer && r->range.offset <= data.offset + data.bytes &&
            data.offset <= r->range.offset + r->range.bytes)
            forget(r);
    region *added = add(regions, data);
    added->facts.name = added->name = xstrdup(facts->name);
    added->facts.spare_bytes =
        MIN(facts->spare_bytes, data.buffer->bytes - data.offset - data.bytes);
    added->facts.element_bits = DTYPES[facts->type].bits;
    added->facts.is_result = facts->is_result;
    added->facts.axes = added->axes = xcalloc(facts->axis_count, sizeof(buffer_axis));
    added->facts.axis_count = facts->axis_count;
    for (size_t i = 0; i < facts->axis_count; i++)
        added->axes[i] = facts->axes[i];
    added->facts.rank = facts->rank <= MOST_RANK ? facts->rank : 0;
    for (int i = 0; i < added->facts.rank; i++)
        added->facts.dims[i] = facts->dims[i];
}

uint64_t regions_address(region_list *regions, buffer_range range) {
    for (const region *r = regions->items; r < regions->items + regions->count; r++)
        if (r->range.buffer == range.buffer && r->range.offset == range.offset &&
            (r->name || r->range.bytes == range.bytes))
            return r->facts.address;
    return add(regions, range)->facts.address;
}

void regions_forget(region_list *regions, const device_buffer *buffer) {
    for (size_t i = 0; i < regions->count; i++)
        if (!buffer || regions->items[i].range.buffer == buffer)
            forget(&regions->items[i]);
}

void regions_lend(const region_list *regions, machine *m) {
    for (size_t i = m->buffers.count; i < regions->count; i++)
        ARRAY_PUSH(&m->buffers, (memory_object){0});
    for (size_t i = 0; i < regions->count; i++) {
        const region *r = &regions->items[i];
        m->buffers.items[i].facts = r->facts;
        m->buffers.items[i].data = r->range.buffer ? r->range.buffer->data + r->range.offset : NULL;
    }
}
