/* What honest arithmetic costs where a reference is smooth. An element's scale is how far it moves
 * when every input is nudged, over the size of the nudge: for a sum of products, near the root of
 * its squared terms. See docs/own-ops.md. */
#pragma once

#include "harness/judge/study.h"

/* Runs the reference at `points` evenly spaced places on each of `lines` lines that start at the
 * inputs. Sets each output's slope, jolt and scale, and from three points on its noise. */
bool default_scale_measure(study *s, int lines, int points, tl_error *err);
/* What stands in for a row of zeros, such as a quantiser's least scale, is there to be other than
 * 0, however small it is beside its neighbours. This lowers such scales, and so comes last. */
void default_scale_keep_epsilons(const study *s);
/* Keeps each scale from being far under what is typical of its row in the latest run, except in a
 * tail whose digits the reference keeps. */
void default_scale_raise_to_run(const studied_output *o, const tensor_shape *shape);
