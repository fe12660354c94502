#include "harness/commands/tune_space.h"

#include "harness/load/document.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const uint64_t MOST_POINTS = (uint64_t)1 << 50;

static bool is_fixed(const kernel *k, const char *name, arena *pool) {
    for (size_t i = 0; i < k->override_count; i++)
        if (string_equal(k->overrides[i], name) ||
            string_starts_with(k->overrides[i], arena_format(pool, "%s=", name)))
            return true;
    return false;
}

static bool read_tunable(arena *pool, const char *name, const node *value, tunable *out,
                         tl_error *err) {
    string_list values = {0};
    bool ok = node_words(pool, value, name, &values, err);
    out->words = arena_alloc(pool, values.count, sizeof(const char *));
    for (size_t i = 0; i < values.count; i++)
        if (string_list_find(&values, values.items[i]) == (int)i)
            out->words[out->count++] = arena_format(pool, "%s=%s", name, values.items[i]);
    free(values.items);
    return ok;
}

bool space_read(arena *pool, const kernel *k, space *out, tl_error *err) {
    const node *map = node_get(k->header, "tune");
    if (!map || !map->count)
        return error_set(err,
                         "%s has nothing to tune: give its header a key such as "
                         "`tune: {WG: [256, 128, 64]}`",
                         k->name);
    *out = (space){.names = arena_alloc(pool, map->count, sizeof(tunable)), .size = 1};
    for (size_t i = 0; i < map->count; i++) {
        tunable *name = &out->names[out->name_count];
        if (is_fixed(k, map->keys[i]->text, pool))
            continue;
        if (!read_tunable(pool, map->keys[i]->text, map->items[i], name, err))
            return false;
        if (out->size > MOST_POINTS / name->count)
            return error_set(err, "%s: more than the limit of 2^50 candidates", map->where);
        out->size *= name->count;
        out->name_count++;
    }
    return out->name_count ||
           error_set(err, "%s has nothing to tune: -D fixes every name", k->name);
}

void space_settings(const space *all, uint64_t point, string_list *words) {
    for (const tunable *name = all->names; name < all->names + all->name_count; name++) {
        ARRAY_PUSH(words, name->words[point % name->count]);
        point /= name->count;
    }
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    return b ? common_divisor(b, a % b) : a;
}

/* Steps of the golden ratio spread the first points evenly. */
tour tour_new(const space *all) {
    tour t = {.all = all, .seen = json_object(), .stride = (uint64_t)((double)all->size * 0.618)};
    while (common_divisor(t.stride, all->size) != 1)
        t.stride++;
    return t;
}

void tour_free(tour *t) {
    json_decref(t->seen);
}

static bool visit(tour *t, uint64_t wanted, uint64_t *point) {
    char key[24];
    snprintf(key, sizeof(key), "%" PRIu64, wanted);
    *point = wanted;
    return !json_object_get(t->seen, key) && json_object_set(t->seen, key, json_null()) == 0;
}

bool tour_next(tour *t, uint64_t best, uint64_t *point) {
    if (visit(t, 0, point))
        return true;
    uint64_t place = 1;
    for (const tunable *name = t->all->names; name < t->all->names + t->all->name_count; name++) {
        uint64_t others = best - best / place % name->count * place;
        for (uint64_t digit = 0; digit < name->count; digit++)
            if (visit(t, others + digit * place, point))
                return true;
        place *= name->count;
    }
    while (json_object_size(t->seen) < t->all->size)
        if (visit(t, t->at = (t->at + t->stride) % t->all->size, point))
            return true;
    return false;
}
