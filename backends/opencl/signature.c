/* What the driver tells about a kernel's parameters and limits. */
#include "backends/opencl/opencl.h"
#include "backends/shared/opencl_c/opencl_c.h"

#include <stdio.h>

enum { LONGEST_NAME = 256 };

static void read_name(cl_kernel kernel, cl_uint index, cl_kernel_arg_info which, char *name) {
    if (cl.GetKernelArgInfo(kernel, index, which, LONGEST_NAME, name, NULL) != CL_SUCCESS)
        *name = '\0';
}

static bool describe_param(cl_kernel kernel, cl_uint index, function_info *info, tl_error *err) {
    cl_kernel_arg_address_qualifier space = 0;
    char type_name[LONGEST_NAME] = "", name[LONGEST_NAME] = "";
    if (cl.GetKernelArgInfo(kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof(space), &space,
                            NULL) != CL_SUCCESS)
        return opencl_c_describe_param((int)index, PARAM_OPAQUE, "", "", info, err);
    read_name(kernel, index, CL_KERNEL_ARG_NAME, name);
    read_name(kernel, index, CL_KERNEL_ARG_TYPE_NAME, type_name);
    param_kind passed = space == CL_KERNEL_ARG_ADDRESS_LOCAL     ? PARAM_SHARED
                        : space == CL_KERNEL_ARG_ADDRESS_PRIVATE ? PARAM_OPAQUE
                                                                 : PARAM_BUFFER;
    return opencl_c_describe_param((int)index, passed, type_name, name, info, err);
}

static bool describe_params(cl_kernel kernel, function_info *info, tl_error *err) {
    cl_uint count = 0;
    bool ok =
        opencl_check(cl.GetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof(count), &count, NULL),
                     ERROR_FAILED, "cannot count the kernel's parameters", err) &&
        opencl_c_count_params(count, info, err);
    for (cl_uint i = 0; ok && i < count; i++)
        ok = describe_param(kernel, i, info, err);
    return ok;
}

static bool lacks_size(const function_param *param) {
    return param->kind == PARAM_OPAQUE && !param->size;
}

void opencl_write_size_probes(cl_kernel kernel, const function_info *info, text *code) {
    for (int i = 0; i < info->param_count; i++) {
        char type[LONGEST_NAME] = "";
        if (lacks_size(&info->params[i]) &&
            cl.GetKernelArgInfo(kernel, (cl_uint)i, CL_KERNEL_ARG_TYPE_NAME, sizeof(type), type,
                                NULL) == CL_SUCCESS)
            text_printf(code,
                        "\n__attribute__((reqd_work_group_size(sizeof(%s), 1, 1))) "
                        "__kernel void tlbench_size_%d(void) {}\n",
                        type, i);
    }
}

void opencl_read_size_probes(const opencl_device *dev, cl_program program, function_info *info) {
    for (int i = 0; i < info->param_count; i++) {
        char name[32];
        size_t sizes[3] = {0};
        snprintf(name, sizeof(name), "tlbench_size_%d", i);
        cl_kernel probe =
            lacks_size(&info->params[i]) ? cl.CreateKernel(program, name, NULL) : NULL;
        if (!probe)
            continue;
        cl.GetKernelWorkGroupInfo(probe, dev->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof(sizes),
                                  sizes, NULL);
        info->params[i].size = sizes[0];
        cl.ReleaseKernel(probe);
    }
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
