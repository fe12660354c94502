#include "backends/shared/wgpu/api.h"

#include "backends/shared/toolchain/toolchain.h"
#include "base/file.h"
#include "base/library.h"

#include <stdio.h>
#include <stdlib.h>

#define HOW_TO_INSTALL "`tlbench-install webgpu`"

wgpu_functions wgpu;
static char version[48];

const char *wgpu_find(arena *pool, tl_error *err) {
    const char *chosen = getenv("TLBENCH_WGPU"), *found = NULL;
    if (chosen && *chosen) {
        if (file_exists(chosen))
            return path_absolute(pool, chosen);
        error_record(err, ERROR_UNAVAILABLE,
                     "TLBENCH_WGPU=%s names no file; unset it, and install wgpu-native "
                     "with " HOW_TO_INSTALL,
                     chosen);
        return NULL;
    }
    string_list paths = {0};
    paths_of_installed(pool, "webgpu/wgpu/resources/libwgpu_native-release.so", &paths);
    FOR_EACH (path, paths)
        found = found || !file_exists(path) ? found : path;
    free(paths.items);
    if (!found)
        error_record(err, ERROR_UNAVAILABLE,
                     "for WGSL and WebGPU, install wgpu-native with " HOW_TO_INSTALL);
    return found;
}

static bool bind_functions(void *library, const char *path, tl_error *err) {
#define SYMBOL(result, name, ...) {"wgpu" #name, offsetof(wgpu_functions, name), false},
    static const library_symbol SYMBOLS[] = {EACH_WGPU_FUNCTION(SYMBOL)};
    if (!library_bind(library, SYMBOLS, 1, &wgpu, err))
        return error_set_kind(err, ERROR_UNAVAILABLE, "%s is not wgpu-native", path);
    uint32_t number = wgpu.GetVersion();
    if (number >> 24 != WGPU_MAJOR_VERSION)
        return error_set_kind(err, ERROR_UNAVAILABLE,
                              "%s is wgpu-native %u, and tlbench needs version %d, "
                              "which " HOW_TO_INSTALL " installs",
                              path, number >> 24, WGPU_MAJOR_VERSION);
    if (!library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &wgpu, err))
        return error_prefix(err, "%s", path);
    snprintf(version, sizeof(version), "wgpu-native %u.%u.%u.%u", number >> 24, number >> 16 & 255,
             number >> 8 & 255, number & 255);
    return true;
}

bool wgpu_load(tl_error *err) {
    if (*version)
        return true;
    arena pool = {0};
    const char *path = wgpu_find(&pool, err);
    void *library = path ? library_open((const char *[]){path, NULL}, err) : NULL;
    bool loaded = library && bind_functions(library, path, err);
    if (library && !loaded)
        err->is_installed = true;
    arena_free(&pool);
    return loaded;
}

const char *wgpu_version(void) {
    return version;
}
