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
#include <unistd.h>

bool file_read(const char *path, size_t most_bytes, text *out, tl_error *err) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_set(err, "cannot read %s: %s", path, strerror(errno));
    char block[1 << 16];
    size_t total = 0;
    bool ok = true;
    text_append(out, "");
    for (ssize_t got; ok && (got = read(fd, block, sizeof(block))) != 0;) {
        if (got < 0) {
            ok = errno == EINTR || error_set(err, "cannot read %s: %s", path, strerror(errno));
            continue;
        }
        total += (size_t)got;
        if (total > most_bytes)
            ok = error_set(err, "%s is larger than the limit of %zu KiB", path, most_bytes >> 10);
        else
            text_append_bytes(out, block, (size_t)got);
    }
    close(fd);
    return ok;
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
    text_printf(&partial, "%s.%d.part", path, (int)gettid());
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

bool file_overwrite(const char *path, const void *bytes, size_t length) {
    struct stat old;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    bool is_plain = fstat(fd, &old) == 0 && S_ISREG(old.st_mode);
    int refusal = is_plain && length ? posix_fallocate(fd, 0, (off_t)length) : 0;
    bool fits = refusal != ENOSPC && refusal != EDQUOT && refusal != EFBIG;
    bool ok = (!is_plain || ftruncate(fd, fits ? (off_t)length : old.st_size) == 0) && fits &&
              fd_write_all(fd, bytes, length);
    int cause = fits ? errno : refusal;
    if (close(fd) != 0 && ok)
        return false;
    errno = cause;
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
