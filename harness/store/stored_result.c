#include "harness/store/stored_result.h"

#include "base/shareable.h"
#include "harness/store/record_json.h"
#include "harness/store/stored_case.h"

static const char *or_empty(const char *string) {
    return string ? string : "";
}

static const char *list_pinned(arena *pool, const kernel *k) {
    text names = {0};
    FOR_EACH_TENSOR (i, k->op->inputs) {
        if (k->buffers[i].fill) {
            text_separate(&names, ", ");
            text_append(&names, k->buffers[i].name);
        }
    }
    return text_finish(&names, pool);
}

static void set_kernel(arena *pool, const kernel *k, stored_result *row) {
    row->kernel = k->name;
    row->source_hash = arena_string(pool, digest_hex(k->hash).hex);
    row->language = LANGUAGES[k->source.language].name;
    row->tier = kernel_tier_of(k);
    row->builtin = k->builtin;
    row->precision = k->precision ? k->precision->name : "";
    row->pinned = list_pinned(pool, k);
    row->tuned_from = or_empty(k->tuned_from);
    for (size_t i = 0; i < k->override_count; i++)
        ARENA_PUSH(pool, &row->overrides, k->overrides[i]);
}

static void set_verdict(arena *pool, const result *r, stored_result *row) {
    json_t *map = json_loads(text_string(&r->error_map), 0, NULL);
    row->status = r->status;
    row->cause = r->cause;
    row->reason = shareable_string(pool, r->reason.data);
    row->detail = shareable_string(pool, r->detail.data);
    row->warnings = shareable_string(pool, r->warnings.data);
    row->reproduce = text_string(&r->reproduce);
    row->max_rel_error = r->max_rel_error;
    row->error_limit = r->error_limit;
    row->correlation = r->correlation;
    row->correlation_limit = r->correlation_limit;
    record_read(pool, &MAP_TYPE, map, &row->error_map);
    json_decref(map);
}

stored_counts *stored_counts_of(arena *pool, const result *r, bool is_shared) {
    json_t *all = json_loads(text_string(&r->counts), 0, NULL);
    if (!all)
        return NULL;
    stored_counts *counts = arena_alloc(pool, 1, sizeof(*counts));
    if (is_shared)
        shareable_json(all);
    record_read(pool, &COUNTS_TYPE, all, counts);
    json_decref(all);
    return counts;
}

stored_result *stored_result_of(arena *pool, const result *r) {
    stored_result *row = stored_result_new(pool);
    stored_case_set(pool, r->c, row);
    set_kernel(pool, r->k, row);
    set_verdict(pool, r, row);
    row->counts = stored_counts_of(pool, r, true);
    row->flops = r->work.flops;
    row->bytes = r->work.bytes;
    row->position = r->position;
    row->shard = r->shard;
    if (!digest_equal(r->input_hash, (digest){0}))
        row->input_hash = arena_string(pool, digest_hex(r->input_hash).hex);
    row->compile_ns = r->compile_ns;
    row->upload_ns = r->upload_ns;
    row->download_ns = r->download_ns;
    row->wall_ns = r->wall_ns;
    return row;
}

static double if_measured(double peak) {
    return peak > 0 ? peak : NAN;
}

stored_device *stored_device_of(arena *pool, const result *r) {
    const device_info *info = r->device;
    const device_peaks *peaks = &r->time.peaks;
    stored_device *used = record_new(pool, &DEVICE_TYPE);
    used->device = arena_format(pool, "%s:%d", info->backend, info->index);
    used->backend = info->backend;
    used->name = info->name;
    used->driver = shareable_string(pool, info->driver);
    used->compiler = shareable_string(pool, info->compiler);
    used->arch = info->arch;
    used->software = info->emulated;
    used->sanitizer = or_empty(r->sanitizer);
    used->bandwidth = if_measured(peaks->bandwidth);
    used->f32_flops = if_measured(peaks->f32);
    used->f64_flops = if_measured(peaks->f64);
    used->matrix_flops = if_measured(peaks->matrix);
    return used;
}
