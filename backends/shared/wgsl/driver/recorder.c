#include "backends/shared/wgsl/driver/recorder.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <vulkan/vk_icd.h>

enum { PLENTY = 1 << 20, MANY = 1024 };

static uint32_t *last_module;
static size_t last_bytes;

const uint32_t *recorder_last_module(size_t *bytes) {
    *bytes = last_bytes;
    return last_module;
}

/* Objects */

/* The loader writes its table of functions into each of these. */
static VK_LOADER_DATA the_instance, the_card, the_device, the_queue, the_commands;

static void *dispatchable(VK_LOADER_DATA *object) {
    set_loader_magic_value(object);
    return object;
}

static VkResult succeed(void) {
    return VK_SUCCESS;
}

static VkResult create(VkDevice owner, const void *info, const void *allocator, uint64_t *out) {
    static uint64_t serial;
    (void)owner, (void)info, (void)allocator;
    *out = ++serial;
    return VK_SUCCESS;
}

static VkResult create_pipeline(VkDevice owner, VkPipelineCache cache, uint32_t count,
                                const void *info, const void *allocator, uint64_t *out) {
    (void)cache, (void)count;
    return create(owner, info, allocator, out);
}

static VkResult create_module(VkDevice owner, const VkShaderModuleCreateInfo *info,
                              const void *allocator, uint64_t *out) {
    free(last_module);
    last_module = malloc(info->codeSize);
    last_bytes = last_module ? info->codeSize : 0;
    if (!last_module)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    memcpy(last_module, info->pCode, last_bytes);
    return create(owner, info, allocator, out);
}

static VkResult create_instance(const void *info, const void *allocator, VkInstance *out) {
    (void)info, (void)allocator;
    *out = dispatchable(&the_instance);
    return VK_SUCCESS;
}

static VkResult create_device(VkPhysicalDevice card, const void *info, const void *allocator,
                              VkDevice *out) {
    (void)card, (void)info, (void)allocator;
    *out = dispatchable(&the_device);
    return VK_SUCCESS;
}

static void get_queue(VkDevice owner, uint32_t family, uint32_t index, VkQueue *out) {
    (void)owner, (void)family, (void)index;
    *out = dispatchable(&the_queue);
}

static VkResult allocate_commands(VkDevice owner, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *out) {
    (void)owner;
    for (uint32_t i = 0; i < info->commandBufferCount; i++)
        out[i] = dispatchable(&the_commands);
    return VK_SUCCESS;
}

