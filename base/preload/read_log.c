/* A library of its own, which is preloaded into the workers of a kernel's two versions and into
 * all that they start. It logs each path that they try to read, however they came by it. See
 * base/read_log.h. A path that was logged before costs next to nothing, so times stay fair. */
#undef _FORTIFY_SOURCE /* it would define some of these functions inline */
#undef _FILE_OFFSET_BITS

#include "base/preload/read_log.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static void *find_usual(void *_Atomic *kept, const char *name) {
    if (!atomic_load(kept))
        atomic_store(kept, dlsym(RTLD_NEXT, name));
    return atomic_load(kept);
}

/* The function that this library stands in for. */
#define USUAL(name)                                                                                \
    __extension__({                                                                                \
        static void *_Atomic kept;                                                                 \
        (__typeof__(name) *)find_usual(&kept, #name);                                              \
    })

/* It may forget a line, which is then logged twice. */
static bool is_new(const char *line) {
    static _Atomic uint64_t known[4096];
    uint64_t hash = 0xCBF29CE484222325; /* FNV-1a */
    for (; *line; line++)
        hash = (hash ^ (unsigned char)*line) * 0x100000001B3;
    return atomic_exchange(&known[hash % 4096], hash) != hash;
}

/* The log is opened each time, for a program may close any descriptor that it does not know. */
static void log_line(const char *line) {
    const char *log = is_new(line) ? getenv(READ_LOG_VARIABLE) : NULL;
    int flags = O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC;
    int fd = log ? (int)syscall(SYS_openat, AT_FDCWD, log, flags, 0600) : -1;
    if (fd >= 0) {
        syscall(SYS_write, fd, line, strlen(line));
        close(fd);
    }
}

/* Returns its length, or 0 if it cannot be told. */
static size_t name_folder(int folder, char *out) {
    char link[32];
    if (folder == AT_FDCWD)
        return getcwd(out, PATH_MAX) ? strlen(out) : 0;
    snprintf(link, sizeof(link), "/proc/self/fd/%d", folder);
    ssize_t length = readlink(link, out, PATH_MAX);
    return length > 0 ? (size_t)length : 0;
}

static void log_read(int folder, const char *path) {
    char line[2 * PATH_MAX];
    int problem = errno;
    if (!path || !*path || strncmp(path, "/proc/", strlen("/proc/")) == 0)
        return;
    size_t used = *path == '/' ? 0 : name_folder(folder, line);
    snprintf(line + used, sizeof(line) - used, "%s%s\n", used ? "/" : "", path);
    log_line(line);
    errno = problem;
}

static void log_open(int folder, const char *path, int flags) {
    if ((flags & O_ACCMODE) != O_WRONLY && !(flags & (O_TRUNC | O_DIRECTORY)))
        log_read(folder, path);
}

/* Declares `mode`, the argument that follows `flags` only where a file may be made. */
#define TAKE_MODE(flags)                                                                           \
    va_list rest;                                                                                  \
    va_start(rest, flags);                                                                         \
    mode_t mode = (flags)&O_CREAT || ((flags)&O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;  \
    va_end(rest)

/* The C library has each of these with and without "64". Fortified programs call those with "_2".
 */
#define DEFINE_OPENERS(bits)                                                                       \
    int open##bits(const char *path, int flags, ...) {                                             \
        TAKE_MODE(flags);                                                                          \
        log_open(AT_FDCWD, path, flags);                                                           \
        return USUAL(open##bits)(path, flags, mode);                                               \
    }                                                                                              \
    int openat##bits(int folder, const char *path, int flags, ...) {                               \
        TAKE_MODE(flags);                                                                          \
        log_open(folder, path, flags);                                                             \
        return USUAL(openat##bits)(folder, path, flags, mode);                                     \
    }                                                                                              \
    int __open##bits##_2(const char *path, int flags);                                             \
    int __open##bits##_2(const char *path, int flags) {                                            \
        log_open(AT_FDCWD, path, flags);                                                           \
        return USUAL(__open##bits##_2)(path, flags);                                               \
    }                                                                                              \
    int __openat##bits##_2(int folder, const char *path, int flags);                               \
    int __openat##bits##_2(int folder, const char *path, int flags) {                              \
        log_open(folder, path, flags);                                                             \
        return USUAL(__openat##bits##_2)(folder, path, flags);                                     \
    }                                                                                              \
    FILE *fopen##bits(const char *path, const char *how) {                                         \
        log_open(AT_FDCWD, path, *how == 'r' ? O_RDONLY : O_WRONLY);                               \
        return USUAL(fopen##bits)(path, how);                                                      \
    }                                                                                              \
    FILE *freopen##bits(const char *path, const char *how, FILE *stream) {                         \
        log_open(AT_FDCWD, path, *how == 'r' ? O_RDONLY : O_WRONLY);                               \
        return USUAL(freopen##bits)(path, how, stream);                                            \
    }

/* Code that looks for a file in vain may go on without it. */
static int log_if_missed(const char *path, int outcome) {
    if (outcome != 0 && errno == ENOENT)
        log_read(AT_FDCWD, path);
    return outcome;
}

/* Programs that were built for a C library before 2.33 call __xstat. */
#define DEFINE_LOOKERS(bits)                                                                       \
    int stat##bits(const char *path, struct stat##bits *info) {                                    \
        return log_if_missed(path, fstatat##bits(AT_FDCWD, path, info, 0));                        \
    }                                                                                              \
    int __xstat##bits(int version, const char *path, struct stat##bits *info);                     \
    int __xstat##bits(int version, const char *path, struct stat##bits *info) {                    \
        (void)version;                                                                             \
        return log_if_missed(path, fstatat##bits(AT_FDCWD, path, info, 0));                        \
    }

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */
DEFINE_OPENERS()
DEFINE_OPENERS(64)
DEFINE_LOOKERS()
DEFINE_LOOKERS(64)

int access(const char *path, int mode) {
    return log_if_missed(path, USUAL(access)(path, mode));
}

/* The loader searches its caller's paths, so this must end in a tail call, as -O2 makes it. */
void *dlopen(const char *path, int flags) {
    if (path && strchr(path, '/'))
        log_read(AT_FDCWD, path);
    return USUAL(dlopen)(path, flags);
}

static int log_library(struct dl_phdr_info *library, size_t size, void *unused) {
    (void)size, (void)unused;
    if (strchr(library->dlpi_name, '/'))
        log_read(AT_FDCWD, library->dlpi_name);
    return 0;
}

/* The loader opens libraries unseen. Those that stay in a worker are found in its mappings. */
__attribute__((destructor)) static void log_libraries(void) {
    dl_iterate_phdr(log_library, NULL);
}

int dlclose(void *library) {
    log_libraries();
    return USUAL(dlclose)(library);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

__attribute__((constructor)) static void log_program(void) {
    char program[PATH_MAX] = "";
    log_line(READ_LOG_MARK "\n");
    if (readlink("/proc/self/exe", program, sizeof(program) - 1) > 0)
        log_read(AT_FDCWD, program);
    log_libraries();
}
