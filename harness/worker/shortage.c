#include "harness/worker/shortage.h"

#include "base/file.h"
#include "base/host.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <unistd.h>

static bool is_limited;

/* Without a limit, the system refuses only a request that no right program makes. */
static bool was_refused(void) {
    return is_limited && errno == ENOMEM;
}

static void on_crash(int number) {
    if (was_refused())
        _exit(WORKER_OUT_OF_MEMORY);
    signal(number, SIG_DFL);
    raise(number);
}

static void offer_to_killer(void) {
    static const char FIRST_TO_GO[] = "1000";
    int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
    if (fd < 0)
        return;
    fd_write_all(fd, FIRST_TO_GO, sizeof(FIRST_TO_GO) - 1);
    close(fd);
}

void shortage_watch(void) {
    static const int CRASHES[] = {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGTRAP};
    memory_exit_code = WORKER_OUT_OF_MEMORY;
    offer_to_killer();
    is_limited = host_room_under_ulimits(getpid()) != SIZE_MAX;
    for (size_t i = 0; is_limited && i < COUNT_OF(CRASHES); i++)
        sigaction(CRASHES[i], &(struct sigaction){.sa_handler = on_crash}, NULL);
}

void shortage_excuse(tl_error *err) {
    if (err->kind != ERROR_UNSUPPORTED && err->kind != ERROR_NO_MEMORY && was_refused())
        error_record(err, ERROR_NO_MEMORY, "an allocation was refused, which may be why: %s",
                     err->message);
}