/* A device allocates once, as it opens, and touches only a few bytes. */
static VkResult allocate_memory(VkDevice owner, const VkMemoryAllocateInfo *info,
                                const void *allocator, void **out) {
    (void)owner, (void)allocator;
    *out = mmap(NULL, info->allocationSize, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return *out == MAP_FAILED ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

static VkResult map_memory(VkDevice owner, char *memory, VkDeviceSize offset, VkDeviceSize size,
                           VkMemoryMapFlags flags, void **out) {
    (void)owner, (void)size, (void)flags;
    *out = memory + offset;
    return VK_SUCCESS;
}

static void get_requirements(VkDevice owner, VkBuffer buffer, VkMemoryRequirements *out) {
    (void)owner, (void)buffer;
    *out = (VkMemoryRequirements){PLENTY, .alignment = 256, .memoryTypeBits = 1};
}

/* What the card says of itself */

static VkResult list_cards(VkInstance instance, uint32_t *count, VkPhysicalDevice *out) {
    (void)instance;
    *count = 1;
    if (out)
        *out = dispatchable(&the_card);
    return VK_SUCCESS;
}

static VkResult list_instance_extensions(const char *layer, uint32_t *count,
                                         VkExtensionProperties *out) {
    (void)layer;
    *count = 1;
    if (out)
        *out = (VkExtensionProperties){VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME, 1};
    return VK_SUCCESS;
}

static VkResult list_extensions(VkPhysicalDevice card, const char *layer, uint32_t *count,
                                VkExtensionProperties *out) {
    static const VkExtensionProperties ALL[] = {{VK_KHR_SWAPCHAIN_EXTENSION_NAME, 1},
                                                {VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, 1},
                                                {VK_KHR_16BIT_STORAGE_EXTENSION_NAME, 1},
                                                {VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, 1}};
    (void)card, (void)layer;
    *count = sizeof(ALL) / sizeof(ALL[0]);
    if (out)
        memcpy(out, ALL, sizeof(ALL));
    return VK_SUCCESS;
}

static VkResult get_version(uint32_t *out) {
    *out = VK_API_VERSION_1_3;
    return VK_SUCCESS;
}

static void list_queues(VkPhysicalDevice card, uint32_t *count, VkQueueFamilyProperties *out) {
    (void)card;
    *count = 1;
    if (out)
        *out = (VkQueueFamilyProperties){VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT,
                                         .queueCount = 1};
}

static void get_memory(VkPhysicalDevice card, VkPhysicalDeviceMemoryProperties *out) {
    (void)card;
    *out = (VkPhysicalDeviceMemoryProperties){
        .memoryTypeCount = 1,
        .memoryTypes = {{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                             VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                         0}},
        .memoryHeapCount = 1,
        .memoryHeaps = {{UINT32_MAX, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}}};
}

static void get_format(VkPhysicalDevice card, VkFormat format, VkFormatProperties *out) {
    (void)card, (void)format;
    *out = (VkFormatProperties){0};
}

/* `flags` are all VkBool32. */
static void set_all(void *flags, size_t bytes) {
    for (size_t i = 0; i < bytes / sizeof(VkBool32); i++)
        ((VkBool32 *)flags)[i] = VK_TRUE;
}

static void get_features(VkPhysicalDevice card, VkPhysicalDeviceFeatures *out) {
    (void)card;
    set_all(out, sizeof(*out));
}

static size_t size_of_granted(VkStructureType type) {
    switch (type) {
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2: return sizeof(VkPhysicalDeviceFeatures2);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES:
        return sizeof(VkPhysicalDeviceShaderFloat16Int8Features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES:
        return sizeof(VkPhysicalDevice16BitStorageFeatures);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES:
        return sizeof(VkPhysicalDeviceShaderAtomicInt64Features);
    case VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT:
        return sizeof(VkPhysicalDeviceShaderAtomicFloatFeaturesEXT);
    default: return sizeof(VkBaseOutStructure);
    }
}

static void get_more_features(VkPhysicalDevice card, VkBaseOutStructure *out) {
    (void)card;
    for (; out; out = out->pNext)
        set_all(out + 1, size_of_granted(out->sType) - sizeof(*out));
}

/* No limit is to stop a shader here: the device that runs it has its own. */
static void get_properties(VkPhysicalDevice card, VkPhysicalDeviceProperties *out) {
    (void)card;
    *out = (VkPhysicalDeviceProperties){
        .apiVersion = VK_API_VERSION_1_3,
        .deviceName = RECORDER_DEVICE_NAME,
        .limits = {.maxUniformBufferRange = PLENTY,
                   .maxStorageBufferRange = INT32_MAX,
                   .maxPushConstantsSize = MANY,
                   .maxMemoryAllocationCount = PLENTY,
                   .maxSamplerAllocationCount = MANY,
                   .bufferImageGranularity = 1,
                   .maxBoundDescriptorSets = 8,
                   .maxPerStageDescriptorSamplers = MANY,
                   .maxPerStageDescriptorUniformBuffers = MANY,
                   .maxPerStageDescriptorStorageBuffers = MANY,
                   .maxPerStageDescriptorSampledImages = MANY,
                   .maxPerStageDescriptorStorageImages = MANY,
                   .maxPerStageResources = PLENTY,
                   .maxDescriptorSetSamplers = PLENTY,
                   .maxDescriptorSetUniformBuffers = PLENTY,
                   .maxDescriptorSetStorageBuffers = PLENTY,
                   .maxDescriptorSetSampledImages = PLENTY,
                   .maxDescriptorSetStorageImages = PLENTY,
                   .maxVertexOutputComponents = 128,
                   .maxFragmentInputComponents = 128,
                   .maxFragmentCombinedOutputResources = PLENTY,
                   .maxColorAttachments = 8,
                   .maxComputeSharedMemorySize = INT32_MAX,
                   .maxComputeWorkGroupCount = {PLENTY, PLENTY, PLENTY},
                   .maxComputeWorkGroupInvocations = PLENTY,
                   .maxComputeWorkGroupSize = {PLENTY, PLENTY, PLENTY},
                   .minUniformBufferOffsetAlignment = 256,
                   .minStorageBufferOffsetAlignment = 256,
                   .optimalBufferCopyOffsetAlignment = 1,
                   .optimalBufferCopyRowPitchAlignment = 1,
                   .nonCoherentAtomSize = 1}};
}

static void get_more_properties(VkPhysicalDevice card, VkPhysicalDeviceProperties2 *out) {
    get_properties(card, &out->properties);
    for (VkBaseOutStructure *next = out->pNext; next; next = next->pNext) {
        if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES) {
            VkPhysicalDeviceSubgroupProperties *subgroups = (void *)next;
            subgroups->subgroupSize = 32;
            subgroups->supportedStages = VK_SHADER_STAGE_ALL;
            subgroups->supportedOperations = 2 * VK_SUBGROUP_FEATURE_QUAD_BIT - 1;
        } else if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES) {
            ((VkPhysicalDeviceDriverProperties *)next)->conformanceVersion.major = 1;
        } else if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES) {
            ((VkPhysicalDeviceMaintenance3Properties *)next)->maxPerSetDescriptors = PLENTY;
            ((VkPhysicalDeviceMaintenance3Properties *)next)->maxMemoryAllocationSize = INT32_MAX;
        } else if (next->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES) {
            ((VkPhysicalDeviceMaintenance4Properties *)next)->maxBufferSize = INT32_MAX;
        }
    }
}

