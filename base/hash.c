#include "base/hash.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

void digest_add(digest *sum, const void *bytes, size_t length) {
    XXH128_hash_t piece = XXH3_128bits(length ? bytes : "", length);
    uint64_t both[4] = {sum->low, sum->high, piece.low64, piece.high64};
    XXH128_hash_t folded = XXH3_128bits(both, sizeof(both));
    *sum = (digest){folded.low64, folded.high64};
}

void digest_add_string(digest *sum, const char *string) {
    digest_add(sum, string, string ? strlen(string) : 0);
}

bool digest_equal(digest a, digest b) {
    return a.low == b.low && a.high == b.high;
}

digest_name digest_hex(digest sum) {
    digest_name name;
    snprintf(name.hex, sizeof(name.hex), "%016" PRIx64 "%016" PRIx64, sum.high, sum.low);
    return name;
}

void digest_add_file_stamp(digest *sum, const char *path) {
    struct stat info;
    char real[PATH_MAX];
    digest_add_string(sum, path && realpath(path, real) ? real : path);
    if (path && stat(path, &info) == 0) {
        const int64_t stamp[] = {info.st_size, info.st_mtim.tv_sec, info.st_mtim.tv_nsec};
        digest_add(sum, stamp, sizeof(stamp));
    }
}
