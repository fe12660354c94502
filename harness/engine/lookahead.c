#include "harness/engine/lookahead.h"

#include "harness/engine/verdict_cache.h"

static void *prepare(void *context) {
    tl_error ignored; /* whoever needs the inputs meets the same error */
    const input_set *inputs = workload_inputs(context, SET_INPUTS, &ignored);
    if (inputs && !verdict_cache_knows(inputs))
        workload_expected(context, SET_INPUTS, &ignored);
    return NULL;
}

void lookahead_start(lookahead *ahead, workload *w) {
    ahead->running = pthread_create(&ahead->thread, NULL, prepare, w) == 0;
}

void lookahead_wait(lookahead *ahead) {
    if (ahead->running)
        pthread_join(ahead->thread, NULL);
    ahead->running = false;
}
