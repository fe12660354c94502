/* Physical devices and what they can do. */
#pragma once

#include "backends/vulkan/features.h"

#define VULKAN_LANGUAGES                                                                           \
    (LANGUAGE_BIT(LANGUAGE_PORTABLE) | LANGUAGE_BIT(LANGUAGE_GLSL) | LANGUAGE_BIT(LANGUAGE_SPIRV))

typedef struct {
    VkPhysicalDevice physical;
    uint32_t version; /* the lesser of the device's and ours */
    uint32_t queue_family, timestamp_bits;
    vulkan_features features;
    VkPhysicalDeviceLimits limits;
    VkPhysicalDeviceMemoryProperties memory;
    VkSubgroupFeatureFlags subgroup_ops;
    VkPhysicalDeviceSubgroupSizeControlProperties subgroup_sizes;
    bool pins_subgroup_size; /* the size would vary, and a pipeline can ask for the usual one */
} vulkan_adapter;

bool vulkan_enumerate(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err);
bool vulkan_adapter_get(int index, const open_options *options, vulkan_adapter *adapter,
                        device_info *info, tl_error *err);
