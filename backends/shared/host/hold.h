/* While a queue is held, any call that waits for it would never return: one that loads code, a
 * launch into a full queue, or a host function that synchronises. So another thread lets the queue
 * go when its time is up. */
#pragma once

#include <stdbool.h>

enum { MOST_BROKEN_HOLDS = 3 }; /* in a row; then no more are tried */

typedef struct {
    int broken;
} hold_record;

typedef struct {
    void (*let_go)(void *context);
    void *context;
    hold_record *record;
} hold;

/* One at a time. If it returns true, `let_go` will be called once. */
bool hold_begin(const hold *state);
/* Lets go. True if the hold lasted until now. */
bool hold_end(const hold *state);
