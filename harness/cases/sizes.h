/* The values of one size at which kernels tend to break. */
#pragma once

#include "base/pcg.h"
#include "harness/cases/landmarks.h"

/* Past the 65535 groups of a grid's dimension and of 16-bit indices. */
enum { PAST_16_BITS = 65537 };

/* The largest value that real models give the parameter, within reason. */
int64_t size_top(const param_spec *param);
/* The largest constant of a kernel that may still be meant for the parameter. */
int64_t size_reach(const param_spec *param);
/* Appends, without repeats: 1 and small primes, both sides of powers of two and of the kernel's
 * landmarks, odd and even values in every octave, and real models' sizes. `dense` adds every
 * value up to a few hundred and more from each octave. */
void sizes_to_sweep(const op_spec *op, int param, const landmark_list *landmarks, bool dense,
                    pcg *random, integer_list *out);
/* Far fewer: an odd value in every octave (every third, for an op without sums), and both sides of
 * the parameter's own landmarks. */
void sizes_per_path(const op_spec *op, int param, const landmark_list *landmarks, pcg *random,
                    integer_list *out);
/* From 1 to `top`, as likely in one octave as in another. */
int64_t size_draw(pcg *random, int64_t top);
