#pragma once

#include "harness/spec/result.h"

/* Picks the peaks that bound a timed result, and warns if its time beats them. */
void roofline_apply(result *r);
