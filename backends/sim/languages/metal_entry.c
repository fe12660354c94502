#include "backends/sim/languages/metal_entry.h"

#include "backends/shared/toolchain/toolchain.h"

#include <stdlib.h>
#include <string.h>

#define POSITIONS                                                                                  \
    "thread_position_in_grid threads_per_grid thread_position_in_threadgroup "                     \
    "thread_index_in_threadgroup threads_per_threadgroup dispatch_threads_per_threadgroup "        \
    "threadgroup_position_in_grid threadgroups_per_grid threads_per_simdgroup "                    \
    "thread_execution_width thread_index_in_simdgroup simdgroup_index_in_threadgroup "             \
    "simdgroups_per_threadgroup dispatch_simdgroups_per_threadgroup thread_index_in_quadgroup "    \
    "quadgroup_index_in_threadgroup quadgroups_per_threadgroup "                                   \
    "dispatch_quadgroups_per_threadgroup"
#define KNOWN_ATTRIBUTES POSITIONS " buffer threadgroup function_constant maybe_unused"

static bool is_mark(const metal_declaration *d) {
    return token_is(d->all.first, METAL_ENTRY_MARK);
}

/* Adjacent strings are joined. */
static const char *host_name(arena *pool, const metal_declaration *d) {
    token_span value = metal_attribute_value(metal_attribute(d->all, "host_name"));
    text name = {0};
    for (const token *at = value.first; at < value.end; at++)
        if (at->kind == TOKEN_LITERAL)
            text_append_bytes(&name, at->text + 1, strlen(at->text) - 2);
    return name.length ? text_finish(&name, pool) : (text_free(&name), NULL);
}

/* NULL for what the host cannot launch. */
static const char *public_name(arena *pool, const metal_declaration *d) {
    if (!d->name.first || d->is_template || d->is_other_stage || !(d->body || d->is_instantiation))
        return NULL;
    const char *name = host_name(pool, d);
    if (name || !d->is_kernel)
        return name;
    return arena_format(pool, "%s%s", d->scope, metal_spell(pool, d->name));
}

static bool choose_by_name(const metal_outline *outline, const char *wanted, metal_entry *out,
                           tl_error *err) {
    string_list names = {0};
    ARRAY(const metal_declaration *) kernels = {0};
    bool has_template = false;
    for (size_t i = 0; i < outline->declarations.count; i++) {
        const metal_declaration *d = &outline->declarations.items[i];
        const char *name = public_name(outline->pool, d);
        has_template |=
            d->is_kernel && d->is_template && (!wanted || token_is(d->name.first, wanted));
        if (name) {
            ARENA_PUSH(outline->pool, &names, name);
            ARENA_PUSH(outline->pool, &kernels, d);
        }
    }
    size_t chosen = 0;
    if (has_template && (wanted ? string_list_find(&names, wanted) < 0 : !names.count))
        return error_set_kind(err, ERROR_BUILD,
                              "the kernel is a template: give `entry` one of its host names, or "
                              "its arguments, as in `entry: %s<float>`",
                              wanted ? wanted : "NAME");
    if (!entry_choose(wanted, &names, &chosen, err) || !kernels.items)
        return false;
    out->name = names.items[chosen];
    out->chosen = kernels.items[chosen];
    return true;
}

/* From the last word before any template arguments. */
static token_span unqualified(token_span name) {
    while (name.first + 1 < name.end && !token_is(name.first + 1, "<"))
        name.first++;
    return name;
}

static const char *own_name(token_span name) {
    return name.first < name.end ? unqualified(name).first->text : "";
}

static token_span name_of(const metal_declaration *chosen) {
    token_span all = chosen->all;
    return is_mark(chosen) ? (token_span){all.first + 1, MAX(all.end - 1, all.first + 1)}
                           : chosen->name;
}

static bool find_template(const metal_outline *outline, metal_entry *out, tl_error *err) {
    const char *name = own_name(name_of(out->chosen));
    for (size_t i = 0; i < outline->declarations.count; i++) {
        const metal_declaration *d = &outline->declarations.items[i];
        if (!d->is_template || !d->body || !d->name.first || !string_equal(own_name(d->name), name))
            continue;
        if (out->definition)
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "the simulator lacks kernel templates that share a name, as "
                                  "'%s' does",
                                  name);
        out->definition = d;
    }
    return out->definition ||
           error_set_kind(err, ERROR_BUILD, "entry '%s': the source defines no template '%s'",
                          out->name, name);
}

