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
