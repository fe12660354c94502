#include "harness/analysis/differences.h"

#include "base/numbering.h"
#include "harness/analysis/comparison.h"
#include "harness/analysis/matching.h"
#include "harness/analysis/results.h"

#include <math.h>

/* As compare's default. */
static const double THRESHOLD = 0.05;

typedef struct {
    arena *pool;
    const stored_run *was, *is;
    double risk;
    run_differences found;
} survey;

/* What either run does not record is no difference. */
static void compare_text(survey *s, changed_circumstance one) {
    if (*one.was && *one.is && !string_equal(one.was, one.is))
        ARENA_PUSH(s->pool, &s->found.circumstances, one);
}

static void compare_of_run(survey *s, const char *name, const char *was, const char *is) {
    compare_text(s, (changed_circumstance){CIRCUMSTANCE_OF_RUN, NULL, name, was, is});
}

static void compare_runs(survey *s, const stored_run *was, const stored_run *is) {
    compare_of_run(s, "tlbench", was->version, is->version);
    compare_of_run(s, "host", was->host, is->host);
    compare_of_run(s, "commit", was->git_commit, is->git_commit);
    for (size_t i = 0; i < SYSTEM_TYPE.count; i++)
        compare_of_run(s, SYSTEM_TYPE.fields[i].name, field_text(&SYSTEM_TYPE, &was->system, i),
                       field_text(&SYSTEM_TYPE, &is->system, i));
}

static void compare_devices(survey *s, const stored_result *row, const stored_device *was,
                            const stored_device *is) {
    const changed_circumstance all[] = {
        {CIRCUMSTANCE_OF_DEVICE, row, "name", was->name, is->name},
        {CIRCUMSTANCE_OF_DEVICE, row, "driver", was->driver, is->driver},
        {CIRCUMSTANCE_OF_DEVICE, row, "compiler", was->compiler, is->compiler},
        {CIRCUMSTANCE_OF_DEVICE, row, "arch", was->arch, is->arch}};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        compare_text(s, all[i]);
}

static void compare_circumstances(survey *s, const stored_result *was, const stored_result *is) {
    const stored_run *origin = run_origin_of(s->was, was);
    const stored_device *then = run_device_of(s->was, was), *now = run_device_of(s->is, is);
    if (origin)
        compare_runs(s, origin, s->is);
    compare_of_run(s, "device", was->device, is->device);
    if (then && now)
        compare_devices(s, is, then, now);
    compare_of_run(s, "cache", CACHE_MODE_NAMES[was->cache], CACHE_MODE_NAMES[is->cache]);
    if (!string_equal(was->source_hash, is->source_hash))
        ARENA_PUSH(s->pool, &s->found.circumstances,
                   (changed_circumstance){CIRCUMSTANCE_OF_SOURCE, is, "source", was->source_hash,
                                          is->source_hash});
}

result_cause result_telling_cause(const stored_result *row) {
    bool repeats = (row->status == STATUS_CRASH && row->cause.kind == CAUSE_CRASH) ||
                   (row->status == STATUS_TIMEOUT && row->cause.kind == CAUSE_TIMEOUT);
    return repeats ? (result_cause){.kind = CAUSE_NONE} : row->cause;
}

/* DIFFERENCE_KINDS if there is none. */
static difference_kind weightiest_difference(const result_difference *d) {
    const stored_result *was = d->was, *is = d->is;
    result_cause then = result_telling_cause(was), now = result_telling_cause(is);
    if (was->status != is->status || !cause_equal(&then, &now))
        return DIFFERS_IN_STATUS;
    if (*was->input_hash && *is->input_hash && !string_equal(was->input_hash, is->input_hash))
        return DIFFERS_IN_INPUTS;
    if (d->ratio.low > 1 + THRESHOLD || d->ratio.high < 1 / (1 + THRESHOLD))
        return DIFFERS_IN_TIME;
    /* Tools that rewrite JSON may round. */
    return fabs(is->max_rel_error - was->max_rel_error) > 1e-9 * was->max_rel_error
               ? DIFFERS_IN_ERROR
               : DIFFERENCE_KINDS;
}

