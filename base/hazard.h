/* A fault that the simulator has found, which values need not show. Plain data, so that it can
 * cross between processes. */
#pragma once

typedef enum {
    HAZARD_NONE,
    HAZARD_RACE,
    HAZARD_BARRIER,
    HAZARD_SUBGROUP,
    HAZARD_UNSET,
    HAZARD_BOUNDS,
    HAZARD_MISALIGNED,
    HAZARD_ASYNC,
    HAZARD_TRAP, /* a failed assert, or a trap */
    HAZARD_HANG, /* every thread that is left waits for another */
} hazard_kind;

typedef struct {
    hazard_kind kind;
    char place[256];    /* FILE:LINE, which is the same for the same fault in any case */
    char summary[768];  /* one line, which starts with the place */
    char details[2048]; /* further lines: the threads, the calls that lead there, what to do */
} hazard;
