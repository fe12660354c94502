#include "base/scratch.h"

#include "base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* closefrom needs glibc 2.34. */
static void close_all_but_input(void) {
    DIR *open_ones = opendir("/proc/self/fd");
    if (!open_ones)
        return;
    for (const struct dirent *entry; (entry = readdir(open_ones));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDIN_FILENO && fd != dirfd(open_ones))
            close(fd);
    }
    closedir(open_ones);
}

/* In a session of its own, so that a signal to the whole job spares it. */
_Noreturn static void keep(const char *path, int line) {
    char byte;
    setsid();
    dup2(line, STDIN_FILENO);
    close_all_but_input();
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    folder_remove(path);
    _exit(0);
}

bool scratch_open(arena *pool, scratch_folder *out, tl_error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(err, "cannot make a pipe: %s", strerror(errno));
    const char *path = folder_create_temporary(pool, err);
    pid_t keeper = path ? fork() : -1;
    if (keeper == 0)
        keep(path, ends[0]);
    if (path && keeper < 0)
        error_set(err, "cannot start a process: %s", strerror(errno));
    close(ends[0]);
    if (keeper > 0) {
        *out = (scratch_folder){path, ends[1], keeper};
        return true;
    }
    close(ends[1]);
    folder_remove(path);
    return false;
}

void scratch_close(scratch_folder *folder) {
    if (!folder->path)
        return;
    ssize_t written = write(folder->line, "", 1); /* a forked child may hold the line too */
    (void)written;
    close(folder->line);
    waitpid(folder->keeper, NULL, 0);
}
