/* The roof of the roofline: what a device can copy and compute, at best. */
#pragma once

#include "harness/worker/probes.h"

/* Measures once for each device and driver, and keeps the figures in the disk cache. One that
 * cannot be measured is 0; only a lost device is an error. */
bool peaks_get(probes *p, device_peaks *out, tl_error *err);
