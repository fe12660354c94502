#include "base/parallel.h"

#include "base/clock.h"
#include "base/memory.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>

enum { MOST_THREADS = 256 };
/* Waking a sleeping thread costs more than a small kernel takes, so threads spin this long. */
static const double SPIN_NS = 100e3;

typedef struct {
    parallel_body *body;
    void *context;
    int64_t count, grain;
    atomic_int_least64_t next;
} loop;

typedef struct {
    pthread_mutex_t caller, lock;
    pthread_cond_t wake, idle;
    loop *current;
    atomic_uint generation;
    atomic_int helping;
    bool started;
    pthread_t helpers[MOST_THREADS];
    int helper_count, shunned_core;
    atomic_int ranked; /* helpers that have taken a rank */
    int spared;        /* those below this rank take no work */
} thread_pool;

#define UNSTARTED_POOL                                                                             \
    {                                                                                              \
        .caller = PTHREAD_MUTEX_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER,                    \
        .wake = PTHREAD_COND_INITIALIZER, .idle = PTHREAD_COND_INITIALIZER                         \
    }

static thread_pool pool = UNSTARTED_POOL;

void parallel_restart(void) {
    pool = (thread_pool)UNSTARTED_POOL;
}

int parallel_thread_count(void) {
    const char *chosen = getenv("TLBENCH_THREADS");
    long count = chosen ? strtol(chosen, NULL, 10) : 0;
    cpu_set_t allowed;
    if (count < 1)
        count = sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
    return (int)MIN(count, MOST_THREADS);
}

static void take_ranges(loop *work) {
    for (int64_t first; (first = atomic_fetch_add(&work->next, work->grain)) < work->count;)
        work->body(work->context, first, MIN(first + work->grain, work->count));
}

static void *help(void *unused) {
    const int rank = pool.ranked++;
    for (unsigned seen = 0;;) {
        double until = clock_ns() + SPIN_NS;
        while (pool.generation == seen && clock_ns() < until)
            sched_yield();
        pthread_mutex_lock(&pool.lock);
        while (pool.generation == seen || rank < pool.spared)
            pthread_cond_wait(&pool.wake, &pool.lock);
        seen = pool.generation;
        loop *work = pool.current;
        pool.helping += work != NULL;
        pthread_mutex_unlock(&pool.lock);
        if (!work)
            continue;
        take_ranges(work);
        pthread_mutex_lock(&pool.lock);
        if (--pool.helping == 0)
            pthread_cond_signal(&pool.idle);
        pthread_mutex_unlock(&pool.lock);
    }
    return unused;
}

static void start_threads(void) {
    pool.helper_count = 0;
    for (int i = parallel_thread_count(); i > 1; i--) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, help, NULL) != 0) /* then fewer threads do the work */
            break;
        pthread_detach(thread);
        pool.helpers[pool.helper_count++] = thread;
    }
    pool.shunned_core = -1;
    pool.started = true;
}

/* Linux likes to wake a thread on its waker's core, and may leave it there while another idles. */
static void keep_helpers_away(void) {
    int core = sched_getcpu();
    cpu_set_t others;
    if (core < 0 || core == pool.shunned_core || sched_getaffinity(0, sizeof(others), &others) != 0)
        return;
    pool.shunned_core = core;
    CPU_CLR(core, &others);
    for (int i = 0; i < pool.helper_count && pool.helper_count <= CPU_COUNT(&others); i++)
        pthread_setaffinity_np(pool.helpers[i], sizeof(others), &others); /* only a hint */
}

static void offer(loop *work) {
    pthread_mutex_lock(&pool.lock);
    pool.current = work;
    if (work) {
        pool.generation++;
        pthread_cond_broadcast(&pool.wake);
    }
    pthread_mutex_unlock(&pool.lock);
}

void parallel_spare_cores(int count) {
    pthread_mutex_lock(&pool.lock);
    pool.spared = count;
    pthread_cond_broadcast(&pool.wake);
    pthread_mutex_unlock(&pool.lock);
}

static _Thread_local bool keeps_to_thread;

void parallel_keep_to_thread(bool keeps) {
    keeps_to_thread = keeps;
}

void parallel_for(int64_t count, int64_t grain, parallel_body *body, void *context) {
    loop work = {.body = body, .context = context, .count = count, .grain = MAX(grain, 1)};
    if (count <= work.grain || keeps_to_thread) {
        take_ranges(&work);
        return;
    }
    pthread_mutex_lock(&pool.caller);
    if (!pool.started)
        start_threads();
    keep_helpers_away();
    offer(&work);
    take_ranges(&work);
    offer(NULL);
    double until = clock_ns() + SPIN_NS;
    while (pool.helping && clock_ns() < until)
        sched_yield();
    pthread_mutex_lock(&pool.lock);
    while (pool.helping)
        pthread_cond_wait(&pool.idle, &pool.lock);
    pthread_mutex_unlock(&pool.lock);
    pthread_mutex_unlock(&pool.caller);
}
