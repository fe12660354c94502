#include "base/read_log.h"

#include "base/embedded.h"
#include "base/file.h"
#include "base/preload/read_log.h"

#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_MAP = 64 << 20 };

/* In memory, for a folder might forbid programs or have a name that LD_PRELOAD cannot spell. If
 * that fails, the log lacks its mark. */
static int logging_library = -1;

static void make_logging_library(void) {
    const embedded_file *file = embedded_find("base/preload/read_log.so");
    logging_library = memfd_create("read_log.so", MFD_CLOEXEC);
    fd_write_all(logging_library, file->data, (size_t)(file->end - file->data));
}

void read_log_environment(arena *pool, const char *log, const char *preloaded,
                          string_list *variables) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_logging_library);
    ARRAY_PUSH(variables, arena_format(pool, READ_LOG_VARIABLE "=%s", log));
    ARRAY_PUSH(variables, arena_format(pool, "LD_PRELOAD=%s /proc/%d/fd/%d",
                                       preloaded ? preloaded : "", (int)getpid(), logging_library));
}

void read_log_add_mappings(const char *log, int pid) {
    arena pool = {0};
    text map = {0}, lines = {0};
    tl_error ignored; /* a process that has died maps nothing */
    file_read(arena_format(&pool, "/proc/%d/maps", pid), LARGEST_MAP, &map, &ignored);
    for (char *rest = text_finish(&map, &pool); rest;) {
        const char *path = strchr(strsep(&rest, "\n"), '/');
        if (path)
            text_printf(&lines, "%s\n", path);
    }
    int fd = open(log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd >= 0) {
        fd_write_all(fd, lines.data, lines.length);
        close(fd);
    }
    text_free(&lines);
    arena_free(&pool);
}
