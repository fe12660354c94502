#include "harness/load/foreign_files.h"

#include "base/cache.h"
#include "base/file.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool foreign_is_installed(arena *pool, const char *root, const char *path) {
    static const char *const PARTS[] = {"/site-packages/", "/dist-packages/", ".egg-info/",
                                        ".dist-info/"};
    bool found = path_is_same(path, "/proc/self/exe");
    for (size_t i = 0; i < COUNT_OF(PARTS); i++)
        found |= strstr(path, PARTS[i]) != NULL;
    for (const char *folder = path_folder(pool, path_absolute(pool, path));
         !found && strlen(folder) > 1 && !path_is_within(folder, root);
         folder = path_folder(pool, folder))
        found = file_exists(path_join(pool, folder, "pyvenv.cfg")) ||
                file_exists(path_join(pool, folder, "conda-meta/history"));
    return found;
}

/* A folder that holds the whole work tree says nothing about a file in it. */
static bool sets_apart(const char *folder, const char *root, const char *path) {
    return folder && *folder && path_is_within(folder, path) && !path_is_within(folder, root);
}

bool foreign_is_cached(arena *pool, const char *root, const char *path) {
    static const char *const AT_HOME[] = {".cache", ".triton", ".nv"};
    static const char *const VARIABLES[] = {
        "XDG_CACHE_HOME",          "TRITON_CACHE_DIR", "TRITON_HOME",
        "TORCHINDUCTOR_CACHE_DIR", "CUDA_CACHE_PATH",  "POCL_CACHE_DIR",
        "MESA_SHADER_CACHE_DIR",   "CCACHE_DIR",       "TMPDIR"};
    const char *home = getenv("HOME");
    bool found = strstr(path, "/.git/") || sets_apart(cache_root(pool), root, path);
    for (size_t i = 0; home && i < COUNT_OF(AT_HOME); i++)
        found = found || sets_apart(path_join(pool, home, AT_HOME[i]), root, path);
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++)
        found = found || sets_apart(getenv(VARIABLES[i]), root, path);
    return found;
}
