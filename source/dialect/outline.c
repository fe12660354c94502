#include "source/dialect/outline.h"

#include <stdlib.h>
#include <string.h>

/* Names that some target keeps for itself and the dialect does not. */
static const char RESERVED[] =
    /* GLSL */
    "active asm atomic_uint attribute buffer cast centroid class coherent common external filter "
    "fixed flat highp in inout input interface invariant layout lowp main mediump namespace "
    "noinline noperspective out output partition patch precise precision public readonly resource "
    "restrict sample sampler shared smooth subroutine superp template texture this uniform using "
    "varying writeonly discard packed row_major column_major devicecoherent nonprivate "
    /* OpenCL C */
    "complex constant event_t generic global half imaginary kernel local pipe private quad "
    "read_only read_write uchar ulong ushort vec_step write_only "
    /* CUDA and HIP */
    "alignas alignof and bitand bitor blockDim blockIdx catch compl concept delete explicit export "
    "friend gridDim mutable new not operator or protected requires threadIdx throw try typeid "
    "typename virtual warpSize xor "
    /* Library functions that a kernel, a buffer or a shared array might be named after */
    "all any clock cross degrees distance div dot erf fract gamma index j0 j1 jn length mad mix "
    "mod nan norm normalize prefetch radians reflect remainder rotate saturate select "
    "shuffle sign signbit sincos smoothstep step time transpose inverse y0 y1 yn";

/* These, followed by a digit, are vector and matrix types somewhere. */
static const char RESERVED_STEMS[] = "bool bvec char dim dmat double dvec float fvec half hvec int "
                                     "ivec long mat short uchar uint ulong ushort uvec vec";

static const char SCALAR_TYPES[] = "float f32 double f64 int i32 uint u32";

static bool is_native_vector(const token *name) {
    char stem[8];
    size_t length = strcspn(name->text, "0123456789");
    if (length >= sizeof(stem) || token_is(name, "float4"))
        return false;
    string_copy(stem, length + 1, name->text);
    return token_among(&(token){.text = stem}, RESERVED_STEMS) &&
           token_among(&(token){.text = name->text + length},
                       "1 2 3 4 8 16 2x2 2x3 2x4 3x2 3x3 3x4 4x2 4x3 4x4");
}

bool outline_name_clashes(const outline *file, const token *name) {
    if (token_among(name, RESERVED) || is_native_vector(name))
        return true;
    /* Any file-level name may be some target's library function. x, y, z and w are lanes. */
    for (size_t i = 0; name->text[1] && i < file->definitions.count; i++)
        if (token_is(name, file->definitions.items[i].name->text))
            return true;
    return false;
}

bool outline_starts_shared(const token *at) {
    return !at->directive && token_is(at, "shared") && token_next(at)->kind == TOKEN_NAME;
}

static bool expect(const token **at, const char *spelling, const char *where, tl_error *err) {
    if ((*at)->directive)
        return token_error(*at, err, "a directive cannot stand inside a kernel's signature");
    if (!token_is(*at, spelling))
        return token_error(*at, err, "expected '%s' %s, not '%s'", spelling, where, (*at)->text);
    *at = token_next(*at);
    return true;
}

static bool read_type(const token *at, dtype of_case, outline_param *param, tl_error *err) {
    if (param->access && token_among(at, "T real")) {
        param->type = token_is(at, "T") || of_case == DTYPE_F64 ? of_case : DTYPE_F32;
        return dtype_spelled(param->type, LANGUAGE_PORTABLE).type ||
               token_error(at, err, "T would be %s, which the portable dialect lacks",
                           DTYPES[of_case].name);
    }
    bool may_be_type = param->access || token_among(at, SCALAR_TYPES);
    for (dtype type = 0; may_be_type && type < DTYPE_COUNT; type++) {
        const char *spelling = dtype_spelled(type, LANGUAGE_PORTABLE).type;
        if (spelling && (token_is(at, spelling) || token_is(at, DTYPES[type].name))) {
            param->type = type;
            return true;
        }
    }
    if (at->directive)
        return token_error(at, err, "a directive cannot stand inside a kernel's signature");
    if (param->access)
        return token_error(
            at, err,
            "'%s' is no element type: use T, real, float, int, uint, or a dtype such "
            "as f16 or f8e4m3",
            at->text);
    return token_error(at, err,
                       "'%s' cannot start a parameter: write a buffer as 'in T x[]', with in, out "
                       "or inout, and a scalar as int, uint, float or double",
                       at->text);
}

static bool read_param(const token **at, dtype of_case, outline_param *param, tl_error *err) {
    if (token_among(*at, "in out inout"))
        param->access = (*at)++;
    if (!read_type(*at, of_case, param, err))
        return false;
    param->name = token_next(*at);
    *at = token_next(param->name);
    if (param->name->kind != TOKEN_NAME)
        return token_error(param->name, err,
                           "expected a parameter's name, not '%s'; a buffer is 'in T x[]'",
                           param->name->text);
    if (param->access)
        return expect(at, "[", "after a buffer's name", err) && expect(at, "]", "after '['", err);
    if (token_is(*at, "["))
        return token_error(*at, err, "the buffer '%s' needs in, out or inout", param->name->text);
    return true;
}

