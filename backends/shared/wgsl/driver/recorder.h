/* A Vulkan driver that runs nothing, and keeps the last shader module that it was given.
 *
 * wgpu-native holds the WGSL compiler, naga, but hands its SPIR-V only to a driver. This one claims
 * every feature that a compute shader can use, so the result is the same on every machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define RECORDER_DEVICE_NAME "tlbench's recorder"

/* Good until the next module is made. */
const uint32_t *recorder_last_module(size_t *bytes);
