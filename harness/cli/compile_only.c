/* check --compile-only: the builds that `check` would use, for targets that need not be present. */
#include "harness/cli/cli.h"

#include "base/parallel.h"
#include "base/threads.h"
#include "harness/check/shapes.h"
#include "harness/report/layout.h"
#include "harness/worker/fit.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORKERS = 8, LOG_LINES = 20 };

typedef enum { BUILD_COMPILED, BUILD_BROKEN, BUILD_SKIPPED, BUILD_UNAVAILABLE } build_status;
static const char *const BUILD_STATUS_NAMES[] = {"compiled", "build_error", "skip", "unavailable"};

/* One compile; or, without `is_build`, the reason why a kernel has none for a target. */
typedef struct {
    const kernel *k;
    const device_info *target;
    bool is_build;
    dtype type;
    size_t pass;
    build_spec spec;
    case_list cases; /* that use it */

    build_status status;
    function_info info;
    tl_error why;
    text log;
} target_build;

typedef ARRAY(target_build) build_list;

static bool describe_target(const char *arch, device_info *out, tl_error *err) {
    for (const backend *const *api = BACKENDS; *api; api++)
        if ((*api)->describe_arch && (*api)->describe_arch(arch, out))
            return true;
    return error_set(err, "unknown architecture '%s'; write it like sm_90a or gfx90a", arch);
}

static build_status status_of(const tl_error *err) {
    return err->kind == ERROR_UNAVAILABLE   ? BUILD_UNAVAILABLE
           : err->kind == ERROR_UNSUPPORTED ? BUILD_SKIPPED
                                            : BUILD_BROKEN;
}

/* Adds the case to the builds of its passes, which are among those from `first` on. */
static bool add_case(arena *pool, target_build model, const test_case *c, size_t first,
                     build_list *builds, tl_error *err) {
    bound_kernel *bound = xmalloc(sizeof(*bound));
    bool ok = kernel_bind(pool, model.k, c, model.target, bound, err);
    for (size_t pass = 0; ok && pass < model.k->pass_count; pass++) {
        size_t at = first;
        while (at < builds->count &&
               !(builds->items[at].pass == pass &&
                 digest_equal(builds->items[at].spec.key, bound->builds[pass].key)))
            at++;
        model.is_build = true;
        model.pass = pass;
        model.type = c->dtype;
        model.spec = bound->builds[pass];
        if (at == builds->count)
            ARRAY_PUSH(builds, model);
        ARRAY_PUSH(&builds->items[at].cases, *c);
    }
    free(bound);
    return ok || err->kind == ERROR_UNSUPPORTED;
}

static int by_dtype(const void *a, const void *b) {
    const target_build *x = a, *y = b;
    double sizes[] = {case_cost(x->cases.items), case_cost(y->cases.items)};
    return x->type != y->type   ? (int)x->type - (int)y->type
           : x->pass != y->pass ? (int)x->pass - (int)y->pass
                                : (sizes[0] > sizes[1]) - (sizes[0] < sizes[1]);
}

static bool plan_builds(options *o, shape_request *wanted, build_list *builds, tl_error *err) {
    const kernel *k = wanted->k;
    target_build model = {.k = k, .target = wanted->device, .info = function_info_unknown()};
    case_list cases = {0};
    text notes = {0};
    size_t first = builds->count;
    bool ok = kernel_runs_on(k, model.target)
                  ? shapes_generate(wanted, &cases, &notes, err)
                  : error_set_kind(err, ERROR_UNSUPPORTED, "this %s kernel is not for %s",
                                   LANGUAGE_NAMES[k->source.language], model.target->backend);
    for (size_t i = 0; ok && i < cases.count; i++)
        ok = add_case(&o->pool, model, &cases.items[i], first, builds, err);
    free(cases.items);
    text_free(&notes);
    if (!ok && err->kind != ERROR_UNSUPPORTED)
        return false;
    if (builds->count > first) {
        qsort(builds->items + first, builds->count - first, sizeof(target_build), by_dtype);
        return true;
    }
    model.status = BUILD_SKIPPED;
    model.why = *err;
    ARRAY_PUSH(builds, model);
    return true;
}

static bool plan_target(options *o, const kernel_list *kernels, const device_info *target,
                        const run_settings *settings, build_list *builds, tl_error *err) {
    unsigned dtypes = 0;
    bool ok = cli_dtypes(o, &dtypes, err);
    for (size_t i = 0; ok && i < kernels->count; i++) {
        const kernel *k = kernels->items[i];
        shape_request wanted = {.k = k,
                                .device = target,
                                .fixed = case_new(k->op, settings->seed),
                                .dtypes = dtypes ? k->dtypes & dtypes : k->dtypes,
                                .effort = o->thorough ? EFFORT_THOROUGH
                                          : o->quick  ? EFFORT_QUICK
                                                      : EFFORT_NORMAL};
        ok = cli_apply_sets(o, &wanted.fixed, err) && plan_builds(o, &wanted, builds, err);
    }
    return ok;
}

