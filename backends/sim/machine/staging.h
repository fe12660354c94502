/* Moves many pieces between memory and a plain run of bytes on behalf of one thread, as the copy
 * engine and the matrix units do. Every piece is checked like any other access. */
#pragma once

#include "backends/sim/machine/memory.h"

typedef struct {
    unsigned char *bytes;
    origin *origins; /* for each byte; NULL while all are defined */
    size_t size;
} staging;

staging staging_new(size_t size);
void staging_free(staging *stage);

/* Start with `request` and `stage` set, and `queue` for an ACCESS_ASYNC_READ. */
typedef struct {
    memory_request request; /* its bank, instruction, kind, space, actor and time */
    staging *stage;
    queue_kind queue;
    memory_change *change; /* for an ACCESS_ATOMIC, which gets this mover as its context */
    value_type element;    /* for that */
    bool has_failed;
    uint32_t count;
    row low, high, staged;
} mover;

/* A piece has 1, 2, 4, 8 or 16 bytes, and is aligned to that. */
void mover_add(mover *m, uint64_t address, size_t staged, uint32_t bytes);
/* A run of any length, in pieces of at most `largest` bytes. */
void mover_add_run(mover *m, uint64_t address, size_t staged, size_t bytes, uint32_t largest);
/* False if the machine has stopped. */
bool mover_finish(mover *m);
