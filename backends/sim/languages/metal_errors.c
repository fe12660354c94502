#include "backends/sim/languages/metal_errors.h"

#include "backends/sim/languages/clang_rewrite.h"

#include <stdlib.h>
#include <string.h>

/* Names that Apple's library or compiler may have, and the simulator lacks. */
#define APPLES_NAME                                                                                \
    "'(_[a-zA-Z_]|(simd|quad|simdgroup|atomic|pack|unpack|packed|is|has|remove|add|make|memory|"   \
    "thread|threadgroup|get|os|mesh|ray|object|render|compute|command|visible|intersection|"       \
    "primitive|instance|vector|matrix|FLT|HALF|BFLT|METAL|M|TARGET|U?INT[0-9]*)_|"                 \
    "texture|depth|sampler|imageblock|tensor|d?extents|cooperative|execution_|raytracing|"         \
    "(metal|mpp|simd|access|coord|filter|address|mesh|determinant|faceforward|reflect|refract|"    \
    "(de)?interleave|decay(_t)?|void_t|common_type(_t)?|negation|swap|move|forward|"               \
    "(bfloat|u?(char|short|int|long)|half|float)([234]x[234]|8|16)|s?rgba?[0-9a-z]*)')"

/* Errors that mean the same with Apple's compiler. */
static const char *const FAULTS[] = {
    "^(expected (';'|'\\)'|'\\]'|'}'|expression)|extraneous closing|invalid (suffix|digit|"
    "preprocessing)|unterminated|#e(lse|lif|ndif) without|too (few|many) arguments|redefinition "
    "of|cannot assign to (variable|return value)|read-only variable|'(break|continue)' statement|"
    "non-void function|void function|duplicate case|subscripted value|array subscript is not)",
    "^(use of undeclared identifier|unknown type name|no template named|no member named) '",
    "^'[^']*' file not found|^static.assert",
};
static const char *const GAPS[] = {
    APPLES_NAME,
    "'(metal|Metal|simd/|TargetConditionals)|__metal::|metal::|bfloat'",
    "^'(c?std[a-z]*|c?limits|c?float|c?math|c?assert)(\\.h)?' file not found",
};

static bool matches_any(const char *message, const char *const *patterns, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (string_matches(message, patterns[i], 0))
            return true;
    return false;
}

/* The notes that go with the first error. */
static const char *notes_of(clang_job *job, const char *error) {
    const char *start = strstr(text_string(&job->out->log), error);
    if (!start)
        return "";
    start += strlen(error);
    const char *next = strstr(start, " error: ");
    return next ? arena_copy(&job->pool, start, (size_t)(next - start)) : start;
}

/* The place of the innermost call in the user's files, for an error in the library. */
static const char *users_place(clang_job *job, const char *error) {
    string_list lines = {0};
    ARENA_PUSH(&job->pool, &lines, error);
    for (char *rest = arena_string(&job->pool, notes_of(job, error)); rest;) {
        const char *line = strsep(&rest, "\n");
        if (strstr(line, ": note: in instantiation"))
            ARENA_PUSH(&job->pool, &lines, line);
    }
    FOR_EACH (line, lines) {
        const char *end = strstr(line, ": ");
        const char *place = arena_copy(&job->pool, line, end ? (size_t)(end - line) : 0);
        if (!is_library_file(place))
            return place;
    }
    return job->request->source->path;
}

static bool is_kernels_fault(clang_job *job, const char *error, const char *message) {
    if (is_library_file(arena_copy(&job->pool, error, strcspn(error, ":"))) ||
        string_matches(notes_of(job, error),
                       PRELUDE_MARK "[^ ]*: note: (candidate|previous|expanded from)", 0))
        return false;
    /* #error is the only one whose line starts so. */
    bool is_users_own = string_matches(notes_of(job, error), "^\n[ 0-9|]*# *error", 0);
    return is_users_own || (matches_any(message, FAULTS, COUNT_OF(FAULTS)) &&
                            !matches_any(arena_copy(&job->pool, message, strcspn(message, ";")),
                                         GAPS, COUNT_OF(GAPS)));
}