/* A misfit in any case is an error. A limit of the target matters only if no case is within it. */
static build_status fit_cases(target_build *b) {
    bound_kernel *bound = xmalloc(sizeof(*bound));
    build_status status = BUILD_SKIPPED;
    for (size_t i = 0; i < b->cases.count && status != BUILD_BROKEN; i++) {
        arena pool = {0};
        if (kernel_bind(&pool, b->k, &b->cases.items[i], b->target, bound, &b->why) &&
            fit_function(b->k, &bound->job, b->pass, &b->info, b->target, &b->why))
            status = BUILD_COMPILED;
        else if (b->why.kind != ERROR_UNSUPPORTED)
            status = BUILD_BROKEN;
        arena_free(&pool);
    }
    free(bound);
    return status;
}

typedef struct {
    build_list *builds;
    atomic_size_t *next;
} build_queue;

static void *compile_from_queue(void *item) {
    build_queue *queue = item;
    lane *l = NULL;
    for (size_t i; (i = atomic_fetch_add(queue->next, 1)) < queue->builds->count;) {
        target_build *b = &queue->builds->items[i];
        double compile_ns = 0;
        if (!b->is_build)
            continue;
        if (!l || !string_equal(l->info.arch, b->target->arch)) {
            lane_free(l);
            l = lane_new(b->target->backend, 0, (open_options){0}, NULL);
            l->info = *b->target;
        }
        const built_function *f = lane_build(l, b->k, &b->spec, b->type, &compile_ns);
        text_append(&b->log, text_string(&f->log));
        if (f->failed)
            b->why = f->error;
        else
            b->info = f->reply.info;
        b->status = f->failed ? status_of(&f->error) : fit_cases(b);
    }
    lane_free(l);
    return NULL;
}

static void compile_all(build_list *builds) {
    atomic_size_t next = 0;
    build_queue queues[MOST_WORKERS];
    size_t count = MIN((size_t)MIN(parallel_thread_count(), MOST_WORKERS), builds->count);
    for (size_t i = 0; i < count; i++)
        queues[i] = (build_queue){builds, &next};
    threads_for_each(queues, count, sizeof(build_queue), compile_from_queue);
}

static const char *entry_of(const target_build *b) {
    return strchr(b->spec.entry, '<') || !*b->info.entry ? b->spec.entry : b->info.entry;
}

/* NULL where nothing was compiled: a failure does not tell which compiler was tried. */
static const char *compiler_of(const target_build *b) {
    return *b->info.compiler ? b->info.compiler : *b->info.entry ? b->target->compiler : NULL;
}

/* The header's own macros, which follow those that every build gets. */
static json_t *defines_json(const target_build *b, bool only_varying) {
    json_t *defines = json_object();
    for (size_t i = 0; b->is_build && i < b->k->macro_count; i++) {
        const kernel_macro *macro = &b->k->macros[i];
        size_t at = b->spec.macro_count - b->k->macro_count + i;
        if (!only_varying || (macro->value && macro->value->slots))
            json_object_set_new(defines, macro->name, json_text(b->spec.macro_values[at]));
    }
    return defines;
}

static json_t *figure_json(int64_t figure) {
    return figure < 0 ? json_null() : json_integer(figure);
}

static json_t *builds_json(const build_list *builds) {
    json_t *all = json_array();
    for (const target_build *b = builds->items; b < builds->items + builds->count; b++)
        json_array_append_new(
            all,
            json_pack("{so ss ss so ss? so so ss so so so so so}", "kernel", json_text(b->k->name),
                      "backend", b->target->backend, "arch", b->target->arch, "compiler",
                      json_text(compiler_of(b)), "dtype", b->is_build ? DTYPES[b->type].name : NULL,
                      "entry", json_text(b->is_build ? entry_of(b) : NULL), "defines",
                      defines_json(b, false), "status", BUILD_STATUS_NAMES[b->status], "reason",
                      json_text(b->status == BUILD_COMPILED ? NULL : b->why.message), "registers",
                      figure_json(b->info.registers), "shared_bytes",
                      figure_json(b->info.shared_bytes), "spill_bytes",
                      figure_json(b->info.spill_bytes), "log", json_text(text_string(&b->log))));
    return json_pack("{so}", "builds", all);
}

static void print_row(const target_build *b, text *out) {
    const int64_t figures[] = {b->info.registers, b->info.shared_bytes, b->info.spill_bytes};
    json_t *defines = defines_json(b, true), *value = NULL;
    const char *name = NULL;
    text row = {0};
    text_printf(&row, "%-5s %-12s", DTYPES[b->type].name, BUILD_STATUS_NAMES[b->status]);
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (figures[i] < 0)
            text_printf(&row, "%10s", "-");
        else
            text_printf(&row, "%10lld", (long long)figures[i]);
    }
    text_printf(&row, "  %s", entry_of(b));
    json_object_foreach (defines, name, value)
        text_printf(&row, " %s=%s", name, json_string_value(value));
    layout_line(out, 2, "%s", row.data);
    json_decref(defines);
    text_free(&row);
}

