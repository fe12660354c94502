/* The one timing method, for every backend. See docs/timing.md. */
#pragma once

#include "harness/worker/probes.h"

/* Times the first request->count slots. Afterwards slot_collect reads a timed launch's output. */
bool sampler_time(slot *slots, probes *p, const time_request *request, timing *out, tl_error *err);
