/* What to do when OpenCL does not work. */
#include "backends/opencl/opencl.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/library.h"

#include <stdlib.h>
#include <string.h>

/* Drivers that are often installed without the file that tells the loader about them. */
static const struct {
    const char *library, *file;
} DRIVERS[] = {
    {"libnvidia-opencl.so", "nvidia.icd"},
    {"libamdocl64.so", "amdocl64.icd"},
    {"libigdrcl.so", "intel.icd"},
    {"libpocl.so", "pocl.icd"},
};

static const char LIBRARY_FOLDERS[] =
    "{/usr/lib{,64,/*-linux-gnu}{,/intel-opencl},/usr/local/nvidia/lib64,/opt/rocm/lib}";

static void advise_on_registration(text *advice) {
    arena pool = {0};
    text registered = {0};
    const char *moved = getenv("OCL_ICD_VENDORS"), *extra = getenv("OCL_ICD_FILENAMES");
    opencl_read_registrations(&pool, OPENCL_VENDORS, &registered);
    if (moved)
        opencl_read_registrations(&pool, moved, &registered);
    text_printf(&registered, "%s %s", moved ? moved : "", extra ? extra : "");
    for (size_t i = 0; i < COUNT_OF(DRIVERS); i++) {
        const char *path = path_matching(
            &pool, arena_format(&pool, "%s/%s*", LIBRARY_FOLDERS, DRIVERS[i].library));
        if (path && !strstr(registered.data, DRIVERS[i].library))
            text_printf(advice,
                        "%s is installed but has no ICD file: write its path into " OPENCL_VENDORS
                        "/%s\n",
                        path, DRIVERS[i].file);
    }
    text_free(&registered);
    arena_free(&pool);
}

static void advise_on_oneapi(text *advice) {
    arena pool = {0};
    const char *libraries = NULL, *driver = path_of_installed(&pool, SYCL_DRIVER);
    tl_error problem;
    if (!sycl_find_compiler(&pool))
        text_append(advice, "for SYCL functions, run " SYCL_INSTALL "\n");
    if (driver && !getenv("OCL_ICD_VENDORS") && !opencl_has_added_driver &&
        !library_open((const char *[]){driver, NULL}, &problem))
        text_printf(advice, "Intel's CPU runtime is installed but does not load: %s\n",
                    problem.message);
    if (!ocloc_find(&pool, &libraries))
        text_append(advice, "to compile for Intel's GPUs without one, run " OCLOC_INSTALL "\n");
    arena_free(&pool);
}

static void advise_on_drivers(const tl_error *problem, text *advice) {
    const char *message = problem ? problem->message : "";
    size_t before = advice->length;
    if (strstr(message, "libOpenCL"))
        text_append(advice, "install the OpenCL loader (the package is ocl-icd-libopencl1)\n");
    advise_on_registration(advice);
    if (strstr(message, "empty log"))
        text_append(advice, "the driver cannot reach its compiler: NVIDIA's needs libnvidia-nvvm "
                            "and libnvidia-ptxjitcompiler, which containers often leave out; PoCL "
                            "needs a linker and a writable cache (POCL_DEBUG=err shows more)\n");
    if (!problem || problem->kind != ERROR_UNAVAILABLE)
        return;
    if (getenv("OCL_ICD_VENDORS"))
        text_printf(advice,
                    "OCL_ICD_VENDORS hides the drivers in " OPENCL_VENDORS ": it is set to '%s'\n",
                    getenv("OCL_ICD_VENDORS"));
    if (advice->length == before || strstr(message, "libOpenCL"))
        text_append(advice, "install your GPU's OpenCL driver, or pocl-opencl-icd for the CPU\n");
}

void opencl_advise(const tl_error *problem, text *advice) {
    advise_on_drivers(problem, advice);
    advise_on_oneapi(advice);
}
