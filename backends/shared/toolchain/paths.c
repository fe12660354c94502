/* Finding installed tools. */
#include "backends/shared/toolchain/toolchain.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

void paths_matching(arena *pool, const char *pattern, string_list *paths) {
    glob_t found = {0};
    if (glob(pattern, GLOB_BRACE, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            ARRAY_PUSH(paths, arena_string(pool, found.gl_pathv[i]));
    globfree(&found);
}

char *path_matching(arena *pool, const char *pattern) {
    string_list paths = {0};
    paths_matching(pool, pattern, &paths);
    char *first = paths.count ? arena_string(pool, paths.items[0]) : NULL;
    free(paths.items);
    return first;
}

void paths_of_installed(arena *pool, const char *path, string_list *paths) {
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data && *data)
        ARRAY_PUSH(paths, arena_format(pool, "%s/tlbench/%s", data, path));
    else if (home)
        ARRAY_PUSH(paths, arena_format(pool, "%s/.local/share/tlbench/%s", home, path));
    ARRAY_PUSH(paths, arena_format(pool, "/var/lib/tlbench/%s", path));
}

const char *path_of_installed(arena *pool, const char *path) {
    string_list paths = {0};
    const char *found = NULL;
    paths_of_installed(pool, path, &paths);
    for (size_t i = 0; !found && i < paths.count; i++)
        found = access(paths.items[i], F_OK) == 0 ? paths.items[i] : NULL;
    free(paths.items);
    return found;
}

char *path_of_code(arena *pool, const void *address) {
    Dl_info place;
    char path[PATH_MAX];
    bool known = dladdr(address, &place) && place.dli_fname && realpath(place.dli_fname, path);
    return arena_string(pool, known ? path : "");
}
