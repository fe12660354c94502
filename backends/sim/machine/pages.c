#include "backends/sim/machine/pages.h"

#include "backends/sim/machine/wraps.h"

static void note_page(machine *m, size_t window, size_t index, bool is_written) {
    uint64_t *position = number_map_place(&m->page_positions, (uint64_t)window << 48 | (index + 1));
    if (!*position) {
        ARRAY_PUSH(&m->pages, (window_page){window, index, false});
        *position = m->pages.count;
    }
    m->pages.items[*position - 1].is_written |= is_written;
}

bool pages_note(const memory_request *r, const span *s) {
    machine *m = r->on->of->machine;
    if (window_kind_of(s->object->facts.address) == WINDOW_VARIABLE ||
        window_kind_of(s->object->facts.address) == WINDOW_BUFFER)
        m->has_signalled |= r->kind == ACCESS_VOLATILE_READ || r->kind == ACCESS_STRONG_READ ||
                            r->kind == ACCESS_ATOMIC || r->kind == ACCESS_GROUP_ATOMIC;
    if (window_kind_of(s->object->facts.address) != WINDOW_BUFFER)
        return true;
    if (!wraps_check(r, s))
        return false;
    if (pages_are_spared(r, s))
        return true;
    size_t window = (size_t)(s->object - m->buffers.items), latest = SIZE_MAX;
    FOR_EACH_SET (lane, s->lanes) {
        size_t offset = (size_t)offset_of(s, lane);
        for (size_t page = offset / PAGE_BYTES; page * PAGE_BYTES < offset + r->bytes; page++) {
            if (page != latest)
                note_page(m, window, page, !access_is_read(r->kind));
            latest = page;
        }
    }
    if (m->pages.count <= m->terms.most_pages)
        return true;
    m->stop = STOP_STEPS;
    return false;
}
