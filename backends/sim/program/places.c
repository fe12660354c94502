#include "backends/sim/program/places.h"

#include "base/file.h"

#include <string.h>

/* A compiler may have made the user's path absolute. */
static bool is_same_file(const char *name, const char *path) {
    while (string_starts_with(path, "./"))
        path += 2;
    size_t length = strlen(name), tail = strlen(path);
    return string_ends_with(name, path) && (length == tail || name[length - tail - 1] == '/');
}

static source_place describe(const place_finder *finder, ptx_position position) {
    source_place place = {.file = finder->path, .line = position.line};
    FOR_EACH (file, finder->module->files)
        if (file.number == position.file && !is_same_file(file.name, finder->path))
            place.file = file.name;
    FOR_EACH (number, finder->module->library_files)
        place.is_library |= number == position.file;
    place.is_library |= *path_name(place.file) == '<';
    return place;
}

static uint32_t intern(place_finder *finder, program *p, source_place place) {
    uint64_t *known =
        number_map_place(&finder->known, key_of_pair(key_of_string(place.file),
                                                     (uint64_t)place.line << 32 | place.caller));
    if (!*known) {
        *known = p->places.count;
        place.file = arena_string(&p->pool, place.file);
        ARRAY_PUSH(&p->places, place);
    }
    return (uint32_t)*known;
}

static uint64_t key_of_position(ptx_position position) {
    return key_of_pair(position.file, (uint64_t)position.line << 32 | position.column);
}

static uint32_t caller_of(place_trail *trail, place_finder *finder, program *p,
                          const ptx_statement *statement) {
    if (!statement->inlined_at.file) /* a debug build inlines libraries without saying so */
        return describe(finder, statement->position).is_library && trail->last_of_user
                   ? trail->last_of_user
                   : trail->call;
    uint64_t seen = number_map_get(&trail->latest, key_of_position(statement->inlined_at));
    if (seen)
        return (uint32_t)seen;
    source_place caller = describe(finder, statement->inlined_at);
    caller.caller = trail->call;
    return intern(finder, p, caller);
}

void place_trail_follow(place_trail *trail, place_finder *finder, program *p,
                        const ptx_statement *position) {
    if (!position->position.line)
        return;
    source_place place = describe(finder, position->position);
    place.caller = caller_of(trail, finder, p, position);
    trail->current = intern(finder, p, place);
    *number_map_place(&trail->latest, key_of_position(position->position)) = trail->current;
    if (!place.is_library)
        trail->last_of_user = trail->current;
}

uint32_t place_in_ptx(place_finder *finder, program *p, uint32_t line, uint32_t caller) {
    return intern(finder, p, (source_place){finder->path, line, caller, false});
}

const source_place *place_of_user(const program *p, uint32_t place) {
    for (uint32_t at = place; at; at = p->places.items[at].caller)
        if (!p->places.items[at].is_library)
            return &p->places.items[at];
    return &p->places.items[place];
}

void place_format(const program *p, uint32_t place, text *out) {
    const source_place *found = place_of_user(p, place);
    text_printf(out, "%s:%u", found->file, found->line);
}

void place_format_with_root(const program *p, uint32_t place, text *out) {
    const source_place *inner = place_of_user(p, place), *root = inner;
    for (uint32_t at = inner->caller; at; at = p->places.items[at].caller)
        root = p->places.items[at].is_library ? root : &p->places.items[at];
    place_format(p, place, out);
    if (root->line != inner->line || !string_equal(root->file, inner->file))
        text_printf(out, " (called from %s:%u)", root->file, root->line);
}

void place_format_callers(const program *p, uint32_t place, text *out) {
    bool is_first = true;
    const source_place *inner = place_of_user(p, place);
    for (uint32_t at = inner->caller; at; at = p->places.items[at].caller) {
        const source_place *outer = &p->places.items[at];
        if (outer->is_library ||
            (outer->line == inner->line && string_equal(outer->file, inner->file)))
            continue;
        if (is_first)
            text_printf(out, "\n%s:%u is", inner->file, inner->line);
        text_printf(out, "%s called from %s:%u", is_first ? "" : ",", outer->file, outer->line);
        inner = outer;
        is_first = false;
    }
}
