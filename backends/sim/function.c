#include "backends/sim/function.h"

#include "backends/sim/languages/registry.h"

#include <stdlib.h>
#include <string.h>

static const char *keep_string(arena *pool, const char *string) {
    return string ? arena_string(pool, string) : NULL;
}

static const char *const *keep_strings(arena *pool, const char *const *strings, size_t count) {
    const char **kept = arena_alloc(pool, count + 1, sizeof(*kept));
    for (size_t i = 0; i < count; i++)
        kept[i] = keep_string(pool, strings[i]);
    return kept;
}

static kernel_source keep_source(arena *pool, kernel_source source) {
    source_macro *macros = arena_alloc(pool, source.macro_count + 1, sizeof(*macros));
    spec_constant *constants = arena_alloc(pool, source.constant_count + 1, sizeof(*constants));
    for (size_t i = 0; i < source.macro_count; i++)
        macros[i] = (source_macro){keep_string(pool, source.macros[i].name),
                                   keep_string(pool, source.macros[i].value)};
    for (size_t i = 0; i < source.constant_count; i++)
        constants[i] = source.constants[i];
    source.macros = macros;
    source.constants = constants;
    source.path = keep_string(pool, source.path);
    source.text = arena_copy(pool, source.text, source.size);
    source.entry = keep_string(pool, source.entry);
    source.compiler = keep_string(pool, source.compiler);
    source.include_folders = keep_strings(pool, source.include_folders, source.include_count);
    source.options = keep_strings(pool, source.options, source.option_count);
    return source;
}

static program *translate(const device_function *function, const device_info *usual, bool literal,
                          compiled_kernel *out, tl_error *err) {
    device_info target = *usual;
    if (function->source.subgroup_size)
        target.subgroup_size = function->source.subgroup_size;
    if (!function->front->translate(&(translation_request){&target, &function->source, literal},
                                    out, err))
        return NULL;
    program_request request = {text_string(&out->binary),
                               text_string(&out->symbol),
                               function->source.path,
                               (int)target.subgroup_size,
                               function->front->is_lockstep,
                               out->info.binds_by_kind,
                               function->front->needs_all_at_barriers ||
                                   function->source.was_portable,
                               function->front->declares_coherence};
    return program_load(&request, err);
}

device_function *function_build(const device_info *target, const kernel_source *source,
                                function_info *info, text *log, tl_error *err) {
    const front_end *front = front_end_for(source->language);
    if (!front) {
        error_record(err, ERROR_UNSUPPORTED, "the simulator does not run %s",
                     LANGUAGES[source->language].name);
        return NULL;
    }
    device_function *function = xcalloc(1, sizeof(*function));
    compiled_kernel compiled = {0};
    function->front = front;
    function->source = keep_source(&function->pool, *source);
    function->optimised = translate(function, target, false, &compiled, err);
    text_append(log, text_string(&compiled.log));
    if (function->optimised) {
        compiled.info.shared_bytes = function->optimised->static_shared_end - FIRST_SHARED_OFFSET;
        compiled.info.watches_loops = true;
        *info = function->info = compiled.info;
    } else {
        function_free(function);
        function = NULL;
    }
    compiled_kernel_free(&compiled);
    return function;
}

program *function_program(device_function *function, const device_info *target, bool literal,
                          tl_error *err) {
    if (!literal || !function->front->has_literal_build)
        return function->optimised;
    if (!function->literal && !function->why_no_literal.message[0]) {
        compiled_kernel compiled = {0};
        function->literal = translate(function, target, true, &compiled, &function->why_no_literal);
        compiled_kernel_free(&compiled);
    }
    if (!function->literal)
        error_record(err, ERROR_UNSUPPORTED, "it does not build without optimisation: %s",
                     function->why_no_literal.message);
    return function->literal;
}

bool function_borrow_shapes(device_function *function, const device_info *target) {
    const array_list *own = &function->optimised->shared;
    bool has_changed = false, is_due = !function->has_borrowed_shapes;
    tl_error ignored; /* then indices stay flat */
    function->has_borrowed_shapes = true;
    for (program_array *array = own->items; is_due && array < own->items + own->count; array++) {
        if (!array->bytes || array->element_bytes)
            continue;
        const program *literal = function_program(function, target, true, &ignored);
        if (!literal)
            break;
        FOR_EACH (known, literal->shared) {
            if (known.shape.rank > 1 && known.bytes == array->bytes &&
                string_equal(known.name, array->name)) {
                array->shape = known.shape;
                array->element_bytes = known.element_bytes;
                has_changed = true;
            }
        }
    }
    return has_changed;
}

void function_free(device_function *function) {
    if (!function)
        return;
    program_free(function->optimised);
    program_free(function->literal);
    arena_free(&function->pool);
    free(function->host);
    free(function);
}