static void compare_results(survey *s, const stored_result *was, const stored_result *is) {
    result_difference d = {was, is, {.low = 1, .high = 1}};
    if (was->median_ns > 0 && is->median_ns > 0)
        d.ratio = ratio_between_runs(was, is, s->risk);
    compare_circumstances(s, was, is);
    difference_kind kind = weightiest_difference(&d);
    s->found.compared++;
    if (kind == DIFFERENCE_KINDS)
        s->found.alike++;
    else
        ARENA_PUSH(s->pool, &s->found.found[kind], d);
}

/* A run's results by kernel and case, whatever their device and their input files. */
typedef struct {
    numbering keys;
    result_groups groups;
    text key; /* the last one made */
} result_index;

static void make_key(const stored_result *row, text *key) {
    const stored_options *o = &row->case_options;
    matching_begin_key(row, key);
    text_printf(key, "%lld %g %g", (long long)row->seed, o->error_limit, o->correlation_limit);
}

static result_index index_results(arena *pool, result_list rows) {
    result_index index = {0};
    FOR_EACH (row, rows) {
        make_key(row, &index.key);
        size_t place = numbering_add(&index.keys, index.key.data, index.key.length);
        while (place >= index.groups.count)
            ARENA_PUSH(pool, &index.groups, (result_list){0});
        ARENA_PUSH(pool, &index.groups.items[place], row);
    }
    return index;
}

static void index_free(result_index *index) {
    numbering_free(&index->keys);
    text_free(&index->key);
}

/* Files of the same names count most, then files of the same contents. */
static int likeness_of_inputs(input_list a, input_list b) {
    bool same_names = a.count == b.count, same_contents = same_names;
    for (size_t i = 0; i < MIN(a.count, b.count); i++) {
        bool same_tensor = string_equal(a.items[i].name, b.items[i].name);
        same_names &= same_tensor && string_equal(a.items[i].value.file, b.items[i].value.file);
        same_contents &= same_tensor && string_equal(a.items[i].value.hash, b.items[i].value.hash);
    }
    return 2 * same_names + same_contents;
}

/* The other run's result on the same device; if `moved`, else one that was not skipped. Where cases
 * differ only in their input files, it is the one with the same files. */
static const stored_result *counterpart(result_index *index, const stored_result *row, bool moved) {
    const stored_result *nearest = NULL;
    int most = -1;
    make_key(row, &index->key);
    size_t place = numbering_find(&index->keys, index->key.data, index->key.length);
    if (place >= index->groups.count)
        return NULL;
    FOR_EACH (other, index->groups.items[place]) {
        bool here = string_equal(other->device, row->device);
        int likeness =
            4 * likeness_of_inputs(other->case_options.inputs, row->case_options.inputs) +
            2 * here + !result_skipped(other);
        if ((here || moved) && likeness > most)
            nearest = other, most = likeness;
    }
    return nearest;
}

run_differences differences_find(arena *pool, const stored_run *stored, const stored_run *replayed,
                                 bool moved) {
    survey s = {pool, stored, replayed, .risk = comparison_risk(replayed->results.count)};
    result_index before = index_results(pool, stored->results),
                 now = index_results(pool, replayed->results);
    FOR_EACH (is, replayed->results) {
        const stored_result *was = counterpart(&before, is, moved);
        if (was)
            compare_results(&s, was, is);
    }
    FOR_EACH (was, stored->results)
        if (!result_skipped(was) && result_is_current(was) && !counterpart(&now, was, moved))
            ARENA_PUSH(pool, &s.found.found[DIFFERS_IN_PRESENCE], (result_difference){.was = was});
    index_free(&before);
    index_free(&now);
    return s.found;
}