bool metal_explain(clang_job *job, tl_error *err) {
    if (error_is_skip(err))
        return false;
    const char *log = text_string(&job->out->log), *error = log_first_error(&job->pool, log);
    const char *mark = error ? strstr(error, "error: ") : NULL;
    if (!mark || err->kind != ERROR_BUILD)
        return error_set_kind(err, ERROR_UNSUPPORTED, "the simulator cannot compile this: %s",
                              error ? error : arena_string(&job->pool, err->message));
    const char *message = mark + strlen("error: "), *rule = strstr(message, "in Metal, ");
    if (rule)
        return error_set_kind(err, ERROR_BUILD, "%s: error: %.*s", users_place(job, error),
                              (int)strcspn(rule, "\""), rule);
    if (string_starts_with(message, "the simulator lacks "))
        return error_set_kind(err, ERROR_UNSUPPORTED, "%s (%s)", message, users_place(job, error));
    if (string_starts_with(error, ENTRY_FILE))
        return error_set_kind(err, ERROR_BUILD, "entry '%s' names no kernel: %s",
                              job->request->source->entry, message);
    if (is_kernels_fault(job, error, message))
        return log_to_error(log, "clang", err);
    return error_set_kind(err, ERROR_UNSUPPORTED, "the simulator cannot compile this: %s", error);
}

/* Variables */

static bool is_set_at_run_time(const ir_symbol *symbol) {
    return symbol && !symbol->is_function && symbol->is_defined && !ir_is_shared(symbol) &&
           strstr(symbol->head, " global ") && !strstr(symbol->head, " constant ");
}

static const ir_symbol *next_mention(const ir_module *module, const char **at) {
    const ir_symbol *found = NULL;
    while (!found && (*at = ir_seek(*at, '@'))) {
        ++*at;
        found = ir_find(module, *at, ir_name_length(*at));
    }
    return found;
}

/* The first to mention it, for the others read it. */
static const ir_symbol *initialiser_of(const ir_module *module, const ir_symbol *variable) {
    FOR_EACH (function, module->symbols)
        for (size_t i = 0; strstr(function->name, "global_var_init") && i < function->body.count;
             i++)
            for (const char *at = function->body.items[i]; at;)
                if (next_mention(module, &at) == variable)
                    return function;
    return NULL;
}

/* Of the call whose function's name starts at `at`. */
static long first_argument(ir_module *module, const char *at) {
    const char *inside = ir_inside(&module->pool, at + ir_name_length(at));
    return strtol(ir_operand_read(module, ir_plain(module, inside)).value, NULL, 10);
}

static bool explain_constant(const clang_job *job, const char *name, long index, tl_error *err) {
    const kernel_source *source = job->request->source;
    for (size_t i = 0; i < source->constant_count; i++)
        if (source->constants[i].id == index)
            return error_set_kind(err, ERROR_BUILD,
                                  "the value %.17g does not fit the function constant '%s'",
                                  source->constants[i].value, name);
    return error_set_kind(err, ERROR_BUILD,
                          "the function constant '%s' has no value; give it one, as in "
                          "`spec: {%ld: 1}`",
                          name, index);
}

static bool explain_variable(clang_job *job, const ir_symbol *variable, int depth, tl_error *err) {
    enum { DEEPEST = 32 };
    const ir_symbol *initialiser = initialiser_of(&job->module, variable), *mentioned;
    const char *name = source_name(&(rewriting){&job->module, .source = job->request->source->text},
                                   variable->name);
    for (size_t i = 0; initialiser && depth < DEEPEST && i < initialiser->body.count; i++) {
        for (const char *at = initialiser->body.items[i];
             at && (mentioned = next_mention(&job->module, &at));) {
            if (strstr(mentioned->name, "function_constant"))
                return explain_constant(job, name, first_argument(&job->module, at), err);
            if (mentioned != variable && is_set_at_run_time(mentioned))
                return explain_variable(job, mentioned, depth + 1, err);
        }
    }
    return error_set_kind(err, ERROR_UNSUPPORTED,
                          "the simulator lacks variables whose value is no constant expression, "
                          "such as '%s'",
                          name);
}

bool metal_check_variables(clang_job *job, ir_symbol *entry, tl_error *err) {
    ir_use(&job->module, entry);
    FOR_EACH (symbol, job->module.symbols)
        if (symbol->is_used && is_set_at_run_time(symbol))
            return explain_variable(job, symbol, 0, err);
    return true;
}
