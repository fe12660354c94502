/* Where a reference jumps, as at a threshold or a rounding step. An element that is very near a
 * jump may fall on either side of it in honest arithmetic. One that is right on it may only if the
 * step is inexact. */
#pragma once

#include "harness/judge/study.h"

/* Marks the elements at and beside jumps, and admits the other side where that is right. The slopes
 * and the noise must have been measured. */
void jumps_find(study *s);
