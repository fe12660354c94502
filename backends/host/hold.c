#include "backends/host/hold.h"

#include <errno.h>
#include <time.h>

enum { HOLD_LIMIT_NS = 200 * 1000 * 1000 };

static void *keep(void *context) {
    hold *state = context;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + HOLD_LIMIT_NS) / 1000000000;
    deadline.tv_nsec = (deadline.tv_nsec + HOLD_LIMIT_NS) % 1000000000;
    while (!(state->kept = sem_timedwait(&state->queued, &deadline) == 0) && errno == EINTR)
        continue;
    state->let_go(state->context);
    return NULL;
}

bool hold_begin(hold *state) {
    if (state->record->broken >= MOST_BROKEN_HOLDS || sem_init(&state->queued, 0, 0))
        return false;
    if (pthread_create(&state->keeper, NULL, keep, state) == 0)
        return true;
    sem_destroy(&state->queued);
    return false;
}

bool hold_end(hold *state) {
    sem_post(&state->queued);
    pthread_join(state->keeper, NULL);
    sem_destroy(&state->queued);
    state->record->broken = state->kept ? 0 : state->record->broken + 1;
    return state->kept;
}
