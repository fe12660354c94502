#include "harness/store/history.h"

#include "harness/store/sql.h"

static const char *const KEYS[] = {"op",     "shape",  "dtype",       "pattern",  "case_options",
                                   "kernel", "device", "device_name", "sanitizer"};
static const char *const FIGURES[] = {"median_ns", "low_ns", "high_ns", "max_rel_error"};
static const char *const RUN_FIELDS[] = {"id", "started_at", "git_commit", "label"};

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

static const char *key_of(const json_t *row, text *key) {
    text_clear(key);
    for (size_t i = 0; i < COUNT_OF(KEYS); i++) {
        const json_t *value = json_object_get(row, KEYS[i]);
        if (json_object_size(value))
            json_append(key, value, JSON_COMPACT | JSON_SORT_KEYS);
        text_append(key, json_get_text(row, KEYS[i]));
        text_append(key, "\x1F");
    }
    return text_string(key);
}

static json_t *pick(const json_t *from, const char *const *names, size_t count) {
    json_t *part = json_object();
    for (size_t i = 0; i < count; i++)
        put(part, names[i], json_incref(json_object_get(from, names[i])));
    return part;
}

static json_t *point_of(const json_t *row, size_t age) {
    json_t *point =
        json_pack("{sI ss}", "run", (json_int_t)age, "status", json_get_text(row, "status"));
    json_object_update_new(point, pick(row, FIGURES, COUNT_OF(FIGURES)));
    return point;
}

/* A run has one point, which is its failure if it had the case several times. */
static bool add_point(const json_t *row, const json_t *earlier, size_t age) {
    const char *cache = json_get_text(row, "cache"), *then = json_get_text(earlier, "cache");
    json_t *points = json_object_get(row, "history");
    if (*cache && *then && !string_equal(cache, then))
        return false;
    if ((size_t)json_get_integer(json_array_get(points, 0), "run") != age)
        json_array_insert_new(points, 0, point_of(earlier, age));
    else if (!string_equal(json_get_text(earlier, "status"), "pass"))
        json_array_set_new(points, 0, point_of(earlier, age));
    return true;
}

/* Starts each history, and gives an object from a key to the results that have it. */
static json_t *index_results(const json_t *rows) {
    json_t *index = json_object();
    text key = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        json_t *row = json_array_get(rows, i);
        bool ran = !string_equal(json_get_text(row, "status"), "skip");
        put(row, "history", ran ? json_pack("[o]", point_of(row, 0)) : json_array());
        if (ran && !json_object_get(index, key_of(row, &key)))
            put(index, key.data, json_array());
        if (ran)
            json_array_append(json_object_get(index, key.data), row);
    }
    text_free(&key);
    return index;
}

/* As the text of a JSON array. */
static json_t *distinct(const json_t *rows, const char *name) {
    json_t *seen = json_object(), *list = json_array();
    text out = {0};
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const char *value = json_get_text(json_array_get(rows, i), name);
        if (!json_object_get(seen, value))
            json_array_append_new(list, json_string(value));
        put(seen, value, NULL);
    }
    json_append(&out, list, JSON_COMPACT);
    json_decref(seen);
    json_decref(list);
    list = json_text(text_string(&out));
    text_free(&out);
    return list;
}

/* Puts `earlier` first among `runs` if it has any of the results. */
static bool add_run(store *db, json_t *earlier, json_t *lists, const json_t *index, json_t *runs,
                    tl_error *err) {
    json_t *found = json_array();
    text key = {0};
    bool used = false;
    json_object_set(lists, "id", json_object_get(earlier, "id"));
    bool ok = sql_run(db, CANDIDATES, json_incref(lists), found, err);
    for (size_t i = 0; ok && i < json_array_size(found); i++) {
        const json_t *then = json_array_get(found, i);
        const json_t *rows = json_object_get(index, key_of(then, &key));
        for (size_t j = 0; j < json_array_size(rows); j++)
            used |= add_point(json_array_get(rows, j), then, json_array_size(runs));
    }
    if (used)
        json_array_insert(runs, 0, earlier);
    text_free(&key);
    json_decref(found);
    return ok;
}

/* Until all runs are known, a point counts back from this one. */
static void count_from_oldest(const json_t *rows, size_t run_count) {
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *points = json_object_get(json_array_get(rows, i), "history");
        for (size_t j = 0; j < json_array_size(points); j++) {
            json_t *age = json_object_get(json_array_get(points, j), "run");
            json_integer_set(age, (json_int_t)run_count - 1 - json_integer_value(age));
        }
    }
}

bool store_add_history(store *db, json_t *document, size_t most_runs, tl_error *err) {
    json_t *run = json_object_get(document, "run"), *rows = json_object_get(document, "results");
    json_t *index = index_results(rows), *earlier = json_array(),
           *runs = json_pack("[o]", pick(run, RUN_FIELDS, COUNT_OF(RUN_FIELDS))),
           *lists = json_pack("{so so}", "kernels", distinct(rows, "kernel"), "shapes",
                              distinct(rows, "shape"));
    bool ok = !json_object_size(index) || sql_run(db, EARLIER_RUNS, json_incref(run), earlier, err);
    for (size_t i = 0; ok && i < json_array_size(earlier) && json_array_size(runs) < most_runs; i++)
        ok = add_run(db, json_array_get(earlier, i), lists, index, runs, err);
    count_from_oldest(rows, json_array_size(runs));
    put(run, "history", runs);
    json_decref(lists);
    json_decref(earlier);
    json_decref(index);
    return ok;
}
