/* PoCL's own cache. PoCL trusts it, so a file that a power cut left short would fail a kernel. */
#include "backends/opencl/opencl.h"

#include "base/cache.h"

#include <elf.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

static const char SECTION[] = "pocl";
/* Of HH/HASH/program.bc and HH/HASH/KERNEL/SIZES/KERNEL.so, which PoCL renames into place. */
enum { PROGRAM_LEVEL = 3, KERNEL_LEVEL = 5 };
static _Thread_local bool removed_any;

void pocl_cache_adopt(void) {
    arena pool = {0};
    const char *folder = cache_folder(&pool, SECTION);
    if (folder)
        setenv("POCL_CACHE_DIR", folder, 0);
    arena_free(&pool);
}

/* The table of sections comes last. */
static bool is_short_library(const char *path, off_t size) {
    Elf64_Ehdr header;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    bool whole = read(fd, &header, sizeof(header)) == sizeof(header) && header.e_shoff &&
                 header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize <= (uint64_t)size;
    close(fd);
    return !whole;
}

static int remove_if_short(const char *path, const struct stat *info, int type, struct FTW *walk) {
    bool is_short =
        walk->level == PROGRAM_LEVEL
            ? string_equal(path + walk->base, "program.bc") && type == FTW_F && !info->st_size
            : walk->level == KERNEL_LEVEL && string_ends_with(path, ".so") && type == FTW_F &&
                  is_short_library(path, info->st_size);
    removed_any |= is_short && unlink(path) == 0;
    return 0;
}

bool pocl_cache_mend(void) {
    arena pool = {0};
    const char *folder = cache_folder(&pool, SECTION);
    removed_any = false;
    if (folder)
        nftw(folder, remove_if_short, KERNEL_LEVEL + 1, FTW_PHYS);
    arena_free(&pool);
    return removed_any;
}
