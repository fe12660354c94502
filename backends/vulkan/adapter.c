#include "backends/vulkan/adapter.h"

#include "backends/shared/cards/cards.h"
#include "backends/shared/glsl/host.h"
#include "base/parallel.h"

#include <stdio.h>
#include <string.h>

enum { MOST_QUEUE_FAMILIES = 32 };

typedef struct {
    VkPhysicalDeviceProperties2 core;
    VkPhysicalDeviceVulkan11Properties v11;
    VkPhysicalDeviceVulkan12Properties v12;
    VkPhysicalDeviceMaintenance4Properties maintenance;
    VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia;
    VkPhysicalDeviceShaderCorePropertiesAMD amd;
} device_properties;

typedef struct {
    uint32_t family, timestamp_bits; /* no bits if there is no queue that will do */
    queue_kind kind;
} queue_choice;

/* A queue without graphics holds up no desktop, and may have a more patient watchdog. NVIDIA's
 * times are known for its first queue, so that stays. */
static queue_choice find_queue(VkPhysicalDevice physical, uint32_t vendor) {
    VkQueueFamilyProperties families[MOST_QUEUE_FAMILIES];
    uint32_t count = COUNT_OF(families);
    queue_choice best = {0};
    vk.GetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        VkQueueFlags flags = families[i].queueFlags;
        queue_choice next = {i, families[i].timestampValidBits,
                             flags & VK_QUEUE_GRAPHICS_BIT ? QUEUE_GRAPHICS : QUEUE_COMPUTE};
        bool is_better =
            !best.timestamp_bits ||
            (vendor != VENDOR_NVIDIA && best.kind == QUEUE_GRAPHICS && next.kind == QUEUE_COMPUTE);
        if ((flags & VK_QUEUE_COMPUTE_BIT) && next.timestamp_bits && is_better)
            best = next;
    }
    return best;
}

/* Discrete cards first and software last; -1 for a device that cannot be used. */
static int rank_of(VkPhysicalDevice physical) {
    VkPhysicalDeviceProperties properties;
    vk.GetPhysicalDeviceProperties(physical, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_2 ||
        !find_queue(physical, properties.vendorID).timestamp_bits)
        return -1;
    return properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 0
           : properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU        ? 2
                                                                         : 1;
}

static bool list_devices(const open_options *options, VkPhysicalDevice *usable, size_t *count,
                         tl_error *err) {
    VkInstance instance = vulkan_instance(options->sanitize, err);
    if (!instance)
        return false;
    VkPhysicalDevice all[MAX_DEVICES];
    uint32_t found = MAX_DEVICES;
    VkResult result = vk.EnumeratePhysicalDevices(instance, &found, all);
    if ((result != VK_SUCCESS && result != VK_INCOMPLETE) || !found)
        return error_set_kind(err, ERROR_UNAVAILABLE, "no Vulkan driver finds a device");
    *count = 0;
    for (int rank = 0; rank <= 2; rank++)
        for (uint32_t i = 0; i < found; i++)
            if (rank_of(all[i]) == rank)
                usable[(*count)++] = all[i];
    return *count || error_set_kind(err, ERROR_UNAVAILABLE,
                                    "no device has Vulkan 1.2 and a compute queue with timestamps");
}

static void chain(device_properties *properties, bool wanted, void *link, VkStructureType type) {
    VkBaseOutStructure head = {.sType = type, .pNext = properties->core.pNext};
    if (!wanted)
        return;
    memcpy(link, &head, sizeof(head));
    properties->core.pNext = link;
}

