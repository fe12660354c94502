/* Inputs for timed launches that no launch has had, made on the device from two sets that the
 * harness drew. So nothing that a kernel remembers, of its inputs or its outputs, saves it work. */
#pragma once

#include "base/pcg.h"
#include "harness/worker/loaded_job.h"

enum { MIXED_SETS = 2 };

typedef struct {
    loaded_job *s;
    const size_t *shift_steps;
    /* SET_INPUTS and SET_TIMED_INPUTS on the device. One that is empty comes from the host.
     */
    pooled_buffer sets[MIXED_SETS][MAX_TENSORS];
    void *images[MIXED_SETS + 1][MAX_TENSORS]; /* on the host, of the inputs that are strided */
    pcg random;
} variation;

/* `shift_steps` is as in timing_request, and must outlive the result. */
bool variation_open(variation *v, loaded_job *s, const size_t *shift_steps, tl_error *err);
/* Accepts one that is all zeros. */
void variation_close(variation *v);

/* These fill one copy's inputs, through commands that the caller runs. In the first, each input is
 * the end of one set and the start of the other, cut at a random place. */
bool variation_add_new(variation *v, size_t copy, command_list *commands, tl_error *err);
bool variation_add_whole(variation *v, size_t copy, tensor_set set, command_list *commands,
                         tl_error *err);
