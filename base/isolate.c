#include "base/isolate.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    bool finished;
    atomic_bool failed;
    tl_error why;
} ending;

static ending *own_ending; /* in the child */

void *isolate_share(size_t bytes) {
    void *memory =
        mmap(NULL, MAX(bytes, 1), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (memory != MAP_FAILED)
        return memory;
    fprintf(stderr, "tlbench: cannot get %zu MiB of memory: %s\n", bytes >> 20, strerror(errno));
    _exit(3);
}

void isolate_unshare(void *memory, size_t bytes) {
    if (memory)
        munmap(memory, MAX(bytes, 1));
}

void isolate_fail(const char *format, ...) {
    while (atomic_exchange(&own_ending->failed, true))
        pause(); /* another thread is ending the process */
    va_list args;
    va_start(args, format);
    vsnprintf(own_ending->why.message, sizeof(own_ending->why.message), format, args);
    va_end(args);
    fflush(stdout);
    _exit(1);
}

_Noreturn static void run_child(void (*body)(void *), void *context, double seconds, ending *end) {
    static const int FATAL[] = {SIGALRM, SIGINT, SIGTERM, SIGSEGV, SIGBUS, SIGFPE, SIGABRT};
    sigset_t none;
    own_ending = end;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (size_t i = 0; i < COUNT_OF(FATAL); i++)
        signal(FATAL[i], SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    alarm((unsigned)MIN(seconds, 1e9));
    __fpurge(stdout);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    setvbuf(stdout, NULL, _IOLBF, 0);
    parallel_restart();
    body(context);
    fflush(stdout);
    end->finished = true;
    _exit(0);
}

static bool explain(const ending *end, int status, double seconds, tl_error *err) {
    if (end->failed)
        return error_set(err, "%s", end->why.message);
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        return error_set(err, "did not finish in %.0f s", seconds);
    if (WIFSIGNALED(status))
        return error_set(err, "crashed: %s", strsignal(WTERMSIG(status)));
    return end->finished || error_set(err, "called exit(%d)", WEXITSTATUS(status));
}

bool isolate_run(void (*body)(void *context), void *context, double seconds, tl_error *err) {
    ending *end = isolate_share(sizeof(*end));
    int status = 0;
    pid_t child = fork(), ended = -1;
    if (child == 0)
        run_child(body, context, seconds, end);
    while (child > 0 && (ended = waitpid(child, &status, 0)) < 0 && errno == EINTR)
        continue;
    bool ok = ended > 0 ? explain(end, status, seconds, err)
                        : error_set(err, "got no process to run in: %s", strerror(errno));
    isolate_unshare(end, sizeof(*end));
    return ok;
}
