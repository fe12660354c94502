/* The OpenCL backend. */
#include "backends/opencl/opencl.h"

const backend opencl_backend = {
    .name = "opencl",
    .languages = OPENCL_LANGUAGES,
    .enumerate = opencl_enumerate,
    .open = opencl_open,
    .close = opencl_close,
    .allocate = opencl_allocate,
    .release = opencl_release,
    .write = opencl_write,
    .read = opencl_read,
    .build = opencl_build,
    .unload = opencl_unload,
    .run = opencl_run,
    .describe_arch = ocloc_describe_arch,
    .compile = ocloc_compile,
    .advise = opencl_advise,
    .mend_cache = pocl_cache_mend,
    .sanitizer = &opencl_sanitizer,
};
