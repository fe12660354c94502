/* Clang declares a built-in function when it meets it, under a mangled name. For each such name
 * this writes a C++ function that calls a template of the preludes. So of some ten thousand
 * overloads, only those in use are ever compiled. */
#include "backends/sim/languages/opencl_builtins.h"

#include <ctype.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDING "(_rt[eznp])?$"
#define COLLECTIVE "(reduce|scan_inclusive|scan_exclusive)"
#define OPERATION "(add|sub|mul|min|max|and|or|xor|xchg|exchange|inc|dec)"

/* The struct for a function's name. The first row that fits counts. */
static const struct {
    const char *pattern, *replacement;
} FAMILIES[] = {
    {"^convert_([a-z]+)[0-9]*(_sat)?" ROUNDING, "cl_convert<cl_$1, flag$2, mode$3>"},
    {"^vload(a?)(_half)?[0-9]*$", "cl_vload<flag$1>"},
    {"^vstore(a?)(_half)?[0-9]*" ROUNDING, "cl_vstore<flag$1, mode$3>"},
    {"^(native|half|fast)_(.*)", "cl_$2"},
    {"^dot_(acc_sat_)?4x8packed_([su])([su])_", "cl_packed_dot<flag$2, flag$3>"},
    {"^atom(ic)?_"
     "(add|sub|min|max|and|or|xor|xchg|inc|dec)$",
     "cl_old_atomic<op_$2>"},
    {"^atomic_(fetch_)?" OPERATION "(_explicit)?$", "cl_atomic<op_$2>"},
    {"^(atomic_.*)_explicit$", "cl_$1"},
    {"^sub_group_" COLLECTIVE "_" OPERATION "$", "with_all_lanes<cl_collect<kind_$1, op_$2>>"},
    {"^sub_group_(non_uniform|clustered)_" COLLECTIVE "(_logical)?_" OPERATION "$",
     "cl_collect$3<kind_$2, op_$4>"},
    {"^work_group_" COLLECTIVE "_" OPERATION "$", "cl_group_collect<kind_$1, op_$2>"},
    {"^intel_sub_group_block_(read|write)", "cl_block_$1"},
    {"^async_work_group_(strided_)?copy$", "cl_async_copy"},
    {"(.*)", "cl_$1"},
};

static const char *struct_for(arena *pool, const char *name) {
    regmatch_t groups[5];
    const char *replacement = NULL;
    for (size_t i = 0; !replacement; i++) {
        regex_t pattern;
        const char *row = FAMILIES[i].pattern;
        if (isalpha((unsigned char)row[1]) && row[1] != *name) /* spares most of the work */
            continue;
        regcomp(&pattern, row, REG_EXTENDED);
        if (!regexec(&pattern, name, COUNT_OF(groups), groups, 0))
            replacement = FAMILIES[i].replacement;
        regfree(&pattern);
    }
    text out = {0};
    for (const char *c = replacement; *c; c++) {
        const regmatch_t *group = *c == '$' ? &groups[*++c - '0'] : NULL;
        if (!group)
            text_append_bytes(&out, c, 1);
        else if (group->rm_so >= 0)
            text_append_bytes(&out, name + group->rm_so, (size_t)(group->rm_eo - group->rm_so));
    }
    return text_finish(&out, pool);
}

/* Mangled types. The C++ library's reader numbers the repeated ones otherwise than clang does. */

typedef struct {
    arena *pool;
    const char *at;
    string_list seen; /* that S_, S0_ and so on stand for */
} mangled_reader;

static const char *take_name(mangled_reader *in) {
    char *name = NULL;
    size_t length = strtoul(in->at, &name, 10);
    length = strnlen(name, length);
    in->at = name + length;
    return arena_copy(in->pool, name, length);
}

static const char *remember(mangled_reader *in, const char *type) {
    ARENA_PUSH(in->pool, &in->seen, type);
    return type;
}

static const char *take_type(mangled_reader *in);

/* After the P. The address space is left to the caller, and the qualifiers are dropped. */
static const char *take_target(mangled_reader *in) {
    if (string_starts_with(in->at, "U3AS"))
        in->at += strnlen(in->at, strlen("U3AS1"));
    in->at += strspn(in->at, "rVK");
    return remember(in, take_type(in)); /* qualified by its space, even where that is not spelled */
}

