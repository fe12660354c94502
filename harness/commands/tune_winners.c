#include "harness/commands/tune_winners.h"

#include "base/file.h"
#include "harness/load/kernel_load.h"
#include "harness/load/overrides.h"
#include "harness/store/store.h"

#include <stdlib.h>

/* Of the winner for the same kernel, device and shape as `like`; else the count. */
static size_t find_place(const winners *all, const stored_winner *like) {
    for (size_t i = 0; i < all->latest.count; i++) {
        const stored_winner *row = all->latest.items[i];
        if (string_equal(row->shape, like->shape) && string_equal(row->dtype, like->dtype) &&
            string_equal(row->tuned_from, like->tuned_from) &&
            string_equal(row->backend, like->backend) &&
            string_equal(row->device_name, like->device_name))
            return i;
    }
    return all->latest.count;
}

bool winners_load(arena *pool, const char *database, winners *out, tl_error *err) {
    *out = (winners){.pool = pool};
    tl_error ignored; /* opening it for writing will say what is wrong with it */
    store *db = file_exists(database) ? store_open_for_reading(database, &ignored) : NULL;
    winner_list rows = {0};
    bool ok = !db || store_read_winners(db, pool, &rows, err);
    store_close(db);
    FOR_EACH (row, rows) {
        size_t place = find_place(out, row);
        if (place < out->latest.count)
            out->latest.items[place] = row;
        else
            ARENA_PUSH(pool, &out->latest, row);
    }
    return ok;
}

/* A database may be anyone's, so a winner can only choose among the header's own candidates. */
static bool has_own_settings(const stored_winner *row, const kernel *k) {
    const string_list *words = &row->overrides;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (!(i < k->override_count ? string_equal(word, k->overrides[i])
                                    : override_is_candidate(k, word)))
            return false;
    }
    return true;
}

bool winner_is_for(const stored_winner *row, const kernel *k) {
    return string_equal(row->tuned_from, digest_hex(k->hash).hex) && has_own_settings(row, k);
}

bool winners_are_stale(const winners *all, const kernel *k) {
    bool named = false, current = false;
    FOR_EACH (row, all->latest) {
        named |= string_equal(row->kernel, k->name);
        current |= winner_is_for(row, k);
    }
    return named && !current && !k->override_count;
}

/* One variant for equal settings, so that a run counts its crashes together. */
static const kernel *variant_of(winners *all, const kernel *k, const stored_winner *row) {
    const string_list *words = &row->overrides;
    string_list settings = {0};
    tl_error ignored; /* it was read when it won, and neither it nor its header has changed */
    for (size_t i = k->override_count; i < words->count; i++)

        ARRAY_PUSH(&settings, words->items[i]);
    kernel *variant = kernel_variant(all->pool, k, &settings, &ignored);
    free(settings.items);
    if (!variant)
        return k;
    variant->fault_of_origin = *row->fault_of_defaults ? row->fault_of_defaults : NULL;
    for (size_t i = 0; i < all->variants.count; i++)
        if (all->variants.items[i]->origin == k &&
            !all->variants.items[i]->fault_of_origin == !variant->fault_of_origin &&
            digest_equal(all->variants.items[i]->hash, variant->hash))
            return all->variants.items[i];
    variant->tuned_from = row->tuned_from;
    ARENA_PUSH(all->pool, &all->variants, variant);
    return variant;
}

const kernel *winners_substitute(void *all, const kernel *k, const test_case *c,
                                 const device_info *device) {
    winners *stored = all;
    if (!stored->latest.count || !node_get(k->header, "tune"))
        return k;
    text shape = {0};
    digest_name hash = digest_hex(k->hash);
    case_format_params(c, ",", &shape);
    size_t place = find_place(stored, &(stored_winner){.tuned_from = hash.hex,
                                                       .backend = device->backend,
                                                       .device_name = device->name,
                                                       .dtype = DTYPES[c->dtype].name,
                                                       .shape = text_string(&shape)});
    text_free(&shape);
    const stored_winner *row = place < stored->latest.count ? stored->latest.items[place] : NULL;
    return row && winner_is_for(row, k) ? variant_of(stored, k, row) : k;
}