static void query_properties(vulkan_adapter *adapter, device_properties *out) {
    const VkBool32 *present = adapter->features.present;
    *out = (device_properties){.core.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
    chain(out, true, &out->v11, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES);
    chain(out, true, &out->v12, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES);
    chain(out, present[FEATURES_MAINTENANCE_4], &out->maintenance,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES);
    chain(out, present[FEATURES_SIZE_CONTROL], &adapter->subgroup_sizes,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES);
    chain(out, present[FEATURES_SM_BUILTINS], &out->nvidia,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV);
    chain(out, present[FEATURES_AMD_CORES], &out->amd,
          VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD);
    vk.GetPhysicalDeviceProperties2(adapter->physical, &out->core);
    vk.GetPhysicalDeviceMemoryProperties(adapter->physical, &adapter->memory);
    adapter->limits = out->core.properties.limits;
    adapter->subgroup_sizes.pNext = NULL;
}

static int64_t count_compute_units(const device_properties *properties, bool on_cpu) {
    const VkPhysicalDeviceShaderCorePropertiesAMD *amd = &properties->amd;
    int64_t units = properties->nvidia.shaderSMCount + (int64_t)amd->shaderEngineCount *
                                                           amd->shaderArraysPerEngineCount *
                                                           amd->computeUnitsPerShaderArray;
    return on_cpu ? parallel_thread_count() : units ? units : GUESSED_COMPUTE_UNITS;
}

static void describe_subgroups(vulkan_adapter *adapter, const device_properties *properties,
                               device_info *info) {
    const VkSubgroupFeatureFlags wanted = VK_SUBGROUP_FEATURE_BASIC_BIT |
                                          VK_SUBGROUP_FEATURE_ARITHMETIC_BIT |
                                          VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
    const VkPhysicalDeviceSubgroupSizeControlProperties *sizes = &adapter->subgroup_sizes;
    bool varies = sizes->minSubgroupSize != sizes->maxSubgroupSize;
    if (properties->v11.subgroupSupportedStages & VK_SHADER_STAGE_COMPUTE_BIT)
        adapter->subgroup_ops = properties->v11.subgroupSupportedOperations;
    adapter->pins_subgroup_size = varies &&
                                  adapter->features.groups[FEATURES_SIZE_CONTROL].flags[0] &&
                                  (sizes->requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT);
    info->subgroup_size = properties->v11.subgroupSize;
    if (adapter->pins_subgroup_size) /* both are powers of two */
        info->subgroup_sizes = 2 * (int64_t)sizes->maxSubgroupSize - sizes->minSubgroupSize;
    info->has_subgroup_ops =
        (adapter->subgroup_ops & wanted) == wanted && (!varies || adapter->pins_subgroup_size);
}

/* Of NVIDIA's cards, those from Ampere on have matrices of bf16. */
static bool has_matrix_units(const vulkan_features *features) {
    enum { BFLOAT16_MATRICES = 2 };
    return features->present[FEATURES_MATRIX] && features->present[FEATURES_MATRIX_NV] &&
           features->groups[FEATURES_BFLOAT16].flags[BFLOAT16_MATRICES];
}

static void describe_limits(const vulkan_adapter *adapter, const device_properties *properties,
                            device_info *info) {
    const VkPhysicalDeviceLimits *limits = &adapter->limits;
    for (uint32_t i = 0; i < adapter->memory.memoryHeapCount; i++)
        if (adapter->memory.memoryHeaps[i].flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
            info->memory = MAX(info->memory, (int64_t)adapter->memory.memoryHeaps[i].size);
    VkDeviceSize largest = MIN((VkDeviceSize)info->memory, properties->v11.maxMemoryAllocationSize);
    if (properties->maintenance.maxBufferSize)
        largest = MIN(largest, properties->maintenance.maxBufferSize);
    info->max_buffer = (int64_t)largest / 4 * 4;
    info->max_range = MIN(info->max_buffer, limits->maxStorageBufferRange / 4 * 4);
    info->offset_align = MAX((int64_t)limits->minStorageBufferOffsetAlignment, 4);
    info->max_shared = limits->maxComputeSharedMemorySize;
    info->max_local = limits->maxComputeWorkGroupInvocations;
    for (int i = 0; i < 3; i++) {
        info->max_local_size[i] = limits->maxComputeWorkGroupSize[i];
        info->max_groups[i] = MIN(limits->maxComputeWorkGroupCount[i], INT32_MAX);
    }
}

static bool describe(VkPhysicalDevice physical, int index, vulkan_adapter *adapter,
                     device_info *info, tl_error *err) {
    VkPhysicalDeviceProperties basic;
    vk.GetPhysicalDeviceProperties(physical, &basic);
    queue_choice queue = find_queue(physical, basic.vendorID);
    *adapter = (vulkan_adapter){.physical = physical,
                                .version = MIN(basic.apiVersion, VK_API_VERSION_1_3),
                                .queue_family = queue.family,
                                .timestamp_bits = queue.timestamp_bits};
    if (!vulkan_features_query(physical, adapter->version, &adapter->features, err))
        return false;
    device_properties properties;
    query_properties(adapter, &properties);
    const vulkan_features *features = &adapter->features;
    bool on_cpu = basic.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    *info = (device_info){
        .backend = "vulkan",
        .index = index,
        .on_cpu = on_cpu,
        .emulated = on_cpu,
        .languages = VULKAN_LANGUAGES,
        .dialect_target = LANGUAGE_GLSL,
        .has_f16 = features->v12.shaderFloat16,
        .has_f64 = features->core.features.shaderFloat64,
        .has_narrow_storage =
            features->v11.storageBuffer16BitAccess && features->v12.storageBuffer8BitAccess,
        .has_matrix_units = has_matrix_units(features),
        .compute_units = count_compute_units(&properties, on_cpu),
        .watchdog_s = on_cpu ? 0 : card_watchdog_s(basic.vendorID, queue.kind),
        .bounded_ranges = true,
        .compiles_at_launch = on_cpu,
        .builds_per_local = true,
    };
    string_copy(info->name, sizeof(info->name), basic.deviceName);
    memcpy(info->uuid, properties.v11.deviceUUID, sizeof(info->uuid));
    snprintf(info->driver, sizeof(info->driver), "%s %s, Vulkan %u.%u", properties.v12.driverName,
             properties.v12.driverInfo, VK_API_VERSION_MAJOR(basic.apiVersion),
             VK_API_VERSION_MINOR(basic.apiVersion));
    describe_subgroups(adapter, &properties, info);
    describe_limits(adapter, &properties, info);
    if (basic.vendorID == VENDOR_AMD && basic.deviceType == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU)
        amd_add_last_cache("", info);
    return true;
}

bool vulkan_enumerate(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err) {
    VkPhysicalDevice usable[MAX_DEVICES];
    vulkan_adapter adapter;
    if (!list_devices(options, usable, count, err))
        return false;
    for (size_t i = 0; i < *count; i++)
        if (!describe(usable[i], (int)i, &adapter, &devices[i], err))
            return false;
    return true;
}

bool vulkan_adapter_get(int index, const open_options *options, vulkan_adapter *adapter,
                        device_info *info, tl_error *err) {
    VkPhysicalDevice usable[MAX_DEVICES];
    size_t count = 0;
    if (!list_devices(options, usable, &count, err))
        return false;
    if (index < 0 || (size_t)index >= count)
        return error_set_kind(err, ERROR_UNAVAILABLE, "there is no device vulkan:%d", index);
    return describe(usable[index], index, adapter, info, err);
}
