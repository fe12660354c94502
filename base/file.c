#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Appends up to `most_bytes`. `longer` says that there is more, in which case a `whole` file of a
 * known size is not read at all. */
static bool read_up_to(const char *path, size_t most_bytes, bool whole, text *out, bool *longer,
                       tl_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(err, "cannot read %s: %s", path, strerror(errno));
    char block[1 << 16];
    struct stat info;
    bool ok = true;
    *longer = whole && fstat(fd, &info) == 0 && S_ISREG(info.st_mode) &&
              (size_t)info.st_size > most_bytes;
    text_append(out, "");
    for (ssize_t got; ok && !*longer && (got = read(fd, block, sizeof(block))) != 0;) {
        if (got < 0) {
            ok = errno == EINTR || error_set(err, "cannot read %s: %s", path, strerror(errno));
            continue;
        }
        size_t kept = MIN((size_t)got, most_bytes);
        *longer = kept < (size_t)got;
        most_bytes -= kept;
        text_append_bytes(out, block, kept);
    }
    close(fd);
    return ok;
}

bool file_read(const char *path, size_t most_bytes, text *out, tl_error *err) {
    bool longer = false, in_mib = most_bytes >= 1 << 20;
    return read_up_to(path, most_bytes, true, out, &longer, err) &&
           (!longer || error_set(err, "%s is larger than the limit of %zu %s", path,
                                 most_bytes >> (in_mib ? 20 : 10), in_mib ? "MiB" : "KiB"));
}

bool file_read_start(const char *path, size_t most_bytes, text *out, tl_error *err) {
    bool longer = false;
    return read_up_to(path, most_bytes, false, out, &longer, err);
}

bool fd_write_all(int fd, const void *bytes, size_t length) {
    const char *next = bytes;
    while (length) {
        ssize_t written = write(fd, next, length);
        if (written < 0 && errno == EINTR)
            continue;
        if (written < 0)
            return false;
        next += written;
        length -= (size_t)written;
    }
    return true;
}

