#include "harness/report/preview.h"

#include "harness/report/layout.h"
#include "harness/report/preview_args.h"
#include "harness/store/record_json.h"
#include "harness/store/stored_case.h"

#include <inttypes.h>

static void describe_stage(const kernel *k, const bound_kernel *bound, size_t index, text *out) {
    const job_stage *stage = &bound->job.stages[index];
    const char *entry = bound->builds[index].entry;
    text line = {0};
    text_printf(&line, "%s: %s %" PRId64 ", %" PRId64 ", %" PRId64, *entry ? entry : "the kernel",
                stage->counts_threads ? "global" : "groups", stage->grid[0], stage->grid[1],
                stage->grid[2]);
    if (stage->on_host) {
        text_clear(&line);
        text_printf(&line, "%s: a host function", *entry ? entry : "the kernel");
    }
    if (stage->local[0])
        text_printf(&line, "; local %" PRId64 ", %" PRId64 ", %" PRId64, stage->local[0],
                    stage->local[1], stage->local[2]);
    if (stage->shared)
        text_printf(&line, "; %" PRId64 " bytes shared", stage->shared);
    layout_line(out, 2, "%s", line.data);
    for (size_t i = 0; i < stage->arg_count - k->stages[index].unseen_args; i++)
        report_arg(&k->stages[index], &bound->job, stage, i, out);
    text_free(&line);
}

static void describe_case(const test_case *c, text *out) {
    text_append(out, c->retyped ? "(" : "");
    tensor_types_format(c->op, &c->types, c->dtype, out);
    text_append(out, c->retyped ? ") " : "");
    case_format_params(c, ",", out);
}

void report_launch(const planned_launch *launch, text *out) {
    const test_case *c = &launch->c;
    const build_spec *build = &launch->bound.builds[0];
    text line = {0};
    describe_case(c, &line);
    text_printf(&line, "%s%s", launch->arch ? " on " : "", launch->arch ? launch->arch : "");
    layout_line(out, 0, "%s, for %s %s %s", launch->k->name, c->op->name, DTYPES[c->dtype].name,
                line.data);
    text_clear(&line);
    for (size_t i = 0; i < build->macro_count; i++)
        text_printf(&line, " %s=%s", build->macro_names[i], build->macro_values[i]);
    for (size_t i = 0; i < build->constant_count; i++)
        text_printf(&line, " constant_id %u=%g", build->constants[i].id, build->constants[i].value);
    layout_line(out, 2, "defined:%s", text_string(&line));
    text_free(&line);
    for (size_t i = 0; i < launch->k->stage_count; i++)
        describe_stage(launch->k, &launch->bound, i, out);
}

static void list_item(const planned_case *item, text *out) {
    const test_case *c = &item->c;
    text line = {0};
    describe_case(c, &line);
    layout_line(out, 0, "%s %s %s %s: %s of tensors, %s of host memory", c->op->name,
                DTYPES[c->dtype].name, line.data, PATTERN_NAMES[c->pattern],
                format_bytes((double)(c->input_bytes + c->output_bytes)).text,
                format_bytes((double)item->host_bytes).text);
    for (const planned_task *t = item->tasks; t < item->tasks + item->task_count; t++)
        layout_line(out, 2, "%-10s %-28s %s%s", t->device, t->kernel_name, t->skip ? "skip: " : "",
                    t->skip ? t->skip : format_bytes((double)t->device_bytes).text);
    text_free(&line);
}

static json_t *params_json(const test_case *c) {
    arena pool = {0};
    stored_result *row = stored_result_new(&pool);
    stored_case_set(&pool, c, row);
    json_t *params = field_json(&RESULT_TYPE, row, RESULT_params);
    arena_free(&pool);
    return params;
}

void report_preview_json(const plan_preview *preview, text *out) {
    json_t *tasks = json_array();
    for (size_t i = 0; i < preview->case_count; i++) {
        const planned_case *item = &preview->cases[i];
        for (const planned_task *t = item->tasks; t < item->tasks + item->task_count; t++)
            json_array_append_new(
                tasks,
                json_pack("{ss so ss ss sI so ss sI sI so}", "op", item->c.op->name, "params",
                          params_json(&item->c), "dtype", DTYPES[item->c.dtype].name, "pattern",
                          PATTERN_NAMES[item->c.pattern], "seed", (json_int_t)item->c.seed,
                          "kernel", json_text(t->kernel_name), "device", t->device, "device_bytes",
                          (json_int_t)t->device_bytes, "host_bytes", (json_int_t)item->host_bytes,
                          "skip", json_text(t->skip)));
    }
    json_t *all = json_pack("{so}", "plan", tasks), *uncovered = json_array();
    FOR_EACH (line, preview->uncovered)
        json_array_append_new(uncovered, json_text(line));
    json_object_set_new(all, "uncovered", uncovered);
    report_json_value(all, out);
    json_decref(all);
}

void report_preview_table(const plan_preview *preview, const report_style *style, text *out) {
    for (size_t i = 0; i < preview->case_count && (!preview->is_generated || style->verbose); i++)
        list_item(&preview->cases[i], out);
    for (size_t i = 0; i < preview->launch_count; i++)
        report_launch(&preview->launches[i], out);
    FOR_EACH (line, preview->uncovered)
        layout_line(out, 0, "Not covered: %s", line);
    layout_line(out, 0, "Dry run: %zu case%s; %zu result%s would run and %zu be skipped",
                preview->case_count, plural(preview->case_count), preview->runs,
                plural(preview->runs), preview->skips);
}