static bool read_kernel(const token *at, dtype of_case, outline_kernel *kernel, tl_error *err) {
    kernel->start = at++;
    if (!expect(&at, "void", "after 'kernel'", err))
        return false;
    if (at->kind != TOKEN_NAME)
        return token_error(at, err, "expected the kernel's name, not '%s'", at->text);
    kernel->name = at++;
    if (!expect(&at, "(", "after the kernel's name", err))
        return false;
    while (!token_is(at, ")")) {
        if (kernel->param_count == MAX_ARGS)
            return token_error(at, err, "more than %d parameters", MAX_ARGS);
        if ((kernel->param_count && !expect(&at, ",", "or ')' after a parameter", err)) ||
            !read_param(&at, of_case, &kernel->params[kernel->param_count++], err))
            return false;
    }
    kernel->open = ++at;
    if (!expect(&at, "{", "after the parameters", err))
        return false;
    while (at->kind != TOKEN_END && at->depth > 0)
        at++;
    kernel->close = at;
    return token_is(at, "}") || token_error(kernel->open, err, "this '{' is never closed");
}

static void note_definition(const token *at, outline *out) {
    const token *second = token_next(at), *third = token_next(second);
    if (at->kind != TOKEN_NAME || second->kind != TOKEN_NAME)
        return;
    if (token_is(at, "const") && third->kind == TOKEN_NAME)
        ARRAY_PUSH(&out->definitions, (outline_definition){DEFINITION_CONSTANT, at, third});
    else if (token_is(at, "struct") && token_is(third, "{"))
        ARRAY_PUSH(&out->definitions, (outline_definition){DEFINITION_STRUCT, at, second});
    else if (token_is(third, "("))
        ARRAY_PUSH(&out->definitions, (outline_definition){DEFINITION_FUNCTION, at, second});
}

static bool check_token(const token *at, bool in_kernel, tl_error *err) {
    const token *second = token_next(at);
    if (outline_starts_shared(at) && (!in_kernel || at->depth != 1))
        return token_error(at, err, "declare shared memory at the top level of a kernel's body");
    if (token_is(at, "(") && token_among(second, "float double real int uint") &&
        token_is(token_next(second), ")") && !at->directive)
        return token_error(at, err, "write a cast as %s(x)", second->text);
    if (!at->directive && token_among(at, "static inline unsigned typedef long short char"))
        return token_error(at, err, "the portable dialect has no '%s'", at->text);
    return true;
}

static bool check_buffer_use(const token *at, const outline_kernel *kernel, tl_error *err) {
    for (int i = 0; i < kernel->param_count; i++) {
        const outline_param *param = &kernel->params[i];
        if (!param->access || !token_is(at, param->name->text))
            continue;
        if (token_is(at + 1, "[") && !token_is(at - 1, "."))
            return token_error(at, err, "reach the buffer '%s' through load and store", at->text);
        if (token_is(param->access, "in") && token_is(at - 1, "(") &&
            token_among(at - 2, "store store4 store_piece store_u16 store_u32 atomic_add"))
            return token_error(at, err, "'%s' is declared 'in' and cannot be written", at->text);
    }
    return true;
}

static bool add_kernel(const token *start, dtype of_case, arena *pool, outline *out,
                       tl_error *err) {
    outline_kernel kernel = {.params = arena_alloc(pool, MAX_ARGS, sizeof(outline_param))};
    if (!read_kernel(start, of_case, &kernel, err))
        return false;
    for (size_t i = 0; i < out->kernels.count; i++)
        if (token_is(kernel.name, out->kernels.items[i].name->text))
            return token_error(kernel.name, err,
                               "the kernel '%s' is defined twice; put #if inside its body",
                               kernel.name->text);
    for (const token *at = kernel.open; at < kernel.close; at++)
        if (!check_token(at, true, err) || !check_buffer_use(at, &kernel, err))
            return false;
    ARRAY_PUSH(&out->kernels, kernel);
    return true;
}

static bool choose_entry(const kernel_source *source, outline *out, tl_error *err) {
    text names = {0};
    for (size_t i = 0; i < out->kernels.count; i++) {
        const outline_kernel *kernel = &out->kernels.items[i];
        if (source->entry ? token_is(kernel->name, source->entry) : out->kernels.count == 1)
            out->entry = kernel;
        text_separate(&names, ", ");
        text_append(&names, kernel->name->text);
    }
    if (!out->kernels.count)
        error_record(err, ERROR_BUILD, "%s: there is no 'kernel void name(...)'", source->path);
    else if (!out->entry && source->entry)
        error_record(err, ERROR_BUILD, "%s: there is no kernel '%s', only %s", source->path,
                     source->entry, names.data);
    else if (!out->entry)
        error_record(err, ERROR_BUILD, "%s: `entry` must choose one of %s", source->path,
                     names.data);
    text_free(&names);
    return out->entry != NULL;
}

bool outline_read(const kernel_source *source, const token_list *tokens, arena *pool, outline *out,
                  tl_error *err) {
    int parentheses = 0;
    for (const token *at = tokens->items; at->kind != TOKEN_END; at++) {
        if (at->directive)
            continue;
        bool file_level = !at->depth && !parentheses;
        if (file_level && token_is(at, "kernel")) {
            if (!add_kernel(at, source->dtype, pool, out, err))
                return false;
            at = out->kernels.items[out->kernels.count - 1].close;
            continue;
        }
        if (!check_token(at, false, err))
            return false;
        if (file_level)
            note_definition(at, out);
        if (!at->depth)
            parentheses += token_is(at, "(") - token_is(at, ")");
    }
    return choose_entry(source, out, err);
}

void outline_free(outline *file) {
    free(file->kernels.items);
    free(file->definitions.items);
}
