/* The roof of the roofline: what a device can copy and compute, at best. */
#pragma once

#include "harness/worker/probes.h"

#define PEAKS_SECTION "peaks" /* of the cache */

/* The same for devices that have the same peaks. */
digest peaks_key(const device_info *info);
/* Whether the cache has them. It loads no driver. */
bool peaks_are_kept(const device_info *info);
/* Measures once for each device and driver, and keeps the figures in the disk cache. One that
 * cannot be measured is 0; only a lost device is an error. */
bool peaks_get(probes *p, device_peaks *out, tl_error *err);
/* Measures again, for a kernel that seems to beat them. A CPU's figures are raised to what all of
 * its cores would give with nothing else to do. */
bool peaks_measure_ceiling(probes *p, device_peaks *out, tl_error *err);
