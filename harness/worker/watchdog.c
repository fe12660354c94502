#include "harness/worker/watchdog.h"

#include "base/clock.h"
#include "base/memory.h"

#include <signal.h>
#include <sys/time.h>

enum { MOST_PATIENCE = 10, LOOKS_PER_LIMIT = 8 };

static volatile double cpu_deadline_ns, wall_deadline_ns;

static void on_alarm(int number) {
    if (clock_cpu_ns() < cpu_deadline_ns && clock_ns() < wall_deadline_ns)
        return;
    signal(number, SIG_DFL);
    raise(number);
}

static struct timeval duration(double seconds) {
    long long microseconds = seconds > 0 ? (long long)(MIN(seconds, 1e8) * 1e6) + 1 : 0;
    return (struct timeval){microseconds / 1000000, microseconds % 1000000};
}

void watchdog_arm(double seconds, bool on_cpu) {
    if (seconds > 0) {
        cpu_deadline_ns = on_cpu ? clock_cpu_ns() + seconds * 1e9 : 0;
        wall_deadline_ns = clock_ns() + MOST_PATIENCE * seconds * 1e9;
        sigaction(SIGALRM, &(struct sigaction){.sa_handler = on_alarm, .sa_flags = SA_RESTART},
                  NULL);
    }
    struct itimerval timer = {duration(seconds / LOOKS_PER_LIMIT), duration(seconds)};
    setitimer(ITIMER_REAL, &timer, NULL);
}
