#include "harness/analysis/matching.h"

#include "base/numbering.h"

/* The results of both runs that stand for the same thing. */
typedef struct {
    pair_list pairs; /* one for each of the base's */
    result_list unpaired;
} likes;

typedef struct {
    arena *pool;
    numbering keys;
    ARRAY(likes) groups;
} matcher;

void matching_begin_key(const stored_result *row, text *key) {
    const stored_options *options = &row->case_options;
    result_make_key(row,
                    RESULT_FIELDS(RESULT_op, RESULT_shape, RESULT_dtype, RESULT_pattern,
                                  RESULT_kernel, RESULT_sanitizer),
                    key);
    text_printf(key, "%d %lld %lld %s%c%s%c", options->unaligned, (long long)options->launches,
                (long long)options->workers, options->name, '\0', options->types, '\0');
}

/* Not the seed: other inputs take the same time, and a run may draw its seed. Nor a suite's limits,
 * for a comparison tells when those were loosened. Nor where an input's file lies. */
static void make_key(const stored_result *row, text *key) {
    matching_begin_key(row, key);
    text_printf(key, "%s%c", row->device, '\0');
    FOR_EACH (input, row->case_options.inputs)
        text_printf(key, "%s=%s ", input.name, input.value.hash);
}

static void add_row(matcher *m, stored_result *row, bool is_new) {
    text key = {0};
    if (string_starts_with(row->kernel, "./")) {
        row = record_copy(m->pool, &RESULT_TYPE, row);
        row->kernel += 2;
    }
    make_key(row, &key);
    size_t index = numbering_add(&m->keys, key.data, key.length);
    while (index >= m->groups.count)
        ARENA_PUSH(m->pool, &m->groups, (likes){0});
    if (is_new)
        ARENA_PUSH(m->pool, &m->groups.items[index].unpaired, row);
    else
        ARENA_PUSH(m->pool, &m->groups.items[index].pairs, (result_pair){.base = row});
    text_free(&key);
}

/* Moves the first new result that agrees on all `fields` into each pair that has no new side. */
static void fill_pairs(likes *group, const result_field *fields) {
    for (size_t i = 0; i < group->pairs.count; i++) {
        result_pair *pair = &group->pairs.items[i];
        for (size_t j = 0; !pair->newer && j < group->unpaired.count; j++) {
            stored_result **row = &group->unpaired.items[j];
            if (*row && results_agree(pair->base, *row, fields))
                pair->newer = *row, *row = NULL;
        }
    }
}

/* A run may have a case several times, under other seeds or limits. The most alike go together. */
static void pair_group(arena *pool, likes *group, pair_list *out) {
    fill_pairs(group, RESULT_FIELDS(RESULT_seed, RESULT_case_options));
    fill_pairs(group, RESULT_FIELDS(RESULT_case_options));
    fill_pairs(group, RESULT_FIELDS(RESULT_seed));
    fill_pairs(group, RESULT_FIELDS(RESULT_END));
    FOR_EACH (pair, group->pairs)
        ARENA_PUSH(pool, out, pair);
    FOR_EACH (row, group->unpaired)
        if (row)
            ARENA_PUSH(pool, out, (result_pair){.newer = row});
}

pair_list matching_pairs(arena *pool, result_list base_rows, result_list new_rows) {
    matcher m = {.pool = pool};
    pair_list pairs = {0};
    FOR_EACH (row, base_rows)
        add_row(&m, row, false);
    FOR_EACH (row, new_rows)
        add_row(&m, row, true);
    for (size_t i = 0; i < m.groups.count; i++)
        pair_group(pool, &m.groups.items[i], &pairs);
    numbering_free(&m.keys);
    return pairs;
}

bool pair_is_timed(result_pair pair) {
    return result_time(pair.base) > 0 && result_time(pair.newer) > 0;
}

size_t pairs_count_timed(pair_list pairs) {
    size_t count = 0;
    FOR_EACH (pair, pairs)
        count += pair_is_timed(pair);
    return count;
}
