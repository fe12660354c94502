/* Starting the loader, which reads its variables once: with the driver that tlbench-install has
 * installed, and with the layer that lists queues. */
#include "backends/opencl/opencl.h"
#include "backends/shared/toolchain/toolchain.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/library.h"
#include "base/process.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

queue_list_api queue_list;
bool opencl_has_added_driver;

static bool load_layer(arena *pool, tl_error *err) {
    static const library_symbol SYMBOLS[] = {
        {"queue_list_made", offsetof(queue_list_api, made), false},
        {"queue_list_finish", offsetof(queue_list_api, finish), false}};
    const embedded_file *file = embedded_find("backends/opencl/layer/queue_list.so");
    int fd = memfd_create("queue_list.so", MFD_CLOEXEC);
    if (fd < 0 || !fd_write_all(fd, file->data, (size_t)(file->end - file->data)))
        return error_set_kind(err, ERROR_UNAVAILABLE, "cannot make a file in memory: %s",
                              strerror(errno));
    const char *path = arena_format(pool, "/proc/self/fd/%d", fd);
    const char *others = getenv("OPENCL_LAYERS");
    setenv("OPENCL_LAYERS", others && *others ? arena_format(pool, "%s:%s", path, others) : path,
           1);
    void *library = library_open((const char *[]){path, NULL}, err);
    return library && library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &queue_list, err);
}

void opencl_read_registrations(arena *pool, const char *folder, text *all) {
    string_list files = {0};
    tl_error ignored;
    paths_matching(pool, arena_format(pool, "%s/*.icd", folder), &files);
    for (size_t i = 0; i < files.count; i++)
        file_read(files.items[i], 4096, all, &ignored);
    free(files.items);
}

/* NULL where the user has chosen the drivers, or the system has this one. */
static const char *driver_to_add(arena *pool) {
    const char *driver = path_of_installed(pool, SYCL_DRIVER);
    if (!driver || getenv("OCL_ICD_VENDORS") || getenv("OPENCL_VENDOR_PATH"))
        return NULL;
    const char *extra = getenv("OCL_ICD_FILENAMES");
    text registered = {0};
    text_append(&registered, extra ? extra : "");
    opencl_read_registrations(pool, OPENCL_VENDORS, &registered);
    return strstr(text_finish(&registered, pool), "libintelocl") ? NULL : driver;
}

/* Debian's loader takes drivers from one folder only, so it gets one that has the system's too.
 * The driver is loaded first, for it needs a newer C++ library than the others would bring. */
static const char *add_driver(arena *pool) {
    const char *driver = driver_to_add(pool);
    tl_error ignored; /* doctor tells of a driver that does not load */
    const char *folder = driver && dlopen(driver, RTLD_LAZY | RTLD_LOCAL)
                             ? folder_create_temporary(pool, &ignored)
                             : NULL;
    if (!folder)
        return NULL;
    string_list files = {0};
    paths_matching(pool, OPENCL_VENDORS "/*.icd", &files);
    bool ok = file_write_atomic(path_join(pool, folder, "tlbench-sycl.icd"), driver, strlen(driver),
                                0600, &ignored);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = symlink(files.items[i], path_join(pool, folder, path_name(files.items[i]))) == 0;
    free(files.items);
    opencl_has_added_driver = ok && setenv("OCL_ICD_VENDORS", folder, 1) == 0;
    return folder;
}

static bool start_loader(const open_options *options, tl_error *err) {
    /* Khronos's loader cuts the first up in place, and child processes would inherit the stump. */
    static const char *const VARIABLES[] = {"OCL_ICD_FILENAMES", "OCL_ICD_VENDORS",
                                            "OPENCL_LAYERS"};
    const char *before[COUNT_OF(VARIABLES)];
    arena pool = {0};
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
        const char *value = getenv(VARIABLES[i]);
        before[i] = value ? arena_string(&pool, value) : NULL;
    }
    bool ok = !options->hosts_sycl || load_layer(&pool, err);
    const char *folder = ok && !options->sanitize ? add_driver(&pool) : NULL;
    cl_uint count = 0;
    if (ok)
        cl.GetPlatformIDs(0, NULL, &count);
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++)
        environment_set(VARIABLES[i], before[i]);
    folder_remove(folder);
    arena_free(&pool);
    return ok;
}

bool opencl_list_platforms(const open_options *options, cl_platform_id *platforms, cl_uint *count,
                           tl_error *err) {
    static bool started;
    started = started || (opencl_load(err) && start_loader(options, err));
    if (!started)
        return false;
    cl_int status = cl.GetPlatformIDs(MAX_PLATFORMS, platforms, count);
    if (status == CL_PLATFORM_NOT_FOUND_KHR || (status == CL_SUCCESS && !*count))
        return error_set_kind(err, ERROR_UNAVAILABLE, "the OpenCL loader finds no platform");
    *count = MIN(*count, MAX_PLATFORMS);
    return opencl_check(status, ERROR_UNAVAILABLE, "cannot list OpenCL platforms", err);
}
