/* Opening and closing a Vulkan device, and the backend's table. */
#include "backends/vulkan/device.h"

#include "backends/shared/glsl/compiler.h"
#include "backends/shared/glsl/host.h"
#include "backends/shared/glsl/loop_cap.h"
#include "backends/shared/glsl/spirv.h"

#include <stdlib.h>

static bool create_device(vulkan_device *dev, tl_error *err) {
    const vulkan_adapter *adapter = &dev->adapter;
    const float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = adapter->queue_family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .pNext = &adapter->features.core,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = adapter->features.extension_count,
                                 .ppEnabledExtensionNames = adapter->features.extensions};
    VkDevice handle = VK_NULL_HANDLE;
    if (!VK_TRY(err, CreateDevice, adapter->physical, &create, NULL, &handle))
        return false;
    dev->handle = handle;
    vk.GetDeviceQueue(handle, adapter->queue_family, 0, &dev->queue);
    return true;
}

static bool create_commands(vulkan_device *dev, tl_error *err) {
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = dev->adapter.queue_family};
    VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    VkQueryPoolCreateInfo queries = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                     .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                     .queryCount = 2};
    if (!VK_TRY(err, CreateCommandPool, dev->handle, &pool, NULL, &dev->command_pool))
        return false;
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = dev->command_pool,
                                            .commandBufferCount = 1};
    return VK_TRY(err, AllocateCommandBuffers, dev->handle, &commands, &dev->commands) &&
           VK_TRY(err, CreateFence, dev->handle, &fence, NULL, &dev->done) &&
           VK_TRY(err, CreateQueryPool, dev->handle, &queries, NULL, &dev->timestamps);
}

static bool create_buffers(vulkan_device *dev, tl_error *err) {
    if (!(dev->staging = vulkan_buffer_create(dev, STAGING_BYTES, MEMORY_STAGING, err)) ||
        !(dev->placeholder = vulkan_buffer_create(dev, PLACEHOLDER_BYTES, MEMORY_DEVICE, err)))
        return false;
    buffer_range all = {(device_buffer *)dev->placeholder, 0, PLACEHOLDER_BYTES};
    return vulkan_run_one(dev, (command){.kind = COMMAND_FILL, .fill = {all, PLACEHOLDER_WORD}},
                          err);
}

static bool find_loop_cap(vulkan_device *dev, tl_error *err) {
    if (!dev->base.info.emulated)
        return true;
    if (!(dev->watch = vulkan_buffer_create(dev, sizeof(loop_watch), MEMORY_COHERENT, err)))
        return false;
    text module = {0};
    spirv_write_empty(&module);
    kernel_source empty = {
        .language = LANGUAGE_SPIRV, .path = "probe", .text = module.data, .size = module.length};
    bool ok = loop_cap_measure(&dev->base, &empty, dev->watch->mapped, err);
    text_free(&module);
    if (!dev->base.info.loop_cap) {
        vulkan_buffer_destroy(dev, dev->watch);
        dev->watch = NULL;
    }
    return ok;
}

static void vulkan_close(device *base) {
    vulkan_device *dev = (vulkan_device *)base;
    if (dev && dev->handle) {
        vk.DestroyCommandPool(dev->handle, dev->command_pool, NULL);
        vk.DestroyDescriptorPool(dev->handle, dev->descriptors, NULL);
        vk.DestroyQueryPool(dev->handle, dev->timestamps, NULL);
        vk.DestroyFence(dev->handle, dev->done, NULL);
        vulkan_buffer_destroy(dev, dev->staging);
        vulkan_buffer_destroy(dev, dev->placeholder);
        vulkan_buffer_destroy(dev, dev->uniforms);
        vulkan_buffer_destroy(dev, dev->watch);
        vk.DestroyDevice(dev->handle, NULL);
    }
    free(dev);
}

static device *vulkan_open(int index, const open_options *options, tl_error *err) {
    vulkan_device *dev = xcalloc(1, sizeof(*dev));
    device_info *info = &dev->base.info;
    dev->base.api = &vulkan_backend;
    dev->sanitize = options->sanitize;
    if (!vulkan_adapter_get(index, options, &dev->adapter, info, err) || !create_device(dev, err) ||
        !create_commands(dev, err) || !create_buffers(dev, err) || !find_loop_cap(dev, err)) {
        vulkan_close(&dev->base);
        return NULL;
    }
    tl_error absent; /* SPIR-V still runs */
    const char *compiler = glsl_compiler_name(&absent);
    string_copy(info->compiler, sizeof(info->compiler), compiler ? compiler : "none");
    return &dev->base;
}

static device_buffer *vulkan_allocate(device *base, size_t bytes, tl_error *err) {
    return (device_buffer *)vulkan_buffer_create((vulkan_device *)base, bytes, MEMORY_DEVICE, err);
}

static void vulkan_release(device *base, device_buffer *buffer) {
    vulkan_buffer_destroy((vulkan_device *)base, (vulkan_buffer *)buffer);
}

const backend vulkan_backend = {
    .name = "vulkan",
    .languages = VULKAN_LANGUAGES,
    .enumerate = vulkan_enumerate,
    .open = vulkan_open,
    .close = vulkan_close,
    .allocate = vulkan_allocate,
    .release = vulkan_release,
    .write = vulkan_write,
    .read = vulkan_read,
    .build = vulkan_build,
    .unload = vulkan_unload,
    .run = vulkan_run,
    .advise = vulkan_advise,
    .sanitizer = &VULKAN_SANITIZER,
};
