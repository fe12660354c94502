/* A job's buffer on the device, between two guard zones. For timing it has several copies, each
 * with guards of its own: [before][data][after][before][data][after]... */
#pragma once

#include "harness/worker/pool.h"

typedef ARRAY(command) command_list;

typedef struct {
    const job_buffer *spec;
    pooled_buffer memory;
    size_t before, after, stride; /* bytes */
    uint32_t words[ZONE_COUNT];   /* what the zones were last painted with */
} guarded_buffer;

bool guarded_create(buffer_pool *pool, const job_buffer *spec, size_t copies, guarded_buffer *out,
                    tl_error *err);

buffer_range guarded_zone(const guarded_buffer *g, size_t copy, buffer_zone zone);
/* The data and the guard behind it: what a kernel's argument is bound to. */
buffer_range guarded_argument(const guarded_buffer *g, size_t copy);

/* Fills a zone with `word`: through `commands`, which the caller runs, but for odd bytes. */
bool guarded_paint(device *dev, guarded_buffer *g, size_t copy, buffer_zone zone, uint32_t word,
                   command_list *commands, tl_error *err);
/* Appends commands that make every copy equal to the first. */
void guarded_replicate(const guarded_buffer *g, size_t copies, command_list *commands);

/* Whether a few of the data's bytes, from about `offset` on, hold what they were last painted with.
 * Data too short to tell never does. */
bool guarded_is_unwritten(device *dev, const guarded_buffer *g, size_t copy, size_t offset,
                          bool *unwritten, tl_error *err);

/* Reads one copy back and notes the damage to each zone. The data is compared with `unchanged`
 * and stored in `output`, where those are not NULL. */
bool guarded_inspect(device *dev, const guarded_buffer *g, size_t copy, const void *unchanged,
                     void *output, damage *zones, tl_error *err);
