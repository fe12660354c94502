/* Choosing the cases that are most likely to show a race or a stray access. */
#pragma once

#include "harness/model/kernel.h"

typedef struct {
    const kernel *k;
    const device_info *device;
    size_t most_cases, most_builds;
    double most_steps; /* cases that will likely take the simulator more are passed over */
} sample_request;

/* Moves the sample to the front of `cases`, the most telling first, and returns its size. That is
 * 0 only if there are no cases. The others keep their order. */
size_t hazard_sample_choose(const sample_request *request, case_list *cases);
/* Takes out of the cases after the `sample`, which go from cheap to dear, those that would show a
 * fault between groups better than all before them, along some axis of some stage. */
case_list hazard_sample_take_several_groups(const sample_request *request, case_list *cases,
                                            size_t sample);
/* Takes out of the cases after the `sample`, for each usual side of a tile, the cheapest in which
 * the most sizes are beyond it. A fault may show only in the second tile of all of them. The
 * cheapest with the longest sum goes with them, for a scan's last level may fill only there. */
case_list hazard_sample_take_many_tiles(case_list *cases, size_t sample);
