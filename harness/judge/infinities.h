/* A masked input may make a reference infinite or NaN in places. What it then derives from those
 * places can be finite and yet mean nothing, as a NaN that is cast to an integer does. */
#pragma once

#include "harness/judge/study.h"

/* Opens each element that is not the limit of what ever lower finite inputs give, and so comes last
 * in a study. Returns the outputs that gather infinities from other places, as a sum or a scan
 * does. */
unsigned infinities_study(study *s);
