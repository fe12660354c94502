/* SYCL functions. Their worker keeps its buffers in Intel's unified shared memory, since SYCL's
 * kernels take pointers, and watches every queue that is made in it. */
#include "backends/opencl/opencl.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>

usm_api usm;

bool sycl_open(opencl_device *dev, tl_error *err) {
    bool found = true;
    void *address = NULL;
#define X(name)                                                                                    \
    address = cl.GetExtensionFunctionAddressForPlatform(dev->platform, "cl" #name "INTEL");        \
    memcpy(&usm.name, &address, sizeof(address));                                                  \
    found &= address != NULL;
    EACH_USM_SYMBOL(X)
#undef X
    if (!found)
        return error_set_kind(err, ERROR_UNAVAILABLE, "the driver lacks unified shared memory");
    if (!queue_list.made())
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "SYCL needs an OpenCL loader that takes layers, such as ocl-icd 2.3");
    /* A queue of Level Zero's would not be seen. */
    setenv("ONEAPI_DEVICE_SELECTOR", "opencl:*", 1);
    dev->hosts_sycl = true;
    return true;
}

const char *sycl_find_compiler(arena *pool) {
    const char *own = path_find_program(pool, "icpx");
    return own ? own : path_of_installed(pool, "sycl/env/bin/icpx");
}

static bool find_tools(arena *pool, const kernel_source *source, host_tools *tools, tl_error *err) {
    tools->compiler = !source->compiler               ? sycl_find_compiler(pool)
                      : strchr(source->compiler, '/') ? source->compiler
                                                      : path_find_program(pool, source->compiler);
    if (!tools->compiler)
        return error_set_kind(err, ERROR_UNAVAILABLE, "the compiler %s is not installed%s",
                              source->compiler ? source->compiler : "icpx",
                              source->compiler ? "" : "; run " SYCL_INSTALL);
    const char *bin = path_folder(pool, path_resolve(pool, tools->compiler));
    ARRAY_PUSH(&tools->library_folders, path_join(pool, path_folder(pool, bin), "lib"));
    ARRAY_PUSH(&tools->flags, "-fsycl");
    ARRAY_PUSH(&tools->flags, "-DTLBENCH_SYCL");
    tools->library = "-l:libOpenCL.so.1";
    return true;
}

/* The runtime knows kernels by their names, and would run the first build's for any other. */
static bool is_only_build(const kernel_source *source, tl_error *err) {
    static digest first;
    text unit = {0};
    digest key = {0};
    source_append_unit(&unit, source);
    digest_add(&key, unit.data, unit.length);
    text_free(&unit);
    if (digest_equal(first, (digest){0}))
        first = key;
    return digest_equal(first, key) ||
           error_set_kind(err, ERROR_BUILD, "a worker can hold only one build of SYCL");
}

device_function *sycl_build(opencl_device *dev, const kernel_source *source, function_info *info,
                            text *log, tl_error *err) {
    arena pool = {0};
    host_tools tools = {0};
    device_function *built = is_only_build(source, err) && find_tools(&pool, source, &tools, err)
                                 ? host_build(&dev->base.info, source, &tools, info, log, err)
                                 : NULL;
    /* There the host can reach the tensors, and what it did to them during a hold would be free. */
    if (built && dev->base.info.on_cpu)
        ((host_function *)built)->holds.broken = MOST_BROKEN_HOLDS;
    arena_free(&pool);
    return built;
}

bool sycl_has_other_queues(const opencl_device *dev) {
    return dev->hosts_sycl && queue_list.made() > 1;
}

bool sycl_wait(const opencl_device *dev, const batch *work, tl_error *err) {
    if (!dev->hosts_sycl)
        return true;
    bool ok = host_finish(work, err);
    return opencl_check(queue_list.finish(dev->queue), ERROR_LOST, "the launch faulted", err) && ok;
}
