/* While a queue is held, any call that waits for it would never return: one that loads code, a
 * launch into a full queue, or a host function that synchronises. So another thread lets the queue
 * go, when the batch is queued or its time is up. */
#pragma once

#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

enum { MOST_BROKEN_HOLDS = 3 }; /* in a row; then no more are tried */

typedef struct {
    int broken;
} hold_record;

typedef struct {
    void (*let_go)(void *context);
    void *context;
    hold_record *record;
    pthread_t keeper;
    sem_t queued;
    bool kept;
} hold;

/* Needs the first three members. If it returns true, `let_go` will be called once. */
bool hold_begin(hold *state);
/* Lets go. True if the hold lasted until now. */
bool hold_end(hold *state);
