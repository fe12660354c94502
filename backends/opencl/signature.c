/* What the driver tells about a kernel's parameters and limits. */
#include "backends/opencl/opencl.h"

#include <stdlib.h>
#include <string.h>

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

/* DTYPE_COUNT where there is none. */
static dtype element_of(const scalar_type *type) {
    if (!type)
        return DTYPE_COUNT;
    int bits = 8 * (int)type->size;
    return type->kind == PARAM_REAL ? dtype_of_ieee_float(bits)
                                    : dtype_of_integer(bits, type->is_signed);
}

static function_param describe_param(cl_kernel kernel, cl_uint index) {
    function_param param = {.kind = PARAM_OPAQUE};
    cl_kernel_arg_address_qualifier space = 0;
    char type_name[256] = "", name[256] = "";
    if (cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(space), &space,
                            NULL) != CL_SUCCESS)
        return param;
    if (cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_NAME, sizeof(name), name, NULL) ==
        CL_SUCCESS)
        string_copy(param.name, sizeof(param.name), name);
    size_t lanes = 1;
    const scalar_type *type = NULL;
    if (cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof(type_name), type_name,
                            NULL) == CL_SUCCESS)
        type = parse_type(type_name, &lanes);
    if (space == CL_KERNEL_ARG_ADDRESS_LOCAL) {
        param.kind = PARAM_SHARED;
    } else if (space != CL_KERNEL_ARG_ADDRESS_PRIVATE) {
        param.kind = PARAM_BUFFER;
        param.has_element = element_of(type) != DTYPE_COUNT;
        param.element = param.has_element ? element_of(type) : DTYPE_F32;
    } else if (type) {
        param.kind = lanes == 1 ? type->kind : PARAM_OPAQUE;
        param.size = type->size * lanes;
    }
    return param;
}

static bool is_image(cl_kernel kernel, cl_uint index) {
    char type[256] = "";
    return cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_TYPE_NAME, sizeof(type), type, NULL) ==
               CL_SUCCESS &&
           string_ends_with(type, "_t") &&
           (string_starts_with(type, "image") || string_equal(type, "sampler_t"));
}

static bool describe_params(cl_kernel kernel, function_info *info, tl_error *err) {
    cl_uint count = 0;
    if (!opencl_check(cl.GetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL),
                      ERROR_FAILED, "cannot count the kernel's parameters", err))
        return false;
    if (count > MAX_ARGS)
        return error_set_kind(err, ERROR_BUILD, "the kernel has %u parameters; the limit is %d",
                              count, MAX_ARGS);
    info->param_count = (int)count;
    for (cl_uint i = 0; i < count; i++) {
        info->params[i] = describe_param(kernel, i);
        if (is_image(kernel, i))
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "parameter %u is an image or a sampler; only buffers and scalars "
                                  "can be passed",
                                  i + 1);
    }
    return true;
}

bool opencl_describe_kernel(const opencl_device *dev, const opencl_function *function,
                            function_info *info, tl_error *err) {
    size_t fixed[3] = {0};
    cl_ulong shared = 0;
    cl_int status = cl.GetKernelWorkGroupInfo(
        function->kernel, dev->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof(fixed), fixed, NULL);
    if (status == CL_SUCCESS)
        status = cl.GetKernelWorkGroupInfo(function->kernel, dev->id, CL_KERNEL_LOCAL_MEM_SIZE,
                                           sizeof(shared), &shared, NULL);
    if (!opencl_check(status, ERROR_FAILED, "cannot read the kernel's limits", err))
        return false;
    for (int axis = 0; axis < 3; axis++)
        info->local[axis] = (uint32_t)fixed[axis];
    info->shared_bytes = (int64_t)shared;
    info->max_local = (int64_t)function->group_limit;
    int64_t room = dev->base.info.max_shared;
    if (dev->driver == DRIVER_NVIDIA) {
        /* It reports 256 threads for kernels that run with 1024, and a few bytes of its own on
         * top of the local memory, which its compiler has already held to the limit. */
        info->max_local = 0;
        info->shared_bytes = MIN(info->shared_bytes, room);
    }
    if (info->shared_bytes > room)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the kernel needs %lld bytes of local memory; the device has %lld",
                              (long long)shared, (long long)room);
    return describe_params(function->kernel, info, err);
}
