#include "base/process.h"

#include "base/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Reads until the end of the pipe. False if the deadline comes first. */
static bool drain(int fd, double deadline_ns, text *output) {
    char block[4096];
    for (;;) {
        struct pollfd watched = {.fd = fd, .events = POLLIN};
        double left_ms = (deadline_ns - clock_ns()) / 1e6;
        if (left_ms <= 0)
            return false;
        if (poll(&watched, 1, (int)MIN(left_ms + 1, 1e9)) <= 0)
            continue;
        ssize_t got = read(fd, block, sizeof(block));
        if (got > 0)
            text_append_bytes(output, block, (size_t)got);
        else if (got == 0 || errno != EINTR)
            return true;
    }
}

bool process_run(const char *const *argv, double seconds, text *output, int *exit_code,
                 tl_error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return error_set(err, "cannot make a pipe: %s", strerror(errno));
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
    pid_t child = 0;
    int problem = posix_spawnp(&child, argv[0], &actions, NULL, (char *const *)argv, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    bool in_time = !problem && drain(ends[0], clock_ns() + seconds * 1e9, output);
    close(ends[0]);
    if (problem)
        return error_set_kind(err, ERROR_UNAVAILABLE, "cannot start %s: %s", argv[0],
                              strerror(problem));
    if (!in_time)
        kill(child, SIGKILL);
    int status = 0;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR)
            return error_set(err, "cannot wait for %s: %s", argv[0], strerror(errno));
    if (!in_time)
        return error_set_kind(err, ERROR_UNAVAILABLE, "%s did not finish in %g s", argv[0],
                              seconds);
    if (!WIFEXITED(status))
        return error_set(err, "%s died: %s", argv[0], strsignal(WTERMSIG(status)));
    *exit_code = WEXITSTATUS(status);
    return true;
}

void environment_set(const char *name, const char *value) {
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}
