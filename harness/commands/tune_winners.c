#include "harness/commands/tune_winners.h"

#include "base/file.h"
#include "harness/load/kernel_load.h"
#include "harness/load/overrides.h"
#include "harness/store/store.h"

#include <stdlib.h>

static const char *key_of(arena *pool, const char *hash, const char *backend_name,
                          const char *device_name, const char *dtype_name, const char *shape) {
    return arena_format(pool, "%s %s %s %s %s", hash, backend_name, dtype_name, shape, device_name);
}

bool winners_load(const char *database, winners *out, tl_error *err) {
    *out = (winners){.latest = json_object()};
    tl_error ignored; /* opening it for writing will say what is wrong with it */
    store *db = file_exists(database) ? store_open_for_reading(database, &ignored) : NULL;
    json_t *rows = db ? store_list_winners(db, err) : json_array(), *row;
    size_t i;
    store_close(db);
    json_array_foreach (rows, i, row)
        json_object_set(out->latest,
                        key_of(&out->pool, json_get_text(row, "tuned_from"),
                               json_get_text(row, "backend"), json_get_text(row, "device_name"),
                               json_get_text(row, "dtype"), json_get_text(row, "shape")),
                        row);
    bool ok = rows;
    json_decref(rows);
    return ok;
}

void winners_free(winners *all) {
    json_decref(all->latest);
    free(all->variants.items);
    arena_free(&all->pool);
}

/* A database may be anyone's, so a winner can only choose among the header's own candidates. */
static bool has_own_settings(const json_t *row, const kernel *k) {
    const json_t *words = json_object_get(row, "overrides");
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        if (!word || !(i < k->override_count ? string_equal(word, k->overrides[i])
                                             : override_is_candidate(k, word)))
            return false;
    }
    return true;
}

bool winner_is_for(const json_t *row, const kernel *k) {
    return string_equal(json_get_text(row, "tuned_from"), digest_hex(k->hash).hex) &&
           has_own_settings(row, k);
}

bool winners_are_stale(const winners *all, const kernel *k) {
    bool named = false, current = false;
    const char *key;
    json_t *row;
    json_object_foreach (all->latest, key, row) {
        named |= string_equal(json_get_text(row, "kernel"), k->name);
        current |= winner_is_for(row, k);
    }
    return named && !current && !k->override_count;
}

/* One variant for equal settings, so that a run counts its crashes together. */
static const kernel *variant_of(winners *all, const kernel *k, const json_t *row) {
    const json_t *words = json_object_get(row, "overrides");
    string_list settings = {0};
    tl_error ignored; /* it was read when it won, and neither it nor its header has changed */
    for (size_t i = k->override_count; i < json_array_size(words); i++)
        if (json_is_string(json_array_get(words, i)))
            ARRAY_PUSH(&settings, json_string_value(json_array_get(words, i)));
    kernel *variant = kernel_variant(&all->pool, k, &settings, &ignored);
    free(settings.items);
    if (!variant)
        return k;
    variant->fault_of_origin = json_string_value(json_object_get(row, "fault_of_defaults"));
    for (size_t i = 0; i < all->variants.count; i++)
        if (all->variants.items[i]->origin == k &&
            !all->variants.items[i]->fault_of_origin == !variant->fault_of_origin &&
            digest_equal(all->variants.items[i]->hash, variant->hash))
            return all->variants.items[i];
    variant->tuned_from = json_get_text(row, "tuned_from");
    ARRAY_PUSH(&all->variants, variant);
    return variant;
}

const kernel *winners_substitute(void *all, const kernel *k, const test_case *c,
                                 const device_info *device) {
    winners *stored = all;
    if (!json_object_size(stored->latest) || !node_get(k->header, "tune"))
        return k;
    arena pool = {0};
    text shape = {0};
    case_format_params(c, ",", &shape);
    const json_t *row = json_object_get(
        stored->latest, key_of(&pool, digest_hex(k->hash).hex, device->backend, device->name,
                               DTYPES[c->dtype].name, text_finish(&shape, &pool)));
    arena_free(&pool);
    return row && winner_is_for(row, k) ? variant_of(stored, k, row) : k;
}
