/* The reference of a user's op. */
#pragma once

#include "harness/judge/expected.h"

/* Fills `out`, whose case, view and arrays are set; the arrays come from isolate_share. */
bool own_reference_compute(expected *out, tl_error *err);
