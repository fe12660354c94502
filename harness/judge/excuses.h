/* A reference that goes wrong in f32 excuses a kernel, but only where it goes wrong. */
#pragma once

#include "harness/judge/compare.h"

/* Sets `is_unfair` in a comparison with `reference`. Where a gross error has no excuse, the
 * comparison comes to speak of that one. */
void excuses_apply(const expected *reference, const void *outputs, const precision *declared,
                   comparison *found);
