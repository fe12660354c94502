#include "harness/store/history.h"

#include "base/numbering.h"
#include "harness/store/sql.h"

#include <string.h>

/* Runs are in the order of their starts, which after a merge is not that of their ids. */
static const char EARLIER_RUNS[] =
    "SELECT id, started_at, git_commit, label FROM runs WHERE (started_at, id) <"
    " (:started_at, coalesce((SELECT id FROM runs WHERE uuid = :uuid), 1 << 62))"
    " AND uuid IS NOT :uuid AND kind != 'tune' ORDER BY started_at DESC, id DESC";
/* The lists only narrow the search; the + keeps SQLite from making them the outer loops. */
static const char CANDIDATES[] =
    "SELECT c.op, c.shape, c.dtype, c.pattern, c.options AS case_options, k.name AS kernel,"
    " d.device, d.name AS device_name, d.sanitizer, status, cache, median_ns, low_ns, high_ns,"
    " max_rel_error FROM outcomes o CROSS JOIN kernels k ON k.id = kernel_id"
    " CROSS JOIN cases c ON c.id = case_id CROSS JOIN devices d ON d.id = device_id"
    " WHERE run_id = :id AND status != 'skip'"
    " AND +k.name IN (SELECT value FROM json_each(:kernels))"
    " AND +c.shape IN (SELECT value FROM json_each(:shapes))";

/* Until all runs are known, they and the points stand latest first. */
typedef struct {
    arena *pool;
    stored_run *run;
    numbering keys;
    ARRAY(result_list) results; /* of the run, for each key */
    json_t *values;             /* for CANDIDATES */
    text key;                   /* the last one made */
} history_search;

static void make_key(history_search *s, const stored_result *row) {
    result_make_key(row,
                    RESULT_FIELDS(RESULT_op, RESULT_shape, RESULT_dtype, RESULT_pattern,
                                  RESULT_case_options, RESULT_kernel, RESULT_device,
                                  RESULT_device_name, RESULT_sanitizer),
                    &s->key);
}

static history_point point_of(const stored_result *row, size_t age) {
    return (history_point){.run = (int64_t)age,
                           .status = row->status,
                           .median_ns = row->median_ns,
                           .low_ns = row->low_ns,
                           .high_ns = row->high_ns,
                           .max_rel_error = row->max_rel_error};
}

/* A run has one point, which is its failure if it had the case several times. */
static bool add_point(arena *pool, stored_result *row, const stored_result *earlier, size_t age) {
    if (row->cache != CACHE_MODE_NONE && earlier->cache != CACHE_MODE_NONE &&
        row->cache != earlier->cache)
        return false;
    history_point *last = &row->history.items[row->history.count - 1];
    if ((size_t)last->run != age)
        ARENA_PUSH(pool, &row->history, point_of(earlier, age));
    else if (earlier->status != STATUS_PASS)
        *last = point_of(earlier, age);
    return true;
}

static void start_histories(history_search *s) {
    stored_run *run = s->run;
    past_run *own = arena_alloc(s->pool, 1, sizeof(*own));
    *own = (past_run){.id = run->id,
                      .started_at = run->started_at,
                      .git_commit = run->git_commit,
                      .label = run->label};
    run->history = (past_run_list){0};
    ARENA_PUSH(s->pool, &run->history, own);
    FOR_EACH (row, run->results) {
        field_clear(&RESULT_TYPE, row, RESULT_history, BLANK_EMPTY);
        if (result_skipped(row))
            continue;
        ARENA_PUSH(s->pool, &row->history, point_of(row, 0));
        make_key(s, row);
        size_t index = numbering_add(&s->keys, s->key.data, s->key.length);
        while (index >= s->results.count)
            ARENA_PUSH(s->pool, &s->results, (result_list){0});
        ARENA_PUSH(s->pool, &s->results.items[index], row);
    }
}

/* As the text of a JSON array. */
static json_t *distinct(result_list rows, result_field field) {
    json_t *list = json_array();
    numbering seen = {0};
    text out = {0};
    FOR_EACH (row, rows) {
        const char *value = field_text(&RESULT_TYPE, row, field);
        if (numbering_add(&seen, value, strlen(value)) == json_array_size(list))
            json_array_append_new(list, json_text(value));
    }
    json_append(&out, list, JSON_COMPACT);
    numbering_free(&seen);
    json_decref(list);
    list = json_text(text_string(&out));
    text_free(&out);
    return list;
}

/* Adds `earlier` to the history if it has any of the results. */
static bool add_run(store *db, history_search *s, past_run *earlier, tl_error *err) {
    arena pool = {0};
    result_list found = {0};
    bool used = false;
    put(s->values, "id", json_integer(earlier->id));
    bool ok = sql_select(db, CANDIDATES, json_incref(s->values), &RESULT_TYPE, &pool, &found, err);
    FOR_EACH (then, found) {
        make_key(s, then);
        size_t index = numbering_find(&s->keys, s->key.data, s->key.length);
        if (index < s->results.count)
            FOR_EACH (row, s->results.items[index])
                used |= add_point(s->pool, row, then, s->run->history.count);
    }
    if (used)
        ARENA_PUSH(s->pool, &s->run->history, earlier);
    arena_free(&pool);
    return ok;
}

static void put_oldest_first(arena *pool, stored_run *run) {
    past_run_list runs = {0};
    for (size_t i = run->history.count; i-- > 0;)
        ARENA_PUSH(pool, &runs, run->history.items[i]);
    run->history = runs;
    FOR_EACH (row, run->results) {
        point_list points = {0};
        for (size_t i = row->history.count; i-- > 0;) {
            history_point point = row->history.items[i];
            point.run = (int64_t)runs.count - 1 - point.run;
            ARENA_PUSH(pool, &points, point);
        }
        row->history = points;
    }
}

bool store_add_history(store *db, arena *pool, stored_run *run, size_t most_runs, tl_error *err) {
    history_search s = {.pool = pool,
                        .run = run,
                        .values =
                            json_pack("{so so}", "kernels", distinct(run->results, RESULT_kernel),
                                      "shapes", distinct(run->results, RESULT_shape))};
    past_run_list earlier = {0};
    start_histories(&s);
    bool ok = !s.results.count ||
              sql_select(db, EARLIER_RUNS,
                         json_pack("{so so}", "started_at", json_text(run->started_at), "uuid",
                                   json_text(run->uuid)),
                         &PAST_RUN_TYPE, pool, &earlier, err);
    for (size_t i = 0; ok && i < earlier.count && run->history.count < most_runs; i++)
        ok = add_run(db, &s, earlier.items[i], err);
    put_oldest_first(pool, run);
    json_decref(s.values);
    numbering_free(&s.keys);
    text_free(&s.key);
    return ok;
}
