/* Making a costly case's inputs and reference in the background, while workers compile or a GPU is
 * being timed. */
#pragma once

#include "harness/engine/workload.h"

typedef struct {
    pthread_t thread;
    bool running;
} lookahead;

/* The workload's case must stay selected until lookahead_wait. */
void lookahead_start(lookahead *ahead, workload *w);
void lookahead_wait(lookahead *ahead); /* accepts one that was never started */
