/* A result's samples, round by round, and the figures that sum them up. */
#include "harness/store/sql.h"

#include "base/stats.h"

#include <stdlib.h>

/* Samples that spread this widely, or threads that waited this much for a core, mark a time. */
static const double NOISY_SPREAD = 0.1, NOISY_WAIT = 0.25;

/* For figures in which 0 means unknown. */
static void put_positive(json_t *row, const char *name, double value) {
    put_real(row, name, value > 0 ? value : NAN);
}

static bool add_samples(store *db, int64_t id, const timing *t, tl_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < t->count; i++)
        ok = sql_run(db,
                     "INSERT INTO samples SELECT id, coalesce(json_array_length(rounds), 0),"
                     " :position, :ns FROM outcomes WHERE id = :id",
                     json_pack("{sI sI sf}", "id", (json_int_t)id, "position", (json_int_t)i, "ns",
                               t->samples[i]),
                     NULL, err);
    return ok;
}

/* Over the samples of all rounds. */
static bool put_summary(store *db, int64_t id, json_t *row, tl_error *err) {
    json_t *rows = json_array();
    bool ok = sql_run(db, "SELECT ns FROM samples WHERE result_id = :id",
                      json_pack("{sI}", "id", (json_int_t)id), rows, err);
    size_t count = MAX(json_array_size(rows), 1);
    double *samples = xcalloc(count, sizeof(double));
    for (size_t i = 0; i < count; i++)
        samples[i] = json_get_number(json_array_get(rows, i), "ns");
    sample_summary all = stats_summarise(samples, count);
    put_real(row, "median_ns", all.median);
    put_real(row, "low_ns", all.low);
    put_real(row, "high_ns", all.high);
    put_real(row, "min_ns", all.minimum);
    put_real(row, "spread", all.spread);
    put(row, "sample_count", json_integer((json_int_t)count));
    free(samples);
    json_decref(rows);
    return ok;
}

static json_t *timing_row(int64_t id, const result *r) {
    const timing *t = &r->time;
    sample_summary own = stats_summarise(t->samples, t->count);
    json_t *round = json_object();
    put_real(round, "median_ns", own.median);
    put_positive(round, "cpu_ns", t->cpu_ns);
    put_positive(round, "waited", t->waited);
    put_positive(round, "pace_ns", t->pace_ns);
    json_t *row =
        json_pack("{sI so sI sb sb sb}", "id", (json_int_t)id, "round", round, "launches",
                  (json_int_t)t->launches, "held", t->held, "noisy",
                  own.spread > NOISY_SPREAD || t->waited > NOISY_WAIT, "impossible", r->impossible);
    put_text(row, "cache", t->cold ? "cold" : "hot");
    put_text(row, "throttle", t->throttle);
    put_text(row, "bound", r->bound);
    put_real(row, "limit_ns", r->limit_share * own.median);
    put_real(row, "spent_ns", t->spent_ns);
    put_positive(row, "fill_ns", t->fill_ns);
    put_positive(row, "floor_ns", t->floor_ns);
    put_positive(row, "core_mhz", t->core_mhz);
    put_positive(row, "memory_mhz", t->memory_mhz);
    put_positive(row, "bandwidth", t->peaks.bandwidth);
    put_positive(row, "f32_flops", t->peaks.f32);
    put_positive(row, "f64_flops", t->peaks.f64);
    put_positive(row, "matrix_flops", t->peaks.matrix);
    return row;
}

bool sql_add_peaks(store *db, json_t *row, tl_error *err) {
    return sql_run(db,
                   "INSERT OR IGNORE INTO peaks SELECT run_id, device_id, :bandwidth, :f32_flops,"
                   " :f64_flops, :matrix_flops FROM outcomes WHERE id = :id",
                   row, NULL, err);
}

bool sql_add_timing(store *db, int64_t id, const result *r, tl_error *err) {
    json_t *row = timing_row(id, r);
    bool ok = add_samples(db, id, &r->time, err) && put_summary(db, id, row, err) &&
              sql_run(db,
                      "UPDATE outcomes SET (median_ns, low_ns, high_ns, min_ns, spread,"
                      " sample_count, sample_launches, cache, fill_ns, floor_ns, core_mhz,"
                      " memory_mhz, bound, limit_ns)"
                      " = (:median_ns, :low_ns, :high_ns, :min_ns, :spread, :sample_count,"
                      " :launches, :cache, :fill_ns, :floor_ns, :core_mhz, :memory_mhz,"
                      " :bound, :limit_ns),"
                      " rounds = json_insert(coalesce(rounds, '[]'), '$[#]', json(:round)),"
                      " held = :held AND held IS NOT 0, noisy = :noisy OR noisy IS 1,"
                      " impossible = :impossible OR impossible IS 1,"
                      " timing_ns = coalesce(timing_ns, 0) + :spent_ns,"
                      " throttle = coalesce(:throttle, throttle) WHERE id = :id",
                      json_incref(row), NULL, err) &&
              sql_add_peaks(db, json_incref(row), err);
    json_decref(row);
    return ok;
}

bool store_add_round(store *db, int64_t id, const result *r, tl_error *err) {
    return sql_begin(db, err) && sql_end(db, sql_add_timing(db, id, r, err), err);
}

json_t *store_load_samples(store *db, int64_t id, tl_error *err) {
    json_t *rows = json_array(), *rounds = json_array(), *row;
    size_t i;
    bool ok = sql_run(
        db, "SELECT position, ns FROM samples WHERE result_id = :id ORDER BY round, position",
        json_pack("{sI}", "id", (json_int_t)id), rows, err);
    json_array_foreach (rows, i, row) {
        if (json_get_integer(row, "position") == 0)
            json_array_append_new(rounds, json_array());
        json_array_append(json_array_get(rounds, json_array_size(rounds) - 1),
                          json_object_get(row, "ns"));
    }
    json_decref(rows);
    if (ok)
        return rounds;
    json_decref(rounds);
    return NULL;
}
