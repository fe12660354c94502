/* The ICD loader and its error codes. */
#include "backends/opencl/opencl.h"
#include "base/library.h"

opencl_api cl;

bool opencl_load(tl_error *err) {
    static const char *const NAMES[] = {"libOpenCL.so.1", "libOpenCL.so", NULL};
    static const library_symbol SYMBOLS[] = {
#define X(name) {"cl" #name, offsetof(opencl_api, name), false},
        EACH_OPENCL_SYMBOL(X)
#undef X
    };
    static bool loaded;
    if (loaded)
        return true;
    void *library = library_open(NAMES, err);
    loaded = library && library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &cl, err);
    return loaded;
}

// clang-format off
#define EACH_STATUS(X) \
    X(CL_DEVICE_NOT_FOUND) \
    X(CL_DEVICE_NOT_AVAILABLE) \
    X(CL_COMPILER_NOT_AVAILABLE) \
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE) \
    X(CL_OUT_OF_RESOURCES) \
    X(CL_OUT_OF_HOST_MEMORY) \
    X(CL_PROFILING_INFO_NOT_AVAILABLE) \
    X(CL_MEM_COPY_OVERLAP) \
    X(CL_BUILD_PROGRAM_FAILURE) \
    X(CL_MISALIGNED_SUB_BUFFER_OFFSET) \
    X(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) \
    X(CL_INVALID_VALUE) \
    X(CL_INVALID_DEVICE) \
    X(CL_INVALID_CONTEXT) \
    X(CL_INVALID_COMMAND_QUEUE) \
    X(CL_INVALID_MEM_OBJECT) \
    X(CL_INVALID_BINARY) \
    X(CL_INVALID_BUILD_OPTIONS) \
    X(CL_INVALID_PROGRAM_EXECUTABLE) \
    X(CL_INVALID_KERNEL_NAME) \
    X(CL_INVALID_ARG_INDEX) \
    X(CL_INVALID_ARG_VALUE) \
    X(CL_INVALID_ARG_SIZE) \
    X(CL_INVALID_KERNEL_ARGS) \
    X(CL_INVALID_WORK_GROUP_SIZE) \
    X(CL_INVALID_WORK_ITEM_SIZE) \
    X(CL_INVALID_OPERATION) \
    X(CL_INVALID_BUFFER_SIZE) \
    X(CL_INVALID_GLOBAL_WORK_SIZE)
// clang-format on

static const char *status_name(cl_int status) {
    switch (status) {
#define X(name)                                                                                    \
    case name: return #name;
        EACH_STATUS(X)
#undef X
    default: return "OpenCL error";
    }
}

bool opencl_check(cl_int status, error_kind kind, const char *action, tl_error *err) {
    if (status == CL_SUCCESS)
        return true;
    if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE && kind != ERROR_LOST)
        kind = ERROR_UNSUPPORTED;
    if (status == CL_OUT_OF_HOST_MEMORY)
        kind = ERROR_NO_MEMORY;
    return error_set_kind(err, kind, "%s: %s (%d)", action, status_name(status), status);
}
