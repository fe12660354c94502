/* The worker's half of the one timing method: batches of launches between two timestamps. The
 * harness says when to take each sample. See docs/timing.md. */
#pragma once

#include "harness/worker/in_place_watch.h"
#include "harness/worker/probes.h"
#include "harness/worker/variation.h"

typedef struct {
    loaded_job *s;
    probes *p;
    timing_request request;
    timing_report report;
    variation inputs;
    in_place_watch in_place;
    bool flushes; /* the copies together are too small to push each other out of the cache */
    size_t next_copy;
    uint64_t serials; /* one for the batch that starts at each copy, and one for the fills */
    /* On the CPU only. */
    double cpu_ns; /* for a launch of the last batch */
    double cpu_samples[MOST_SAMPLES], pace_samples[MOST_SAMPLES];
    double waited_ns, ran_ns; /* of the process's threads, while the samples were taken */
    command_list commands;
} stopwatch;

/* Loads the loaded job's buffers and warms up. */
bool stopwatch_start(stopwatch *w, loaded_job *s, probes *p, const timing_request *request,
                     tl_error *err);
bool stopwatch_sample(stopwatch *w, tl_error *err);
/* Runs one more batch, after which loaded_job_collect reads a timed launch's output. */
bool stopwatch_end(stopwatch *w, tl_error *err);
/* After the end and the collecting, and in this order: these set the report's `spikes_ns` and
 * `repeats`. */
bool stopwatch_find_spikes(stopwatch *w, tl_error *err);
bool stopwatch_try_repeats(stopwatch *w, tl_error *err);
/* Accepts one that is all zeros, and leaves it so. */
void stopwatch_free(stopwatch *w);
