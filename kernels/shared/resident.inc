/* A stretch of a row in the registers of TEAM neighbouring threads, which hold HELD chunks each, at
 * most four. A group of WG threads has one or several teams. */
#pragma once

#include "chunks.inc"

/* Runs the statement for each chunk i of a thread. A loop would move the arrays that it indexes to
 * memory on NVIDIA's OpenGL. */
#define IF_HELD(which, statement) \
    if (which < HELD) { \
        const int i = which % HELD; \
        statement; \
    }
#define EACH_HELD(statement) \
    IF_HELD(0, statement) IF_HELD(1, statement) IF_HELD(2, statement) IF_HELD(3, statement)

/* The column of a thread's i-th chunk in the row that starts at element `first`. Chunks start at
 * multiples of CHUNK in the buffer, so a row of any width is moved in whole ones but for its ends. */
int column_of(int i, int first) {
    int member = TEAM == WG ? local_id(0) : local_id(0) % TEAM;
    return CHUNK * (member + i * TEAM) - (ALIGNED != 0 ? 0 : first & (CHUNK - 1));
}

/* The row of a thread's team in a block of WG / TEAM rows. It may lie past the last. */
int row_in(int block) { return TEAM == WG ? block : block * (WG / TEAM) + local_id(0) / TEAM; }