/* The loader's way in */

PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *name) {
#define ENTRY(name, function)                                                                      \
    { "vk" #name, (PFN_vkVoidFunction)(function) }
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } ENTRIES[] = {
        ENTRY(AllocateCommandBuffers, allocate_commands),
        ENTRY(AllocateMemory, allocate_memory),
        ENTRY(CreateComputePipelines, create_pipeline),
        ENTRY(CreateDevice, create_device),
        ENTRY(CreateInstance, create_instance),
        ENTRY(CreateShaderModule, create_module),
        ENTRY(EnumerateDeviceExtensionProperties, list_extensions),
        ENTRY(EnumerateInstanceExtensionProperties, list_instance_extensions),
        ENTRY(EnumerateInstanceVersion, get_version),
        ENTRY(EnumeratePhysicalDevices, list_cards),
        ENTRY(GetBufferMemoryRequirements, get_requirements),
        ENTRY(GetDeviceProcAddr, vk_icdGetInstanceProcAddr),
        ENTRY(GetDeviceQueue, get_queue),
        ENTRY(GetPhysicalDeviceFeatures, get_features),
        ENTRY(GetPhysicalDeviceFeatures2, get_more_features),
        ENTRY(GetPhysicalDeviceFeatures2KHR, get_more_features),
        ENTRY(GetPhysicalDeviceFormatProperties, get_format),
        ENTRY(GetPhysicalDeviceMemoryProperties, get_memory),
        ENTRY(GetPhysicalDeviceProperties, get_properties),
        ENTRY(GetPhysicalDeviceProperties2, get_more_properties),
        ENTRY(GetPhysicalDeviceProperties2KHR, get_more_properties),
        ENTRY(GetPhysicalDeviceQueueFamilyProperties, list_queues),
        ENTRY(MapMemory, map_memory),
    };
    (void)instance;
    for (size_t i = 0; i < sizeof(ENTRIES) / sizeof(ENTRIES[0]); i++)
        if (!strcmp(name, ENTRIES[i].name))
            return ENTRIES[i].function;
    if (strstr(name, "PhysicalDeviceGroups") || !strncmp(name, "vk_", strlen("vk_")))
        return NULL;
    return strncmp(name, "vkCreate", strlen("vkCreate")) ? (PFN_vkVoidFunction)succeed
                                                         : (PFN_vkVoidFunction)create;
}

VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    *version = *version < 5 ? *version : 5;
    return VK_SUCCESS;
}
