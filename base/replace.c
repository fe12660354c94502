#include "base/replace.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *beside(arena *pool, const char *path, const char *ending) {
    return path_join(pool, path_folder(pool, path),
                     arena_format(pool, ".%.200s.tlbench-%s", path_name(path), ending));
}

static bool close_after(int fd, bool ok) {
    int cause = errno;
    if (close(fd) != 0 && ok)
        return false;
    errno = cause;
    return ok;
}

/* Makes a new file with the owner and the mode of `like`, which may be NULL. */
static bool create(const char *path, const struct stat *like, const void *bytes, size_t length) {
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, like ? 0600 : 0666);
    if (fd < 0)
        return false;
    bool alike = !like || (fchown(fd, like->st_uid, like->st_gid) == 0 &&
                           fchmod(fd, like->st_mode & 0777) == 0);
    return close_after(fd, alike && fd_write_all(fd, bytes, length) && fsync(fd) == 0);
}

/* Claims the room first, so that a file that cannot grow keeps its contents. */
static bool write_in_place(const char *path, const void *bytes, size_t length) {
    struct stat old;
    int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (fd < 0)
        return false;
    bool is_plain = fstat(fd, &old) == 0 && S_ISREG(old.st_mode);
    int refusal = is_plain && length ? posix_fallocate(fd, 0, (off_t)length) : 0;
    bool fits = refusal != ENOSPC && refusal != EDQUOT && refusal != EFBIG;
    bool ok = (!is_plain || ftruncate(fd, fits ? (off_t)length : old.st_size) == 0) && fits &&
              fd_write_all(fd, bytes, length);
    errno = fits ? errno : refusal;
    return close_after(fd, ok);
}

/* A file may be writable and still not replaceable: it is another user's, its folder is read-only,
 * or it is mounted into a container. */
static bool is_irreplaceable(int cause) {
    return cause == EACCES || cause == EPERM || cause == EROFS || cause == EBUSY || cause == EINVAL;
}

bool replace_begin(const char *path) {
    if (path_is_stream(path))
        return true;
    arena pool = {0};
    struct stat old;
    const char *real = path_resolve(&pool, path), *partial = beside(&pool, real, "part"),
               *previous = beside(&pool, real, "previous");
    bool ok = true;
    if (stat(real, &old) != 0) {
        ok = create(real, NULL, "", 0);
    } else if (old.st_size) {
        unlink(partial);
        ok = (create(partial, &old, "", 0) && rename(real, previous) == 0 &&
              rename(partial, real) == 0) ||
             (is_irreplaceable(errno) && truncate(real, 0) == 0);
        int cause = errno;
        unlink(partial);
        errno = cause;
    }
    arena_free(&pool);
    return ok;
}

bool replace_finish(const char *path, const void *bytes, size_t length) {
    if (path_descriptor(path) >= 0)
        return fd_write_all(path_descriptor(path), bytes, length);
    if (path_is_stream(path))
        return write_in_place(path, bytes, length);
    arena pool = {0};
    struct stat old;
    const char *real = path_resolve(&pool, path), *previous = beside(&pool, real, "previous"),
               *partial = beside(&pool, real, arena_format(&pool, "%d.part", (int)getpid()));
    bool exists = stat(real, &old) == 0;
    unlink(partial);
    bool ok =
        (create(partial, exists ? &old : NULL, bytes, length) && rename(partial, real) == 0) ||
        (is_irreplaceable(errno) && write_in_place(real, bytes, length));
    int cause = errno;
    unlink(partial);
    if (ok)
        unlink(previous);
    else if (exists && !old.st_size)
        rename(previous, real);
    arena_free(&pool);
    errno = cause;
    return ok;
}
