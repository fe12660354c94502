#include "harness/commands/compile.h"

#include "harness/analysis/verdict.h"
#include "harness/commands/described_cases.h"
#include "harness/commands/named_kernels.h"
#include "harness/commands/target_preview.h"

#include <stdlib.h>
#include <string.h>

static bool plan_builds(arena *pool, const compile_request *request, const sweep_points *points,
                        const kernel_list *kernels, uint64_t seed, build_list *builds,
                        tl_error *err) {
    const string_list *names = &request->targets;
    device_info *targets = arena_alloc(pool, names->count, sizeof(device_info));
    unsigned dtypes = request->cases.dtypes;
    bool ok = names->count || error_set(err, "say which targets to compile for, such as sm_90a");
    for (size_t i = 0; ok && i < names->count; i++) {
        if (string_list_find(names, names->items[i]) != (int)i)
            continue;
        ok = target_describe(names->items[i], &targets[i], err);
        for (size_t j = 0; ok && j < kernels->count; j++) {
            const kernel *k = kernels->items[j];
            shape_request wanted = {.k = k,
                                    .device = &targets[i],
                                    .dtypes = dtypes ? k->dtypes & dtypes : k->dtypes,
                                    .effort = check_depth_effort(request->depth)};
            FOR_EACH (point, *points) {
                wanted.fixed = case_new(k->op, seed);
                ok = ok && described_apply(&point.cases, &wanted.fixed, err) &&
                     target_builds_plan(pool, &wanted, builds, err);
            }
        }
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

/* The header's own macros follow those that every build gets. */
static compiled_macro *own_macros(arena *pool, const target_build *b) {
    compiled_macro *macros = arena_alloc(pool, b->k->macro_count, sizeof(*macros));
    const char **values = b->spec.macro_values + b->spec.macro_count - b->k->macro_count;
    for (size_t i = 0; i < b->k->macro_count; i++) {
        const kernel_macro *macro = &b->k->macros[i];
        macros[i] = (compiled_macro){.name = macro->name,
                                     .value = arena_string(pool, values[i]),
                                     .varies = macro->value && macro->value->variables};
    }
    return macros;
}

static compiled_build describe_build(arena *pool, const target_build *b) {
    const char *compiler = compiler_of(b);
    return (compiled_build){
        .k = b->k,
        .target = b->target,
        .is_build = b->is_build,
        .type = b->type,
        .entry = b->is_build ? arena_string(pool, entry_of(b)) : NULL,
        .macro_count = b->is_build ? b->k->macro_count : 0,
        .macros = b->is_build ? own_macros(pool, b) : NULL,
        .status = b->status,
        .compiler = compiler ? arena_string(pool, compiler) : NULL,
        .reason = b->status == BUILD_COMPILED ? NULL : arena_string(pool, b->why.message),
        .log = arena_string(pool, text_string(&b->log)),
        .registers = b->info.registers,
        .shared_bytes = b->info.shared_bytes,
        .spill_bytes = b->info.spill_bytes};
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

/* Each named file, target and dtype needs a build; so does each dtype that a user's header claims
 * on a target. Tells of the first that has none. */
static bool has_omission(const compile_request *request, const kernel_list *kernels,
                         const build_list *builds) {
    for (size_t i = 0; i < kernels->count; i++) {
        if (!any_compiled(builds, (subject){.k = kernels->items[i]})) {
            request_warn(&request->common, "%s could be built for none of the targets",
                         kernels->items[i]->name);
            return true;
        }
    }
    for (const target_build *b = builds->items; b < builds->items + builds->count; b++) {
        if (!any_compiled(builds, (subject){.arch = b->target->arch})) {
            request_warn(&request->common, "nothing was built for %s: %s", b->target->arch,
                         b->why.message);
            return true;
        }
        subject claim = {b->k, b->target->arch, 1U << b->type};
        if (b->is_build && !b->k->builtin && !any_compiled(builds, claim)) {
            request_warn(&request->common, "%s was not built for %s: %s", b->k->name, claim.arch,
                         b->why.message);
            return true;
        }
    }
    for (unsigned dtypes = request->cases.dtypes; dtypes; dtypes &= dtypes - 1) {
        if (!any_compiled(builds, (subject){.dtypes = dtypes & -dtypes})) {
            request_warn(&request->common, "nothing was built in %s",
                         DTYPES[__builtin_ctz(dtypes)].name);
            return true;
        }
    }
    return false;
}

static bool lacks_compiler(const compile_request *request, const build_list *builds) {
    for (const target_build *b = builds->items; b < builds->items + builds->count; b++) {
        if (b->status == BUILD_UNAVAILABLE) {
            request_warn(&request->common, "%s: %s", b->target->arch, b->why.message);
            return true;
        }
    }
    return false;
}

static int judge_builds(const compile_request *request, const kernel_list *kernels,
                        const build_list *builds) {
    objections found = {0};
    for (size_t i = 0; i < builds->count; i++)
        found.failed |= builds->items[i].status == BUILD_BROKEN;
    found.incomplete = !found.failed &&
                       (lacks_compiler(request, builds) || has_omission(request, kernels, builds));
    return verdict_exit_code(found);
}

static void give_builds(const compile_request *request, const build_list *builds,
                        command_outcome *out) {
    out->kind = OUTCOME_BUILDS;
    out->builds =
        (compiled_builds){.count = builds->count,
                          .items = arena_alloc(&out->pool, builds->count, sizeof(compiled_build)),
                          .command = request->common.origin ? request->common.origin : "check"};
    for (size_t i = 0; i < builds->count; i++)
        out->builds.items[i] = describe_build(&out->pool, &builds->items[i]);
}

/* False where the builds say more: one is broken, or there is no launch to show. */
static bool give_preview(const build_list *builds, command_outcome *out) {
    for (size_t i = 0; i < builds->count; i++)
        if (builds->items[i].status == BUILD_BROKEN)
            return false;
    out->kind = OUTCOME_PREVIEW;
    out->preview = target_preview(&out->pool, builds);
    return out->preview.launch_count > 0;
}

command_outcome command_compile(const compile_request *request) {
    command_outcome out = outcome_new(&request->common);
    kernel_list kernels = {0};
    build_list builds = {0};
    sweep_points points = {0};
    uint64_t seed = 0;
    tl_error err;
    destinations_add_inputs(&out.pool, &out.places, &request->kernels.files);
    if (destinations_check(&out.places, &err) &&
        request_seed(&request->common, request->cases.seed, &seed, &err) &&
        named_kernels_load(&out.pool, &request->kernels, &out.places, &kernels, &err) &&
        sweep_points_of(&out.pool, &request->cases, &points, &err) &&
        described_suit(&points, &kernels, &err) &&
        plan_builds(&out.pool, request, &points, &kernels, seed, &builds, &err)) {
        target_builds_compile(&builds);
        out.exit_code = judge_builds(request, &kernels, &builds);
        if (!request->dry_run || !give_preview(&builds, &out))
            give_builds(request, &builds, &out);
    } else {
        outcome_fail(&out, EXIT_USAGE, &err);
    }
    target_builds_free(&builds);
    free(kernels.items);
    return out;
}
