/* The values of one size at which kernels tend to break. */
#pragma once

#include "base/pcg.h"
#include "harness/spec/kernel.h"

/* Past the 65535 groups of a grid's dimension and of 16-bit indices. */
enum { PAST_16_BITS = 65537 };

/* The largest value that real models give the parameter, within reason. */
int64_t size_top(const param_spec *param);
/* Appends, without repeats: 1 and small primes, both sides of powers of two and of the kernel's
 * landmarks, odd and even values in every octave, and real models' sizes. `dense` adds every
 * value up to a few hundred and more from each octave. */
void sizes_to_sweep(const kernel *k, int param, bool dense, pcg *random, integer_list *out);
/* From 1 to `top`, as likely in one octave as in another. */
int64_t size_draw(pcg *random, int64_t top);
