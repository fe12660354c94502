#include "backends/shared/opencl_c/opencl_c.h"

#include "backends/shared/toolchain/scalars.h"
#include "backends/shared/toolchain/toolchain.h"

#include <stdlib.h>
#include <string.h>

bool opencl_c_is_after_1_2(const char *code) {
    static const char *const WORDS[] = {"sub_group",
                                        "work_group_reduce",
                                        "work_group_scan",
                                        "work_group_broadcast",
                                        "work_group_barrier",
                                        "memory_order_",
                                        NULL};
    return string_contains_any(code, WORDS);
}

typedef struct {
    const char *name;
    size_t size;
    param_kind kind;
    bool is_signed;
} scalar_type;

static const scalar_type SCALARS[] = {
    {"float", 4, PARAM_REAL, true},      {"half", 2, PARAM_REAL, true},
    {"double", 8, PARAM_REAL, true},     {"char", 1, PARAM_INTEGER, true},
    {"uchar", 1, PARAM_INTEGER, false},  {"short", 2, PARAM_INTEGER, true},
    {"ushort", 2, PARAM_INTEGER, false}, {"int", 4, PARAM_INTEGER, true},
    {"uint", 4, PARAM_INTEGER, false},   {"long", 8, PARAM_INTEGER, true},
    {"ulong", 8, PARAM_INTEGER, false},
};

/* Reads "float", "uint4" or "half8*". NULL for a struct or a typedef. */
static const scalar_type *parse_type(const char *name, size_t *lanes) {
    for (size_t i = 0; i < COUNT_OF(SCALARS); i++) {
        if (!string_starts_with(name, SCALARS[i].name))
            continue;
        char *rest = NULL;
        size_t count = strtoul(name + strlen(SCALARS[i].name), &rest, 10);
        *lanes = count == 3 ? 4 : MAX(count, 1);
        if (rest[strspn(rest, " *")] == '\0' && *lanes <= 16)
            return &SCALARS[i];
    }
    return NULL;
}

bool opencl_c_count_params(size_t count, function_info *info, tl_error *err) {
    if (count > MAX_ARGS)
        return error_set_kind(err, ERROR_BUILD, "the kernel has %zu parameters; the limit is %d",
                              count, MAX_ARGS);
    info->param_count = (int)count;
    return true;
}

bool opencl_c_describe_param(int index, param_kind passed, const char *type_name, const char *name,
                             function_info *info, tl_error *err) {
    function_param param = {.kind = passed};
    string_copy(param.name, sizeof(param.name), name);
    size_t lanes = 1;
    const scalar_type *type = parse_type(type_name, &lanes);
    dtype element = type ? dtype_of_scalar(type->kind, type->size, type->is_signed) : DTYPE_COUNT;
    if (passed == PARAM_BUFFER) {
        param.has_element = element != DTYPE_COUNT;
        param.element = param.has_element ? element : DTYPE_F32;
    } else if (passed == PARAM_OPAQUE && type) {
        param.kind = lanes == 1 ? type->kind : PARAM_OPAQUE;
        param.size = type->size * lanes;
        param.lanes = lanes == 1 ? 0 : strchr(type_name, '3') ? 3 : (int)lanes;
        param.element = element;
    }
    info->params[index] = param;
    if (string_matches(type_name, "^(image.*|sampler)_t$", 0))
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "parameter %d is an image or a sampler; only buffers and scalars "
                              "can be passed",
                              index + 1);
    return true;
}
