#include "harness/report/explanation.h"

#include "harness/report/explanation_words.h"
#include "harness/report/finding_words.h"
#include "harness/store/record_json.h"

static void set(json_t *object, const char *name, json_t *value) {
    json_object_set_new(object, name, value ? value : json_null());
}

/* Every count is there, even if it is 0. */
static json_t *add_counts(json_t *object, const counted_line *line) {
#define X(type, name, use) set(object, #name, json_integer(line->name));
    EACH_COUNT(X)
#undef X
    return object;
}

static json_t *place_json(const counted_line *line) {
    return json_pack("{so so}", "file", json_text(line ? line->file : NULL), "line",
                     line ? json_integer(line->line) : json_null());
}

static json_t *finding_json(arena *pool, const explanation *e, const waste_finding *found) {
    json_t *object = json_pack("{ss}", "cause", WASTE_NAMES[found->kind]), *lines = json_array();
    json_object_update_new(object, place_json(found->culprits.items->line));
    FOR_EACH (one, found->culprits)
        if (one.line)
            json_array_append_new(lines, place_json(one.line));
    set(object, "share", json_real(found->share));
    set(object, "text", json_text(finding_words(pool, e, found)));
    set(object, "places", lines);
    return object;
}

static json_t *launch_json(const card *c, const counted_launch *launched) {
    json_t *object = record_json(&COUNTED_LAUNCH_TYPE, launched);
    occupancy held = launch_occupancy(c, launched);
    set(object, "occupancy", json_real((double)held.subgroups / (double)c->most_subgroups));
    set(object, "groups_per_unit", json_integer(held.groups));
    set(object, "limited_by", json_string(LIMIT_NAMES[held.limit]));
    return object;
}

static json_t *profile_json(const explanation *e) {
    json_t *launches = json_array();
    FOR_EACH (launched, e->profiled) {
        json_t *object = json_pack("{so}", "entry", json_text(launched.entry));
#define X(name) set(object, #name, json_real(launched.name));
        EACH_MEASURE(X)
#undef X
        json_array_append_new(launches, object);
    }
    return json_pack("{so so}", "device_name", json_text(e->profiled_device), "launches", launches);
}

void report_explanation_json(const explanation *e, text *out) {
    const stored_counts *counts = e->row->counts ? e->row->counts : &(stored_counts){0};
    json_t *all = result_fields_json(e->row, RESULT_FIELDS(RESULT_kernel, RESULT_op, RESULT_dtype,
                                                           RESULT_shape, RESULT_status,
                                                           RESULT_cause, RESULT_reason)),
           *findings = json_array(), *launches = json_array(), *buffers = json_array(),
           *lines = json_array();
    arena pool = {0};
    for (size_t i = 0; i < e->findings.count; i++)
        json_array_append_new(findings, finding_json(&pool, e, &e->findings.items[i]));
    FOR_EACH (launched, counts->launches)
        json_array_append_new(launches, launch_json(e->card, &launched));
    FOR_EACH (buffer, counts->buffers)
        json_array_append_new(buffers, record_json(&COUNTED_BUFFER_TYPE, &buffer));
    for (size_t i = 0; i < counts->lines.count; i++) {
        json_t *line = add_counts(place_json(&counts->lines.items[i]), &counts->lines.items[i]);
        set(line, "share", json_real(e->line_shares[i]));
        json_array_append_new(lines, line);
    }
    set(all, "card", json_text(e->row->counts ? e->card->name : NULL));
    set(all, "sampled", json_boolean(e->is_sampled));
    set(all, "findings", findings);
    set(all, "moved_bytes",
        e->row->counts ? json_integer(counts->total.global_sectors * SECTOR_BYTES) : NULL);
    set(all, "least_bytes", json_real(e->row->bytes));
    set(all, "total", e->row->counts ? add_counts(json_object(), &counts->total) : NULL);
    set(all, "launches", launches);
    set(all, "buffers", buffers);
    set(all, "lines", lines);
    set(all, "ncu", e->profiled_device ? profile_json(e) : NULL);
    report_json_value(all, out);
    json_decref(all);
    arena_free(&pool);
}
