#include "base/host.h"

#include "base/file.h"
#include "base/process.h"

#include <stdint.h>
#include <stdio.h>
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

/* Where a version of cgroups keeps its figures. */
typedef struct {
    const char *line; /* in /proc/self/cgroup, before the process's path */
    const char *root, *limit, *usage;
    const char *cached[2]; /* in memory.stat: what is used, but is given back on demand */
} cgroup_layout;

static const cgroup_layout CGROUP_LAYOUTS[] = {
    {"0::",
     "/sys/fs/cgroup",
     "memory.max",
     "memory.current",
     {"\ninactive_file ", "\nactive_file "}},
    {":memory:",
     "/sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     "memory.usage_in_bytes",
     {"\ntotal_inactive_file ", "\ntotal_active_file "}},
};

static size_t room_under(size_t limit, size_t used) {
    return limit - MIN(used, limit);
}

static size_t room_in_cgroup(arena *pool, const cgroup_layout *layout, const char *path) {
    const char *folder = arena_format(pool, "%s%s", layout->root, path);
    size_t limit = read_figure(path_join(pool, folder, layout->limit), "");
    if (!limit)
        return SIZE_MAX;
    size_t used = read_figure(path_join(pool, folder, layout->usage), "");
    for (size_t i = 0; i < COUNT_OF(layout->cached); i++)
        used = room_under(used,
                          read_figure(path_join(pool, folder, "memory.stat"), layout->cached[i]));
    return room_under(limit, used);
}

/* The least room in the process's cgroup and in those above it. */
static size_t room_in_cgroups(const cgroup_layout *layout) {
    arena pool = {0};
    text own = {0};
    tl_error ignored;
    file_read("/proc/self/cgroup", 1 << 16, &own, &ignored);
    const char *line = strstr(text_string(&own), layout->line),
               *start = line ? line + strlen(layout->line) : "";
    char *path = arena_copy(&pool, start, strcspn(start, "\n"));
    size_t room = room_in_cgroup(&pool, layout, path);
    for (char *slash; (slash = strrchr(path, '/'));) {
        *slash = '\0';
        size_t above = room_in_cgroup(&pool, layout, path);
        room = MIN(room, above);
    }
    text_free(&own);
    arena_free(&pool);
    return room;
}

size_t host_available_memory(void) {
    static const int RESOURCES[] = {RLIMIT_AS, RLIMIT_DATA, RLIMIT_RSS};
    size_t available = read_figure("/proc/meminfo", "MemAvailable:") << 10;
    if (!available)
        available = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < COUNT_OF(CGROUP_LAYOUTS); i++) {
        size_t room = room_in_cgroups(&CGROUP_LAYOUTS[i]);
        available = MIN(available, room);
    }
    for (size_t i = 0; i < COUNT_OF(RESOURCES); i++) {
        struct rlimit cap;
        if (getrlimit(RESOURCES[i], &cap) == 0 && cap.rlim_cur != RLIM_INFINITY)
            available = MIN(available, (size_t)cap.rlim_cur);
    }
    return available;
}

size_t host_room_under_ulimits(long process) {
    static const struct {
        int resource;
        const char *label;
    } LIMITS[] = {{RLIMIT_AS, "VmPeak:"}, {RLIMIT_DATA, "VmData:"}};
    char path[48];
    size_t room = SIZE_MAX;
    snprintf(path, sizeof(path), "/proc/%ld/status", process);
    for (size_t i = 0; i < COUNT_OF(LIMITS); i++) {
        struct rlimit cap;
        if (getrlimit(LIMITS[i].resource, &cap) != 0 || cap.rlim_cur == RLIM_INFINITY)
            continue;
        size_t left = room_under((size_t)cap.rlim_cur, read_figure(path, LIMITS[i].label) << 10);
        room = MIN(room, left);
    }
    return room;
}

size_t host_memory_kills(void) {
    return read_figure("/proc/vmstat", "\noom_kill ");
}

/* Its id, the tick at which it started, and the boot's id. A zombie has no name. */
static const char *name_process(arena *pool, long id) {
    enum { FIELDS_BEFORE_START = 20 };
    text status = {0}, boot = {0};
    tl_error gone;
    const char *field = file_read(arena_format(pool, "/proc/%ld/stat", id), 4096, &status, &gone)
                            ? strrchr(status.data, ')')
                            : NULL;
    field = field && !string_starts_with(field, ") Z") ? field : NULL;
    for (int i = 0; field && i < FIELDS_BEFORE_START; i++)
        field = strchr(field + 1, ' ');
    file_read("/proc/sys/kernel/random/boot_id", 64, &boot, &gone);
    const char *name = field ? arena_format(pool, "%ld %llu %.36s", id, strtoull(field, NULL, 10),
                                            text_string(&boot))
                             : "";
    text_free(&status);
    text_free(&boot);
    return name;
}

const char *host_process(arena *pool) {
    return name_process(pool, getpid());
}

bool host_process_lives(const char *name) {
    arena pool = {0};
    bool lives = *name && string_equal(name, name_process(&pool, strtol(name, NULL, 10)));
    arena_free(&pool);
    return lives;
}

const char *host_name(arena *pool) {
    char name[256] = "";
    return arena_string(pool, gethostname(name, sizeof(name) - 1) == 0 ? name : "unknown");
}

/* Not `git describe --dirty`, which rewrites the user's index. */
const char *host_git_commit(arena *pool) {
    static const char *const COMMAND[] = {"git",
                                          "--no-optional-locks",
                                          "status",
                                          "--porcelain=v2",
                                          "--branch",
                                          "--no-ahead-behind",
                                          "--untracked-files=no",
                                          NULL};
    static const char LABEL[] = "# branch.oid ";
    text output = {0};
    tl_error ignored;
    int code = 0;
    const char *id = process_run(COMMAND, 5, &output, &code, &ignored) && code == 0
                         ? strstr(text_string(&output), LABEL)
                         : NULL;
    int digits = id ? (int)strspn(id += strlen(LABEL), "0123456789abcdef") : 0;
    bool dirty = false; /* headings start with #, and changed files follow */
    for (const char *end = id; end && (end = strchr(end, '\n')) && end[1]; end++)
        dirty |= end[1] != '#';
    const char *commit =
        digits ? arena_format(pool, "%.*s%s", digits, id, dirty ? "-dirty" : "") : NULL;
    text_free(&output);
    return commit;
}

bool host_uses_avx2(void) {
#ifdef __x86_64__
    return !string_equal(getenv("TLBENCH_CPU_LEVEL"), "base") && __builtin_cpu_supports("avx2") &&
           __builtin_cpu_supports("fma"); /* every such processor has F16C too */
#else
    return false;
#endif
}
