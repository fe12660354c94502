/* Running a batch's commands on the machine. */
#pragma once

#include "backends/sim/buffers.h"

typedef struct sim_device {
    device base;
    region_list regions;
    tally *tally; /* while a batch is counted */
    /* What the latest result points to */
    hazard found;
    text subgroup_place, loop_place, contended_place, signal_place, counts;
    ARRAY(touched_page) pages;
} sim_device;

bool sim_run(device *dev, const batch *work, batch_result *result, tl_error *err);
/* Writes the block's bytes, with its patches made. */
void sim_copy_block(const arg_block *block, unsigned char *out);
