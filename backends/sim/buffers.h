/* The simulated device's buffers, and the regions of them that kernels can reach. */
#pragma once

#include "backends/sim/machine/state.h"

struct device_buffer {
    unsigned char *data;
    size_t bytes;
    struct sim_device *owner;
};

/* It has the window of its position in the list. */
typedef struct {
    buffer_range range; /* without a buffer if the entry is unused */
    array_facts facts;
    char *name; /* NULL unless it was described */
    buffer_axis *axes;
} region;

typedef ARRAY(region) region_list;

void regions_describe(region_list *regions, buffer_range data, const buffer_facts *facts);
/* What a kernel gets for a range, which becomes a region unless one was described there. */
uint64_t regions_address(region_list *regions, buffer_range range);
/* With NULL, all of them. */
void regions_forget(region_list *regions, const device_buffer *buffer);
/* Gives the machine a memory_object for each. */
void regions_lend(const region_list *regions, machine *m);