static void print_heading(const target_build *first, const target_build *end, text *out) {
    text names = {0};
    for (const target_build *b = first; b < end; b++) {
        if (compiler_of(b) && !strstr(text_string(&names), compiler_of(b))) {
            text_separate(&names, ", ");
            text_append(&names, compiler_of(b));
        }
    }
    layout_line(out, 0, names.length ? "%s for %s (%s)" : "%s for %s", first->k->name,
                first->target->arch, text_string(&names));
    text_free(&names);
}

/* The builds of one kernel for one target. A reason that they share is told once. */
static void print_group(const options *o, const target_build *first, const target_build *end,
                        text *out) {
    print_heading(first, end, out);
    if (first->is_build)
        layout_line(out, 2, "%-18s%10s%10s%10s  entry", "dtype status", "registers", "shared B",
                    "spilled B");
    for (const target_build *b = first; b < end && b->is_build; b++)
        print_row(b, out);
    for (const target_build *b = first; b < end; b++) {
        bool told = b->status == BUILD_COMPILED;
        for (const target_build *earlier = first; earlier < b; earlier++)
            told |=
                earlier->status == b->status && string_equal(earlier->why.message, b->why.message);
        if (!told)
            layout_line(out, 2, "%s: %s", BUILD_STATUS_NAMES[b->status], b->why.message);
        if ((!told && b->status == BUILD_BROKEN) || o->verbose)
            layout_verbatim(out, 4, text_string(&b->log), LOG_LINES);
    }
}

static void print_builds(const options *o, const build_list *builds, text *out) {
    const target_build *end = builds->items + builds->count;
    size_t compiled = 0, total = 0;
    for (const target_build *first = builds->items, *b = first; first < end; first = b) {
        for (; b < end && b->k == first->k && b->target == first->target; b++) {
            compiled += b->status == BUILD_COMPILED;
            total += b->is_build;
        }
        print_group(o, first, b, out);
    }
    layout_line(out, 0, "%zu of %zu build%s compiled. Nothing was run, so no value was checked.",
                compiled, total, plural(total));
}

static int exit_code(const kernel_list *kernels, const build_list *builds) {
    const target_build *end = builds->items + builds->count;
    for (const target_build *b = builds->items; b < end; b++)
        if (b->status == BUILD_BROKEN)
            return EXIT_FAILED;
    for (const target_build *b = builds->items; b < end; b++) {
        if (b->status == BUILD_UNAVAILABLE) {
            cli_warn("%s: %s", b->target->arch, b->why.message);
            return EXIT_NOT_RUN;
        }
    }
    int code = EXIT_PASSED;
    for (size_t i = 0; i < kernels->count; i++) {
        bool compiled = false;
        for (const target_build *b = builds->items; b < end; b++)
            compiled |= b->k == kernels->items[i] && b->status == BUILD_COMPILED;
        if (!compiled) {
            cli_warn("%s could be built for none of the targets", kernels->items[i]->name);
            code = EXIT_NOT_RUN;
        }
    }
    return code;
}

static bool reject_running_flags(const options *o, tl_error *err) {
    const char *flag = o->sanitize         ? "--sanitize"
                       : o->duration       ? "--for"
                       : o->dry_run        ? "--dry-run"
                       : o->backends.count ? "--backend"
                       : o->devices.count  ? "--device"
                                           : NULL;
    return !flag || error_set(err, "%s does not go with --compile-only, which runs nothing", flag);
}

int cli_compile_only(options *o, const kernel_list *kernels) {
    device_info *targets = arena_alloc(&o->pool, o->archs.count, sizeof(device_info));
    build_list builds = {0};
    run_settings settings;
    tl_error err;
    text out = {0};
    bool ok = reject_running_flags(o, &err) && cli_settings(o, "check", &settings, &err);
    for (size_t i = 0; ok && i < o->archs.count; i++)
        if (string_list_find(&o->archs, o->archs.items[i]) == (int)i)
            ok = describe_target(o->archs.items[i], &targets[i], &err) &&
                 plan_target(o, kernels, &targets[i], &settings, &builds, &err);
    if (ok)
        compile_all(&builds);
    int code = ok ? exit_code(kernels, &builds) : cli_fail(EXIT_USAGE, &err);
    if (ok) {
        print_builds(o, &builds, &out);
        code = cli_write_builds(o, builds_json(&builds), &out, code);
    }
    for (size_t i = 0; i < builds.count; i++) {
        free(builds.items[i].cases.items);
        text_free(&builds.items[i].log);
    }
    free(builds.items);
    return code;
}
