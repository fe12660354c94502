/* The optional features that compute shaders use: all that a device has are enabled. */
#pragma once

#include "backends/shared/glsl/spirv_module.h"
#include "backends/vulkan/api.h"

typedef enum {
    FEATURES_SIZE_CONTROL,
    FEATURES_MAINTENANCE_4,
    FEATURES_DOT_PRODUCT,
    FEATURES_ZEROED_SHARED,
    FEATURES_SHARED_LAYOUT,
    FEATURES_UNIFORM_CONTROL_FLOW,
    FEATURES_ATOMIC_FLOAT,
    FEATURES_ATOMIC_FLOAT_2,
    FEATURES_CLOCK,
    FEATURES_SM_BUILTINS,
    FEATURES_MATRIX_NV,
    FEATURES_MATRIX,
    FEATURES_MATRIX_2,
    FEATURES_BFLOAT16,
    FEATURES_ROTATE,
    FEATURES_RECONVERGENCE,
    FEATURES_EXPECT,
    FEATURES_FLOAT_CONTROLS_2,
    FEATURES_REPLICATED,
    FEATURES_NON_SEMANTIC,
    FEATURES_BALLOT,
    FEATURES_VOTE,
    FEATURES_PARTITIONED,
    FEATURES_AMD_CORES,
    FEATURES_STATISTICS,
    FEATURES_COUNT
} feature_group;

/* The form of every extension's feature structure. It also serves those that the installed
 * headers are too old for. */
typedef struct {
    VkStructureType type;
    void *next;
    VkBool32 flags[16];
} feature_flags;

/* Points into itself, so it must stay where it was filled in. */
typedef struct {
    VkPhysicalDeviceFeatures2 core; /* heads the chain for vkCreateDevice */
    VkPhysicalDeviceVulkan11Features v11;
    VkPhysicalDeviceVulkan12Features v12;
    feature_flags groups[FEATURES_COUNT];
    VkBool32 present[FEATURES_COUNT];
    const char *extensions[FEATURES_COUNT];
    uint32_t extension_count;
} vulkan_features;

bool vulkan_features_query(VkPhysicalDevice physical, uint32_t version, vulkan_features *features,
                           tl_error *err);
/* ERROR_UNSUPPORTED, naming it, if the module declares a capability that is not enabled. */
bool vulkan_features_check(const vulkan_features *features, VkSubgroupFeatureFlags subgroup_ops,
                           const spirv_module *module, tl_error *err);
bool vulkan_module_uses_subgroups(const spirv_module *module);
