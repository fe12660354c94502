/* The Vulkan loader's functions and the process's one instance. */
#pragma once

#include "base/error.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan.h>

/* All are core in Vulkan 1.1, so the loader exports them. */
/* clang-format off */
#define EACH_VULKAN_FUNCTION(X) \
    X(AllocateCommandBuffers) X(AllocateDescriptorSets) X(AllocateMemory) X(BeginCommandBuffer) \
    X(BindBufferMemory) X(CmdBindDescriptorSets) X(CmdBindPipeline) X(CmdCopyBuffer) \
    X(CmdDispatch) X(CmdFillBuffer) X(CmdPipelineBarrier) X(CmdPushConstants) \
    X(CmdResetQueryPool) X(CmdUpdateBuffer) X(CmdWriteTimestamp) X(CreateBuffer) \
    X(CreateCommandPool) X(CreateComputePipelines) X(CreateDescriptorPool) \
    X(CreateDescriptorSetLayout) X(CreateDevice) X(CreateFence) X(CreateInstance) \
    X(CreatePipelineLayout) X(CreateQueryPool) X(CreateShaderModule) X(DestroyBuffer) \
    X(DestroyCommandPool) X(DestroyDescriptorPool) X(DestroyDescriptorSetLayout) \
    X(DestroyDevice) X(DestroyFence) X(DestroyPipeline) X(DestroyPipelineLayout) \
    X(DestroyQueryPool) X(DestroyShaderModule) X(EndCommandBuffer) \
    X(EnumerateDeviceExtensionProperties) X(EnumeratePhysicalDevices) X(FlushMappedMemoryRanges) \
    X(FreeMemory) X(GetBufferMemoryRequirements) X(GetDeviceQueue) X(GetPhysicalDeviceFeatures2) \
    X(GetPhysicalDeviceMemoryProperties) X(GetPhysicalDeviceProperties) \
    X(GetPhysicalDeviceProperties2) X(GetPhysicalDeviceQueueFamilyProperties) \
    X(GetQueryPoolResults) X(InvalidateMappedMemoryRanges) X(MapMemory) X(QueueSubmit) \
    X(ResetCommandPool) X(ResetDescriptorPool) X(ResetFences) X(UpdateDescriptorSets) \
    X(WaitForFences) X(GetDeviceProcAddr) X(GetInstanceProcAddr)
/* clang-format on */

typedef struct {
#define MEMBER(name) PFN_vk##name name;
    EACH_VULKAN_FUNCTION(MEMBER)
#undef MEMBER
} vulkan_api;

extern vulkan_api vk;

/* Loads the library and creates the instance, once. A sanitizing instance is one of its own.
 * VK_NULL_HANDLE, with ERROR_UNAVAILABLE, if that fails. */
VkInstance vulkan_instance(bool sanitize, tl_error *err);

/* True for VK_SUCCESS. Lack of memory is ERROR_UNSUPPORTED and a lost device ERROR_LOST. */
bool vulkan_check(VkResult result, const char *call, tl_error *err);
#define VK_TRY(err, name, ...) vulkan_check(vk.name(__VA_ARGS__), "vk" #name, err)
