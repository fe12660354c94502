#include "harness/model/result_names.h"

#include <math.h>
#include <string.h>

const char *result_kernel(arena *pool, const stored_result *row) {
    const char *name = row->kernel, *declared = row->precision;
    if (row->builtin && strchr(name, '/'))
        name = strchr(name, '/') + 1;
    return arena_format(pool, "%s%s%s%s%s%s", name, *declared ? " [" : "", declared,
                        *declared ? "]" : "", *row->pinned ? " [pinned]" : "",
                        row->tuned ? " [tuned]" : "");
}

const char *result_settings(arena *pool, const stored_result *row) {
    text out = {0};
    FOR_EACH (word, row->overrides) {
        text_separate(&out, " ");
        text_append(&out, word);
    }
    return text_finish(&out, pool);
}

static const char *label_of(arena *pool, const char *id, bool software) {
    return arena_format(pool, "%s%s", id, software ? "*" : "");
}

const char *result_device(arena *pool, const stored_result *row) {
    return label_of(pool, row->device, row->software);
}

const char *stored_device_label(arena *pool, const stored_device *used) {
    return label_of(pool, used->device, used->software);
}

static const char *place_of(arena *pool, const char *id, const char *tool) {
    return *tool ? arena_format(pool, "%s under %s", id, tool) : id;
}

const char *result_place(arena *pool, const stored_result *row) {
    return place_of(pool, row->device, row->sanitizer);
}

const char *stored_device_place(arena *pool, const stored_device *used) {
    return place_of(pool, used->device, used->sanitizer);
}

const char *result_case(arena *pool, const stored_result *row) {
    const stored_options *options = &row->case_options;
    text out = {0};
    text_printf(&out, "%s %s ", row->op, row->dtype);
    if (*options->types)
        text_printf(&out, "(%s) ", options->types);
    if (*options->name)
        text_printf(&out, "\"%s\" ", options->name);
    text_append(&out, row->shape);
    if (!string_equal(row->pattern, PATTERN_NAMES[PATTERN_SIGNED]))
        text_printf(&out, ", pattern %s", row->pattern);
    if (options->unaligned)
        text_append(&out, ", unaligned");
    if (options->ends)
        text_append(&out, ", first and last groups");
    if (options->launches)
        text_printf(&out, ", %lld launches", (long long)options->launches);
    if (options->workers)
        text_printf(&out, ", %lld workers", (long long)options->workers);
    if (!isnan(options->error_limit))
        text_printf(&out, ", error limit overridden: %g", options->error_limit);
    if (!isnan(options->correlation_limit))
        text_printf(&out, ", correlation limit overridden: %g", options->correlation_limit);
    FOR_EACH (input, options->inputs)
        text_printf(&out, ", %s from %s", input.name, input.value.file);
    return text_finish(&out, pool);
}
