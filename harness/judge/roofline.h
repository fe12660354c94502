/* Holding a time against what its device can do. */
#pragma once

#include "harness/model/result.h"

/* Sets a timed result's bound and its share of that limit, and marks a built-in kernel that beats
 * it. */
void roofline_apply(result *r);
/* "memory" or "arithmetic", if no kernel that does the case's work could have its time on a device
 * with these peaks; else NULL. It allows for more than the limit that reports show. */
const char *roofline_find_beaten(const result *r, const device_peaks *peaks);
