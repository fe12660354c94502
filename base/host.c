#include "base/host.h"

#include "base/file.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

/* The number after `label` in a small file, or 0. */
static size_t read_figure(const char *path, const char *label) {
    text all = {0};
    tl_error ignored;
    const char *at = file_read(path, 1 << 16, &all, &ignored) ? strstr(all.data, label) : NULL;
    size_t figure = at ? strtoull(at + strlen(label), NULL, 10) : 0;
    text_free(&all);
    return figure;
}

size_t host_available_memory(void) {
    static const int RESOURCES[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_RSS};
    size_t available = read_figure("/proc/meminfo", "MemAvailable:") << 10;
    size_t limits[] = {read_figure("/sys/fs/cgroup/memory.max", ""),
                       read_figure("/sys/fs/cgroup/memory/memory.limit_in_bytes", "")};
    if (!available)
        available = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        available = limits[i] ? MIN(available, limits[i]) : available;
    for (size_t i = 0; i < COUNT_OF(RESOURCES); i++) {
        struct rlimit cap;
        if (getrlimit(RESOURCES[i], &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
            available = MIN(available, (size_t)cap.rlim_cur);
    }
    return available;
}

const char *host_name(arena *pool) {
    char name[256] = "";
    return arena_string(pool, gethostname(name, sizeof(name) - 1) == 0 ? name : "unknown");
}

const char *host_git_commit(arena *pool) {
    static const char *const COMMAND[] = {
        "git",     "--no-optional-locks", "describe",    "--always",
        "--dirty", "--abbrev=40",         "--exclude=*", NULL};
    text output = {0};
    tl_error ignored;
    int code = 0;
    bool ok = process_run(COMMAND, 5, &output, &code, &ignored) && code == 0;
    const char *commit = ok ? string_trim(pool, text_string(&output), output.length) : NULL;
    text_free(&output);
    return commit;
}
