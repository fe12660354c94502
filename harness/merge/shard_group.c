#include "harness/merge/shard_group.h"

#include "harness/report/results.h"
#include "harness/store/run_document.h"

bool json_run_is_sharded(const json_t *run) {
    return json_get_integer(run, "shard_count") > 0;
}

static size_t place_of(const json_t *run) {
    return (size_t)json_get_integer(run, "shard") - 1;
}

static void add_shard(shard_group *g, const json_t *run, const json_t *label) {
    json_t *copy = json_copy((json_t *)run);
    json_object_del(copy, "id"); /* it meant something in another database */
    if (json_is_string(label))
        json_object_set(copy, "label", (json_t *)label);
    json_array_set_new(g->runs, place_of(run), copy);
    json_array_set_new(g->results, place_of(run), json_array());
}

shard_group shard_group_of(const json_t *run, const json_t *results) {
    shard_group g = {json_array(), json_array()};
    const json_t *shards = json_object_get(run, "shards");
    for (json_int_t i = 0; i < json_get_integer(run, "shard_count"); i++) {
        json_array_append_new(g.runs, json_null());
        json_array_append_new(g.results, json_null());
    }
    if (!json_is_array(shards))
        add_shard(&g, run, NULL);
    for (size_t i = 0; i < json_array_size(shards); i++)
        add_shard(&g, json_array_get(shards, i), json_object_get(run, "label"));
    for (size_t i = 0; i < json_array_size(results); i++) {
        json_t *row = json_array_get(results, i);
        size_t place = place_of(json_run_origin_of(run, row));
        json_object_set_new(row, "shard", json_integer((json_int_t)place + 1));
        json_array_append(json_array_get(g.results, place), row);
    }
    return g;
}

void shard_group_free(shard_group *g) {
    json_decref(g->runs);
    json_decref(g->results);
    *g = (shard_group){0};
}

/* The run of its lowest shard, which speaks for what they all share. */
static const json_t *shard_group_first(const shard_group *g) {
    for (size_t i = 0; i < json_array_size(g->runs); i++)
        if (json_is_object(json_array_get(g->runs, i)))
            return json_array_get(g->runs, i);
    return NULL;
}

static bool agree_on(const json_t *a, const json_t *b, const char *key) {
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

static bool has_failure(const shard_group *g, size_t place) {
    return results_count(json_array_get(g->results, place), json_result_failed) > 0;
}

/* Whether a shard's unfinished run may be dropped for another run of it without hiding a failure.
 */
static bool gives_way(const shard_group *g, const shard_group *other, size_t place) {
    return !json_run_finished(json_array_get(g->runs, place)) &&
           (!has_failure(g, place) || has_failure(other, place));
}

bool shard_groups_fit(const shard_group *a, const shard_group *b) {
    bool fit = json_array_size(a->runs) == json_array_size(b->runs) &&
               agree_on(shard_group_first(a), shard_group_first(b), "shard_set");
    for (size_t i = 0; fit && i < json_array_size(a->runs); i++) {
        const json_t *ours = json_array_get(a->runs, i), *theirs = json_array_get(b->runs, i);
        fit = !json_is_object(ours) || !json_is_object(theirs) || agree_on(ours, theirs, "uuid") ||
              (json_run_finished(theirs) ? gives_way(a, b, i) : gives_way(b, a, i));
    }
    return fit;
}

bool shard_group_covers(const shard_group *g, const shard_group *other) {
    for (size_t i = 0; i < json_array_size(other->runs); i++) {
        const json_t *ours = json_array_get(g->runs, i), *theirs = json_array_get(other->runs, i);
        if (json_is_object(theirs) && (!agree_on(ours, theirs, "uuid") ||
                                       (json_run_finished(theirs) && !json_run_finished(ours))))
            return false;
    }
    return true;
}

static bool has_samples(const json_t *row) {
    return json_array_size(json_object_get(row, "samples")) > 0;
}

/* Of two copies of one run: a later one has more results, and only a database's has samples. */
static bool is_fuller(const json_t *rows, const json_t *than) {
    return json_array_size(rows) > json_array_size(than) ||
           results_count(rows, has_samples) > results_count(than, has_samples);
}

void shard_group_absorb(shard_group *g, const shard_group *other) {
    for (size_t i = 0; i < json_array_size(g->runs); i++) {
        json_t *ours = json_array_get(g->runs, i), *theirs = json_array_get(other->runs, i);
        bool is_better =
            json_run_finished(theirs) != json_run_finished(ours)
                ? json_run_finished(theirs)
                : agree_on(ours, theirs, "uuid") &&
                      is_fuller(json_array_get(other->results, i), json_array_get(g->results, i));
        if (!json_is_object(ours) || is_better) {
            json_array_set(g->runs, i, theirs);
            json_array_set(g->results, i, json_array_get(other->results, i));
        }
    }
}
