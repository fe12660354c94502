/* What is known of cards and their kernel drivers, and no API tells. */
#pragma once

#include "base/device_info.h"

/* As PCI numbers them, and with it Vulkan and OpenCL. */
enum { VENDOR_AMD = 0x1002, VENDOR_NVIDIA = 0x10DE, VENDOR_INTEL = 0x8086 };

/* NVIDIA says only whether a card has a watchdog, as one with a display does. Intel's xe ends a job
 * after 5 s, and i915 one that it cannot preempt soon after that. */
enum { NVIDIA_WATCHDOG_S = 5, INTEL_WATCHDOG_S = 5 };

typedef enum { QUEUE_GRAPHICS, QUEUE_COMPUTE } queue_kind;

/* The watchdog of work that goes through the kernel's graphics driver, which ROCm's does not. In
 * seconds, and 0 if none is known. */
double card_watchdog_s(uint32_t vendor, queue_kind queue);
/* That of amdgpu, from its parameter lockup_timeout and the release of Linux. */
double amdgpu_watchdog_s(const char *lockup_timeout, const char *release, queue_kind queue);

/* Raises `cache` to the most that an AMD card of this kind has behind its L2. `arch` is "gfx942" or
 * starts so, or is "" if unknown. */
void amd_add_last_cache(const char *arch, device_info *info);
