/* Finding installed tools. */
#include "backends/shared/toolchain/toolchain.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdlib.h>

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

char *path_of_code(arena *pool, const void *address) {
    Dl_info place;
    char path[PATH_MAX];
    bool known = dladdr(address, &place) && place.dli_fname && realpath(place.dli_fname, path);
    return arena_string(pool, known ? path : "");
}