/* Of a pointer, it gives what that points to. */
static const char *take_type(mangled_reader *in) {
    static const char *const SCALARS[][2] = {
        {"c", "cl_char"}, {"a", "cl_char"}, {"h", "u8"},       {"s", "short"}, {"t", "u16"},
        {"i", "int"},     {"j", "u32"},     {"l", "s64"},      {"m", "u64"},   {"f", "float"},
        {"d", "double"},  {"b", "bool"},    {"Dh", "cl_half"}, {"v", "char"}};
    for (size_t i = 0; i < COUNT_OF(SCALARS); i++) {
        if (string_starts_with(in->at, SCALARS[i][0])) {
            in->at += strlen(SCALARS[i][0]);
            return SCALARS[i][1];
        }
    }
    if (isdigit((unsigned char)*in->at))
        return remember(in, string_starts_with(take_name(in), "memory_") ? "int" : "char");
    char mark = *in->at, *rest = NULL;
    in->at += mark != '\0';
    if (mark == 'P')
        return remember(in, take_target(in));
    if (mark == 'U') { /* _Atomic */
        take_name(in);
        return remember(in, take_type(in));
    }
    size_t number = strtoul(in->at + (mark == 'D' && *in->at), &rest, 10);
    bool has_number = rest != in->at;
    in->at = rest + (*rest != '\0');
    if (mark == 'D')
        return remember(in, arena_format(in->pool, "vec<%s, %zu>", take_type(in), number));
    return number + has_number < in->seen.count ? in->seen.items[number + has_number] : "void";
}

static const char *result_type(arena *pool, const ir_type *type) {
    static const char *const INTEGERS[] = {
        [1] = "cl_char", [2] = "short", [4] = "int", [8] = "s64"};
    if (type->kind == IR_VECTOR)
        return arena_format(pool, "vec<%s, %zu>", result_type(pool, type->element), type->count);
    if (type->kind == IR_INTEGER && type->size <= 8)
        return string_equal(type->spelling, "i1") ? "bool" : INTEGERS[type->size];
    if (type->kind == IR_REAL)
        return arena_format(pool, "cl_%s", type->spelling);
    return type->kind == IR_POINTER ? "char *" : "void";
}

static void write_definition(clang_job *job, const ir_symbol *function, text *out) {
    mangled_reader in = {&job->pool, function->name + strlen("_Z"), {0}};
    const char *called = struct_for(&job->pool, take_name(&in));
    const char *result = result_type(&job->pool, ir_result_type(&job->module, function));
    ir_operands params = ir_params(&job->module, function);
    if (string_equal(called, "cl_async_copy") && params.count)
        called = params.items[0].type->space == 3 ? "cl_async_copy<true>" : "cl_async_copy<false>";
    text_printf(out, "extern \"C\" __attribute__((device)) %s %s(", result, function->name);
    for (size_t i = 0; i < params.count; i++) {
        const ir_type *type = params.items[i].type;
        bool is_events =
            string_ends_with(in.at, "9ocl_event") && *in.at == 'P' && i + 1 == params.count;
        const char *spelling = take_type(&in);
        if (type->kind == IR_POINTER && type->space)
            spelling = arena_format(&job->pool, "pointer<%s, %d>", spelling, type->space);
        else if (type->kind == IR_POINTER)
            spelling = arena_format(&job->pool, "%s %s", spelling, is_events ? "**" : "*");
        text_printf(out, "%s%s a%zu", i ? ", " : "", spelling, i);
    }
    text_printf(out, ") { return apply<%s, %s>(", result, called);
    for (size_t i = 0; i < params.count; i++)
        text_printf(out, "%sa%zu", i ? ", " : "", i);
    text_append(out, "); }\n");
}

static int by_name(const void *a, const void *b) {
    return strcmp((*(ir_symbol *const *)a)->name, (*(ir_symbol *const *)b)->name);
}

/* In one order, so that kernels that use the same functions share an entry of the cache. */
static bool write_unit(clang_job *job, text *unit, tl_error *err) {
    ARRAY(ir_symbol *) needed = {0};
    FOR_EACH (symbol, job->module.symbols)
        if (symbol->is_used && !symbol->is_defined && string_starts_with(symbol->name, "_Z"))
            ARENA_PUSH(&job->pool, &needed, symbol);
    if (needed.count)
        qsort(needed.items, needed.count, sizeof(ir_symbol *), by_name);
    text_append(unit, "#include <opencl_groups.inc>\nusing namespace __sim;\n");
    FOR_EACH (function, needed) {
        if (strstr(function->name, "ocl_image") || strstr(function->name, "ocl_sampler"))
            return error_set_kind(err, ERROR_UNSUPPORTED, "the simulator lacks images");
        write_definition(job, function, unit);
    }
    return true;
}

bool opencl_add_builtins(clang_job *job, ir_symbol *entry, tl_error *err) {
    string_list words = {0};
    clang_add_cxx_words(job, &words);
    clang_add_words(job, &words,
                    "-std=c++20 -S -emit-llvm -O2 -fno-vectorize -fno-slp-vectorize -nostdinc "
                    "-ffp-contract=off -fno-crash-diagnostics");
    text unit = {0}, code = {0};
    ir_use(&job->module, entry);
    bool ok = write_unit(job, &unit, err) && clang_run_own(job, &words, unit.data, &code, err);
    if (ok)
        ir_read(&job->module, text_string(&code), true);
    FOR_EACH (symbol, job->module.symbols)
        symbol->is_used = false; /* what the definitions use is yet to be marked */
    text_free(&unit);
    text_free(&code);
    return ok;
}
