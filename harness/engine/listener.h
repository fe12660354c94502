/* Hears what a command has to say while it works. Any of the functions may be NULL. They are called
 * one at a time, but not always on the caller's thread. */
#pragma once

#include "harness/model/case.h"

typedef struct {
    size_t done, total, failed;
    const test_case *next;
} run_progress;

typedef struct {
    void (*warn)(void *context, const char *line);
    /* Whole lines, for a verbose request only: each result, and what kernels print. */
    void (*detail)(void *context, const char *lines);
    /* `now` is NULL when a run has ended. */
    void (*progress)(void *context, const run_progress *now);
    /* From now on, an interruption leaves a run that can be resumed. */
    void (*became_resumable)(void *context);
    void *context;
} command_listener;
