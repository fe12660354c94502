#include "harness/analysis/shard_group.h"

#include "harness/analysis/results.h"

/* NULL also where there can be no such shard. */
static stored_run *shard_at(shard_group g, size_t index) {
    return index < g.count ? g.items[index] : NULL;
}

static void add_shard(arena *pool, shard_group *g, const stored_run *run, const char *label) {
    if (run->shard < 1 || (size_t)run->shard > g->count)
        return;
    stored_run *copy = record_copy(pool, &RUN_TYPE, run);
    field_clear(&RUN_TYPE, copy, RUN_id, BLANK_ABSENT); /* it meant something in another database */
    copy->label = *label ? label : copy->label;
    copy->results = (result_list){0};
    g->items[run->shard - 1] = copy;
}

shard_group shard_group_of(arena *pool, const stored_run *run) {
    size_t count = (size_t)MIN(MAX(run->shard_count, 0), MOST_SHARDS);
    shard_group g = {arena_alloc(pool, count, sizeof(stored_run *)), count, count};
    if (!run_is_merged(run))
        add_shard(pool, &g, run, "");
    FOR_EACH (part, run->shards)
        add_shard(pool, &g, part, run->label);
    FOR_EACH (row, run->results) {
        row->shard = run_is_merged(run) ? row->shard : run->shard;
        stored_run *origin = shard_at(g, (size_t)row->shard - 1);
        if (origin)
            ARENA_PUSH(pool, &origin->results, row);
    }
    return g;
}

static const char *set_of(shard_group g) {
    FOR_EACH (run, g)
        if (run)
            return run->shard_set;
    return "";
}

static bool is_finished(const stored_run *run) {
    return run && run_finished(run);
}

static bool are_one_run(const stored_run *a, const stored_run *b) {
    return a && b && string_equal(a->uuid, b->uuid);
}

/* Whether an unfinished run may be dropped for another run of its shard without hiding a failure.
 */
static bool gives_way(const stored_run *run, const stored_run *other) {
    return !run_finished(run) && (!results_find(run->results, result_failed) ||
                                  results_find(other->results, result_failed));
}

bool shard_groups_fit(shard_group a, shard_group b) {
    bool fit = a.count == b.count && string_equal(set_of(a), set_of(b));
    for (size_t i = 0; fit && i < a.count; i++) {
        const stored_run *ours = a.items[i], *theirs = b.items[i];
        fit = !ours || !theirs || are_one_run(ours, theirs) ||
              (run_finished(theirs) ? gives_way(ours, theirs) : gives_way(theirs, ours));
    }
    return fit;
}

bool shard_group_covers(shard_group g, shard_group other) {
    for (size_t i = 0; i < other.count; i++) {
        const stored_run *ours = shard_at(g, i), *theirs = other.items[i];
        if (theirs && (!are_one_run(ours, theirs) || (is_finished(theirs) && !is_finished(ours))))
            return false;
    }
    return true;
}

static bool has_samples(const stored_result *row) {
    return row->samples.count > 0;
}

/* Of two copies of one run: a later one has more results, and only a database's has samples. */
static bool is_fuller(result_list rows, result_list than) {
    return rows.count > than.count ||
           results_count(rows, has_samples) > results_count(than, has_samples);
}

void shard_group_absorb(shard_group *g, shard_group other) {
    for (size_t i = 0; i < g->count; i++) {
        stored_run *ours = g->items[i], *theirs = shard_at(other, i);
        bool is_better =
            is_finished(theirs) != is_finished(ours)
                ? is_finished(theirs)
                : are_one_run(ours, theirs) && is_fuller(theirs->results, ours->results);
        if (!ours || is_better)
            g->items[i] = theirs;
    }
}
