#include "backends/shared/host/hold.h"

#include "base/clock.h"

#include <pthread.h>
#include <time.h>

static const double HOLD_LIMIT_NS = 200e6;

/* One keeper serves the whole process, and a hold that ends in time never waits for it: on a busy
 * host a thread can take milliseconds to get a core. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t begun = PTHREAD_COND_INITIALIZER;
static bool has_keeper;
static const hold *current;
static double deadline_ns;

static void let_go(void) {
    current->let_go(current->context);
    current = NULL;
}

static void *keep(void *unused) {
    pthread_mutex_lock(&lock);
    while (has_keeper) {
        double left_ns = deadline_ns - clock_ns();
        if (!current) {
            pthread_cond_wait(&begun, &lock);
        } else if (left_ns > 0) {
            pthread_mutex_unlock(&lock);
            nanosleep(&(struct timespec){.tv_nsec = (long)left_ns}, NULL);
            pthread_mutex_lock(&lock);
        } else {
            let_go();
        }
    }
    pthread_mutex_unlock(&lock);
    return unused;
}

bool hold_begin(const hold *state) {
    pthread_t keeper;
    if (state->record->broken >= MOST_BROKEN_HOLDS)
        return false;
    pthread_mutex_lock(&lock);
    if (!has_keeper && pthread_create(&keeper, NULL, keep, NULL) == 0)
        has_keeper = pthread_detach(keeper) == 0;
    bool begins = has_keeper && !current;
    if (begins) {
        current = state;
        deadline_ns = clock_ns() + HOLD_LIMIT_NS;
    }
    pthread_mutex_unlock(&lock);
    pthread_cond_signal(&begun);
    return begins;
}

bool hold_end(const hold *state) {
    pthread_mutex_lock(&lock);
    bool kept = current == state;
    if (kept)
        let_go();
    pthread_mutex_unlock(&lock);
    state->record->broken = kept ? 0 : state->record->broken + 1;
    return kept;
}
