/* The scale of an output whose reference gives none: how far it moves when every input is nudged,
 * over the size of the nudge. For a sum of products, that is near the root of its squared terms.
 * See docs/own-ops.md. */
#pragma once

#include "harness/model/case.h"

enum { SCALE_PROBES = 8 };

/* Nudges elements [first, first + count) of an input, as `key` and their indices decide. */
void default_scale_nudge(uint64_t key, int64_t first, int64_t count, double *values);
/* Gathers one probe's values in `plain->scale`, which starts at 0. */
void default_scale_add(const op_output *plain, const double *nudged, int64_t count);
/* Turns what all probes have gathered into scales. */
void default_scale_finish(const op_output *plain, const tensor_shape *shape);