static bool is_memory(token_span param) {
    for (const token *at = param.first; at < param.end; at++)
        if (token_among(at, "* & device constant threadgroup"))
            return true;
    return false;
}

static bool check_parameter(arena *pool, token_span param, tl_error *err) {
    const token *foreign = metal_other_attribute(param, KNOWN_ATTRIBUTES);
    if (foreign)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the simulator lacks Metal's [[%s]], in the parameter '%s'",
                              foreign->text, metal_spell(pool, param));
    return is_memory(param) || metal_attribute(param, POSITIONS " buffer threadgroup") ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "the simulator lacks parameters that are neither memory nor a position, "
                          "such as '%s'",
                          metal_spell(pool, param));
}

static bool write_entry(arena *pool, const kernel_source *source, metal_entry *out, tl_error *err) {
    text head = {0}, call = {0};
    token_span list = out->definition->params, param = {list.first, list.first};
    size_t passed = 0;
    bool ok = true;
    if (list.end - list.first == 1 && token_is(list.first, "void"))
        list.end = list.first;
    for (int i = 0; ok && param.first < list.end; i++, param.first = ++param.end) {
        while (param.end < list.end && !token_is(param.end, ","))
            param.end = metal_step(param.end, list.end);
        ok = check_parameter(pool, param, err);
        const token *position = metal_attribute(param, POSITIONS);
        const token *declared = metal_declared_name(param);
        text_separate(&call, ", ");
        if (position) {
            text_printf(&call, "__metal::position<__metal_type, %d>(__at.%s())", i, position->text);
            continue;
        }
        bool is_pointer = passed < 64 && source->pointer_args >> passed & 1;
        const char *name = declared ? declared->text : arena_format(pool, "__unnamed%d", i);
        const char *argument =
            arena_format(pool, "__metal::argument<__metal_type, %d, %d>", i, is_pointer);
        text_printf(&head, "%s::passed %s, ", argument, name);
        text_printf(&call, "%s::received(%s)", argument, name);
        passed++;
    }
    out->head_and_body =
        arena_format(pool,
                     "typedef decltype(__metal_kernel) __metal_type; __attribute__((used)) "
                     "void " METAL_ENTRY "(%s__metal::grid __threads) { "
                     "__metal::place __at(__threads); if (__at.exists()) __metal_kernel(%s); }",
                     text_finish(&head, pool), text_finish(&call, pool));
    return ok;
}

bool metal_entry_choose(const metal_outline *outline, const kernel_source *source, metal_entry *out,
                        tl_error *err) {
    size_t count = outline->declarations.count;
    *out = (metal_entry){.name = source->entry};
    if (source->entry && count && is_mark(&outline->declarations.items[count - 1]))
        out->chosen = &outline->declarations.items[count - 1];
    else if (!choose_by_name(outline, source->entry, out, err))
        return false;
    if (out->chosen->body && out->chosen->params.first)
        out->definition = out->chosen;
    return (out->definition || find_template(outline, out, err)) &&
           write_entry(outline->pool, source, out, err);
}

/* The name is given with its scope and its type, for the library or the source may have other
 * functions of that name. An instantiation may also leave template arguments to be deduced. */
const char *metal_entry_text(arena *pool, const metal_entry *entry) {
    const metal_declaration *d = entry->chosen;
    token_span name = name_of(d);
    const char *address = arena_format(pool, "&::%s%s", entry->definition->scope,
                                       metal_spell(pool, unqualified(name)));
    const char *result = d->is_instantiation
                             ? metal_spell(pool, (token_span){d->all.first + 1, name.first})
                             : "void";
    const char *params =
        d->params.first ? arena_format(pool, "(%s)", metal_spell(pool, d->params)) : "";
    if (!is_mark(d))
        address = arena_format(pool, "static_cast<::__metal::same<%s %s> *>(%s)", result, params,
                               address);
    return arena_format(pool, " constexpr auto __metal_kernel = %s; %s", address,
                        entry->head_and_body);
}
