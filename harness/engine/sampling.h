/* The harness's half of the one timing method: whose turn it is, and when the samples are enough.
 * See docs/timing.md. */
#pragma once

#include "harness/engine/trial.h"

typedef struct {
    trial *t; /* prepared */
    timing_request request;
    timing_report report;
    bool clock_is_off; /* the worker's clock disagrees with the harness's */
} contender;

/* Times them with their samples interleaved, and with the card to themselves. They share a case and
 * a device, but need not share a worker. */
bool sampling_run(contender *all, int count, tl_error *err);
/* For one whose output has been collected, and whose worker has SET_CHANGED_INPUTS. */
bool sampling_try_repeats(const contender *one, repeat_times *out, tl_error *err);
/* For one whose output has been collected, before sampling_try_repeats: what its rare slow launches
 * add to the average one. Nobody judges these launches, so a failure only gives 0. */
double sampling_find_spikes(const contender *one);
/* Adds work that its samples have missed to the time of its result, with a warning. */
void contender_charge(const contender *one, double missed_ns, const char *warning);
