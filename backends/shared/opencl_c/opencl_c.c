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

void opencl_c_write_options(const kernel_source *source, int version, text *options) {
    text_append(options, "-cl-kernel-arg-info");
    /* Without a standard, compilers take the source as OpenCL C 1.2. */
    if (version >= 200 && !source_has_option(source, "-cl-std") &&
        opencl_c_is_after_1_2(source->text))
        text_append(options, version >= 300 ? " -cl-std=CL3.0" : " -cl-std=CL2.0");
    for (size_t i = 0; i < source->option_count; i++) {
        const char *option = source->options[i], *value = strchr(option, '=');
        if (value && strchr(value, ' '))
            text_printf(options, " %.*s=\"%s\"", (int)(value - option), option, value + 1);
        else
            text_printf(options, " %s", option);
    }
}

const char *opencl_c_missing_feature(const device_info *info, bool has_subgroups, const char *code,
                                     const char *log) {
    static const char *const HALF[] = {" half'",        "'half'",   "'half2'",        "'half3'",
                                       "'half4'",       "'half8'",  "'half16'",       "cl_khr_fp16",
                                       "'convert_half", "'as_half", "half precision", NULL};
    static const char *const DOUBLE[] = {"cl_khr_fp64", "__opencl_c_fp64", NULL};
    static const char *const SHUFFLES[] = {"'sub_group_shuffle", "'intel_sub_group_", NULL};
    static const char *const SUBGROUPS[] = {"'sub_group_",         "'intel_sub_group_",
                                            "'get_sub_group_",     "'get_max_sub_group_",
                                            "'get_num_sub_groups", NULL};
    static const char *const LOCAL[] = {"uses too much shared data", "local memory limit exceeded",
                                        "local memory (", NULL};
    arena pool = {0};
    char error[1024];
    const char *line = log_first_error(&pool, log);
    string_copy(error, sizeof(error), line ? line : "");
    arena_free(&pool);
    /* Without the pragma, half arithmetic is an error on any device. */
    bool asks_for_half = strstr(code, "cl_khr_fp16") || strstr(log, "extension 'cl_khr_fp16'");
    if (!info->has_f16 && asks_for_half && string_contains_any(error, HALF))
        return "half arithmetic (cl_khr_fp16)";
    if (!info->has_f64 && string_contains_any(error, DOUBLE))
        return "double arithmetic (cl_khr_fp64)";
    if (!info->has_subgroup_ops && string_contains_any(error, has_subgroups ? SHUFFLES : SUBGROUPS))
        return "subgroup functions";
    return string_contains_any(error, LOCAL) ? "the local memory that the kernel needs" : NULL;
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
