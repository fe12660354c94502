/* check --compile-only: its flags, its table and JSON, and its exit code. */
#include "harness/cli/cli.h"

#include "harness/engine/target_builds.h"
#include "harness/report/layout.h"

#include <string.h>

enum { LOG_LINES = 20 };

static const char *const BUILD_STATUS_NAMES[] = {"compiled", "build_error", "skip", "unavailable"};

static bool plan_target(options *o, const kernel_list *kernels, const device_info *target,
                        const run_settings *settings, unsigned dtypes, build_list *builds,
                        tl_error *err) {
    bool ok = true;
    for (size_t i = 0; ok && i < kernels->count; i++) {
        const kernel *k = kernels->items[i];
        shape_request wanted = {.k = k,
                                .device = target,
                                .fixed = case_new(k->op, settings->seed),
                                .dtypes = dtypes ? k->dtypes & dtypes : k->dtypes,
                                .effort = o->thorough ? EFFORT_THOROUGH
                                          : o->quick  ? EFFORT_QUICK
                                                      : EFFORT_NORMAL};
        ok = cli_apply_sets(o, &wanted.fixed, err) &&
             target_builds_plan(&o->pool, &wanted, builds, err);
    }
    return ok;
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
        if (!only_varying || (macro->value && macro->value->variables))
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

/* A part of the builds. What is left out does not narrow it. */
typedef struct {
    const kernel *k;
    const char *arch;
    unsigned dtypes;
} subject;

static bool any_compiled(const build_list *builds, subject wanted) {
    for (const target_build *b = builds->items; b < builds->items + builds->count; b++)
        if (b->status == BUILD_COMPILED && (!wanted.k || b->k == wanted.k) &&
            (!wanted.arch || string_equal(b->target->arch, wanted.arch)) &&
            (!wanted.dtypes || wanted.dtypes >> b->type & 1))
            return true;
    return false;
}

/* Each named file and dtype needs a build; so does each dtype that a user's header claims
 * on a target. Tells of the first that has none. */
static bool has_omission(const kernel_list *kernels, unsigned dtypes, const build_list *builds) {
    for (size_t i = 0; i < kernels->count; i++) {
        if (!any_compiled(builds, (subject){.k = kernels->items[i]})) {
            cli_warn("%s could be built for none of the targets", kernels->items[i]->name);
            return true;
        }
    }
    for (const target_build *b = builds->items; b < builds->items + builds->count; b++) {
        subject claim = {b->k, b->target->arch, 1U << b->type};
        if (b->is_build && !b->k->builtin && !any_compiled(builds, claim)) {
            cli_warn("%s was not built for %s: %s", b->k->name, claim.arch, b->why.message);
            return true;
        }
    }
    for (; dtypes; dtypes &= dtypes - 1) {
        if (!any_compiled(builds, (subject){.dtypes = dtypes & -dtypes})) {
            cli_warn("nothing was built in %s", DTYPES[__builtin_ctz(dtypes)].name);
            return true;
        }
    }
    return false;
}

static int exit_code(const kernel_list *kernels, unsigned dtypes, const build_list *builds) {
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
    return has_omission(kernels, dtypes, builds) ? EXIT_NOT_RUN : EXIT_PASSED;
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
    unsigned dtypes = 0;
    bool ok = reject_running_flags(o, &err) && cli_dtypes(o, &dtypes, &err) &&
              cli_settings(o, RUN_KIND_CHECK, &settings, &err);
    for (size_t i = 0; ok && i < o->archs.count; i++)
        if (string_list_find(&o->archs, o->archs.items[i]) == (int)i)
            ok = target_describe(o->archs.items[i], &targets[i], &err) &&
                 plan_target(o, kernels, &targets[i], &settings, dtypes, &builds, &err);
    if (ok)
        target_builds_compile(&builds);
    int code = ok ? exit_code(kernels, dtypes, &builds) : cli_fail(EXIT_USAGE, &err);
    if (ok) {
        print_builds(o, &builds, &out);
        code = cli_write_builds(o, builds_json(&builds), &out, code);
    }
    target_builds_free(&builds);
    return code;
}
