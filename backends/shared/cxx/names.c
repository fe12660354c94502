/* What a mangled name tells. */
#include "backends/shared/cxx/cxx.h"
#include "base/library.h"
#include "base/vector_type.h"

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

/* What a parameter that is passed by value can be, each between bars. */
static const char REALS[] = "|float|double|__half|_Float16|half|";
static const char INTEGERS[] = "|bool|char|signed char|unsigned char|short|unsigned short|int|"
                               "unsigned int|long|unsigned long|long long|unsigned long long|";

/* Plain char and vectors of integers are no dtype's: they serve as raw bytes. */
static bool find_element(const char *barred, dtype *out) {
    for (dtype type = 0; type < DTYPE_COUNT; type++) {
        if (DTYPES[type].demangled && strstr(DTYPES[type].demangled, barred)) {
            *out = type;
            return true;
        }
    }
    return false;
}

/* CUDA's float4, or HIP's HIP_vector_type<float, 4u>. */
static bool find_vector(arena *pool, const text *type, vector_type *out) {
    static const char HIP[] = "HIP_vector_type<";
    const char *comma = strchr(type->data, ',');
    if (!comma || !string_starts_with(type->data, HIP))
        return vector_type_parse(type->data, type->length, out);
    const char *element = type->data + strlen(HIP);
    out->lanes = (int)strtol(comma + 1, NULL, 10);
    return find_element(arena_format(pool, "|%.*s|", (int)(comma - element), element),
                        &out->element);
}

static void describe_param(arena *pool, const char *spelling, function_param *param) {
    static const char *const QUALIFIERS[] = {" const", " volatile", " restrict", " __restrict"};
    text type = {0};
    text_append(&type, spelling);
    for (size_t i = 0; i < COUNT_OF(QUALIFIERS); i++)
        text_replace_all(&type, QUALIFIERS[i], "");
    bool pointer = string_ends_with(type.data, "*") || string_ends_with(type.data, "&");
    const char *barred = arena_format(pool, "|%.*s|", (int)type.length - pointer, type.data);
    dtype element = DTYPE_F32;
    vector_type vector;
    bool has_element = find_element(barred, &element);
    if (pointer || strstr(type.data, "(*)"))
        *param = (function_param){PARAM_BUFFER, .has_element = has_element, .element = element};
    else if (strstr(REALS, barred))
        param->kind = PARAM_REAL;
    else if (strstr(INTEGERS, barred))
        param->kind = PARAM_INTEGER;
    else if (find_vector(pool, &type, &vector))
        *param = (function_param){PARAM_OPAQUE, param->size, .element = vector.element,
                                  .lanes = vector.lanes};
    else if (has_element)
        param->kind = PARAM_OPAQUE;
    /* For a bool or a short, the driver takes the low bytes of an int. */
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