bool file_write_atomic(const char *path, const void *bytes, size_t length, unsigned mode,
                       tl_error *err) {
    text partial = {0};
    text_printf(&partial, "%s.%d.part", path, (int)syscall(SYS_gettid));
    unlink(partial.data);
    int fd = open(partial.data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    bool ok = fd >= 0 && fd_write_all(fd, bytes, length);
    if (fd >= 0)
        ok = close(fd) == 0 && ok;
    if (!ok || rename(partial.data, path) != 0) {
        ok = error_set(err, "cannot write %s: %s", path, strerror(errno));
        unlink(partial.data);
    }
    text_free(&partial);
    return ok;
}

bool file_exists(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

bool folder_create(const char *path, unsigned mode, tl_error *err) {
    char *prefix = xstrdup(path);
    for (char *c = prefix; *c; c++) {
        if (*c != '/' || c == prefix)
            continue;
        *c = '\0';
        mkdir(prefix, mode); /* a failure here shows in the last step */
        *c = '/';
    }
    free(prefix);
    struct stat info;
    if (mkdir(path, mode) != 0 && errno != EEXIST)
        return error_set(err, "cannot create the folder %s: %s", path, strerror(errno));
    if (stat(path, &info) != 0 || !S_ISDIR(info.st_mode))
        return error_set(err, "%s is not a folder", path);
    return true;
}

bool folder_is_full(const char *path) {
    enum { LEAST_BYTES = 4 << 20, LEAST_FILES = 16 };
    struct statvfs disk;
    return statvfs(path, &disk) == 0 &&
           ((disk.f_blocks &&
             (geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize < LEAST_BYTES) ||
            (disk.f_files && disk.f_favail < LEAST_FILES));
}

const char *folder_for_temporaries(void) {
    const char *folder = getenv("TMPDIR");
    return folder && *folder ? folder : "/tmp";
}

char *folder_create_temporary(arena *pool, tl_error *err) {
    const char *parent = folder_for_temporaries();
    char *path = arena_format(pool, "%s/tlbench-XXXXXX", parent);
    if (mkdtemp(path))
        return path;
    error_set(err, "cannot create a folder in %s: %s", parent, strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
    (void)info, (void)type, (void)walk;
    remove(path);
    return 0;
}

void folder_remove(const char *path) {
    if (path)
        nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

char *path_folder(arena *pool, const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash)
        return arena_string(pool, ".");
    return arena_copy(pool, path, slash == path ? 1 : (size_t)(slash - path));
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_extension(const char *path) {
    const char *dot = strrchr(path_name(path), '.');
    return dot ? dot : "";
}

char *path_join(arena *pool, const char *folder, const char *path) {
    if (path[0] == '/' || string_equal(folder, "."))
        return arena_string(pool, path);
    return arena_format(pool, "%s%s%s", folder, string_ends_with(folder, "/") ? "" : "/", path);
}

char *path_absolute(arena *pool, const char *path) {
    char folder[PATH_MAX];
    return path_join(pool, getcwd(folder, sizeof(folder)) ? folder : ".", path);
}

char *path_resolve(arena *pool, const char *path) {
    enum { MOST_LINKS = 40 };
    char found[PATH_MAX];
    for (int links = 0; links < MOST_LINKS; links++) {
        if (realpath(path, found))
            return arena_string(pool, found);
        ssize_t length = readlink(path, found, sizeof(found));
        if (length < 0)
            break;
        path = path_join(pool, path_folder(pool, path), arena_copy(pool, found, (size_t)length));
    }
    if (string_ends_with(path, "/") && path[1])
        return path_resolve(pool, arena_copy(pool, path, strlen(path) - 1));
    return realpath(path_folder(pool, path), found) ? path_join(pool, found, path_name(path))
                                                    : path_absolute(pool, path);
}

bool path_is_same(const char *a, const char *b) {
    struct stat first, second;
    if (stat(a, &first) == 0 && stat(b, &second) == 0)
        return first.st_dev == second.st_dev && first.st_ino == second.st_ino;
    arena pool = {0};
    bool same = string_equal(path_resolve(&pool, a), path_resolve(&pool, b));
    arena_free(&pool);
    return same;
}

char *path_relative(arena *pool, const char *folder, const char *path) {
    size_t shared = 0;
    for (size_t i = 0;; i++) {
        if ((!folder[i] || folder[i] == '/') && (!path[i] || path[i] == '/'))
            shared = i;
        if (!folder[i] || folder[i] != path[i])
            break;
    }
    text way = {0};
    for (const char *c = folder + shared; *c; c++)
        text_append(&way, *c == '/' && c[1] ? "../" : "");
    text_append(&way, path + shared + strspn(path + shared, "/"));
    text_append(&way, way.length ? "" : ".");
    return text_finish(&way, pool);
}

bool path_is_within(const char *folder, const char *path) {
    arena pool = {0};
    const char *base = path_resolve(&pool, folder);
    const char *spelt = path_relative(&pool, base, path_absolute(&pool, path)),
               *real = path_relative(&pool, base, path_resolve(&pool, path));
    bool within = !strstr(arena_format(&pool, "/%s/", spelt), "/../") ||
                  !string_starts_with(arena_format(&pool, "%s/", real), "../");
    arena_free(&pool);
    return within;
}

bool path_is_users(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && (info.st_uid == geteuid() || info.st_uid == 0);
}

int path_descriptor(const char *path) {
    const char *number = path_name(path);
    if (string_equal(path, "/dev/stdout") || string_equal(path, "/dev/stderr"))
        return string_equal(number, "stdout") ? STDOUT_FILENO : STDERR_FILENO;
    bool is_listed =
        string_starts_with(path, "/dev/fd/") || string_starts_with(path, "/proc/self/fd/");
    return is_listed && *number && strlen(number) < 9 && !number[strspn(number, "0123456789")]
               ? (int)strtol(number, NULL, 10)
               : -1;
}

bool path_is_stream(const char *path) {
    return path_descriptor(path) >= 0 || (access(path, F_OK) == 0 && !file_exists(path));
}

char *path_find_program(arena *pool, const char *name) {
    for (const char *folder = getenv("PATH"); folder && *folder;) {
        size_t length = strcspn(folder, ":");
        char *path = arena_format(pool, "%.*s/%s", (int)length, folder, name);
        if (length && file_exists(path) && access(path, X_OK) == 0)
            return path;
        folder += length + (folder[length] == ':');
    }
    return NULL;
}
