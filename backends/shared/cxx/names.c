/* What a mangled name tells. */
#include "backends/shared/cxx/cxx.h"
#include "base/library.h"

#include <stdlib.h>
#include <string.h>

typedef char *demangler(const char *symbol, char *buffer, size_t *length, int *status);

/* NULL without a C++ run-time library; then only exact symbols and sizes are known. */
static demangler *find_demangler(void) {
    static const char *const NAMES[] = {"libstdc++.so.6", "libc++abi.so.1", NULL};
    static const library_symbol SYMBOL = {"__cxa_demangle", 0, true};
    static demangler *function;
    tl_error ignored;
    void *library = function ? NULL : library_open(NAMES, &ignored);
    if (library)
        library_bind(library, &SYMBOL, 1, &function, &ignored);
    return function;
}

const char *cxx_closing_bracket(const char *open) {
    int depth = 0;
    for (; *open; open++) {
        depth += (strchr("(<[", *open) != NULL) - (strchr(")>]", *open) != NULL);
        if (!depth)
            break;
    }
    return open;
}

cxx_name cxx_demangle(arena *pool, const char *symbol) {
    cxx_name result = {symbol, NULL};
    demangler *demangle = string_starts_with(symbol, "_Z") ? find_demangler() : NULL;
    int status = 0;
    char *full = demangle ? demangle(symbol, NULL, NULL, &status) : NULL;
    char *close = full ? strrchr(full, ')') : NULL, *open = close;
    for (int depth = 0; open && open > full; open--)
        if (!(depth += (*open == ')') - (*open == '(')))
            break;
    const char *name = full && string_starts_with(full, "void ") ? full + strlen("void ") : full;
    if (open && open > name) {
        result.name = arena_copy(pool, name, (size_t)(open - name));
        result.params = arena_copy(pool, open + 1, (size_t)(close - open - 1));
    }
    free(full);
    return result;
}

typedef struct {
    const char *names; /* each between bars */
    param_kind kind;   /* when passed by value */
    dtype element;     /* when pointed to; DTYPE_COUNT where that tells nothing */
} type_family;

/* Plain char and vectors of integers are left without an element: they serve as raw bytes. */
static const type_family FAMILIES[] = {
    {"|float|", PARAM_REAL, DTYPE_F32},
    {"|double|", PARAM_REAL, DTYPE_F64},
    {"|__half|_Float16|half|", PARAM_REAL, DTYPE_F16},
    {"|float2|float3|float4|HIP_vector_type<float, 2u>|HIP_vector_type<float, 4u>|", PARAM_OPAQUE,
     DTYPE_F32},
    {"|double2|double4|HIP_vector_type<double, 2u>|", PARAM_OPAQUE, DTYPE_F64},
    {"|__half2|", PARAM_OPAQUE, DTYPE_F16},
    {"|__nv_bfloat16|__nv_bfloat162|hip_bfloat16|__hip_bfloat16|__hip_bfloat162|", PARAM_OPAQUE,
     DTYPE_BF16},
    {"|signed char|", PARAM_INTEGER, DTYPE_I8},
    {"|unsigned char|", PARAM_INTEGER, DTYPE_U8},
    {"|int|", PARAM_INTEGER, DTYPE_I32},
    {"|unsigned int|", PARAM_INTEGER, DTYPE_U32},
    {"|long|long long|", PARAM_INTEGER, DTYPE_I64},
    {"|bool|char|short|unsigned short|unsigned long|unsigned long long|", PARAM_INTEGER,
     DTYPE_COUNT},
};

static void describe_param(arena *pool, const char *spelling, function_param *param) {
    static const char *const QUALIFIERS[] = {" const", " volatile", " restrict", " __restrict"};
    text type = {0};
    text_append(&type, spelling);
    for (size_t i = 0; i < COUNT_OF(QUALIFIERS); i++)
        text_replace_all(&type, QUALIFIERS[i], "");
    bool pointer = string_ends_with(type.data, "*") || string_ends_with(type.data, "&");
    const char *barred = arena_format(pool, "|%.*s|", (int)type.length - pointer, type.data);
    const type_family *family = NULL;
    for (size_t i = 0; i < COUNT_OF(FAMILIES); i++)
        if (strstr(FAMILIES[i].names, barred))
            family = &FAMILIES[i];
    if (pointer || strstr(type.data, "(*)")) {
        *param = (function_param){.kind = PARAM_BUFFER};
        param->has_element = family && family->element != DTYPE_COUNT;
        param->element = param->has_element ? family->element : DTYPE_F32;
    } else if (family) {
        param->kind = family->kind;
    }
    /* A header cannot spell a bool or a short; the driver takes the low bytes of an int. */
    if (param->kind == PARAM_INTEGER && param->size < 4)
        param->size = 0;
    text_free(&type);
}

void cxx_describe_params(arena *pool, const char *params, function_info *info) {
    string_list types = {0};
    const char *start = params;
    for (const char *c = params; *params; c++) {
        if (*c && strchr("(<[", *c))
            c = cxx_closing_bracket(c);
        if (*c && *c != ',')
            continue;
        ARRAY_PUSH(&types, string_trim(pool, start, (size_t)(c - start)));
        start = c + 1;
        if (!*c)
            break;
    }
    if (types.count == (size_t)info->param_count && types.count <= MAX_ARGS)
        for (size_t i = 0; i < types.count; i++)
            describe_param(pool, types.items[i], &info->params[i]);
    free(types.items);
}
