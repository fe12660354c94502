/* Buffers and their memory. */
#include "backends/shared/glsl/host.h"
#include "backends/vulkan/device.h"

#include <stdlib.h>

/* The best of the `allowed` memory types, or -1. Among equals, drivers list the faster first. */
static int choose_type(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed,
                       memory_kind kind) {
    const VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT,
                                visible = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT,
                                coherent = VK_MEMORY_PROPERTY_HOST_COHERENT_BIT,
                                cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
    VkMemoryPropertyFlags needed = kind == MEMORY_DEVICE    ? local
                                   : kind == MEMORY_STAGING ? visible
                                                            : visible | coherent;
    int best = -1, best_score = -1;
    for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
        VkMemoryPropertyFlags flags = memory->memoryTypes[i].propertyFlags;
        bool exotic = flags & ~(local | visible | coherent | cached);
        if (!(allowed >> i & 1) || (flags & needed) != needed || exotic)
            continue;
        /* Reading uncached memory is many times slower; mapped device memory may be scarce. */
        int score = kind == MEMORY_DEVICE
                        ? !(flags & visible)
                        : 4 * !!(flags & cached) + 2 * !(flags & local) + !!(flags & coherent);
        if (score > best_score) {
            best = (int)i;
            best_score = score;
        }
    }
    return best;
}

static bool attach_memory(vulkan_device *dev, vulkan_buffer *buffer, memory_kind kind,
                          tl_error *err) {
    const VkPhysicalDeviceMemoryProperties *memory = &dev->adapter.memory;
    VkMemoryRequirements needs;
    vk.GetBufferMemoryRequirements(dev->handle, buffer->handle, &needs);
    int type = choose_type(memory, needs.memoryTypeBits, kind);
    if (type < 0)
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device has no memory for buffers");
    buffer->coherent =
        memory->memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkMemoryAllocateInfo allocate = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                     .allocationSize = needs.size,
                                     .memoryTypeIndex = (uint32_t)type};
    VkDeviceMemory block = VK_NULL_HANDLE;
    if (!VK_TRY(err, AllocateMemory, dev->handle, &allocate, NULL, &block))
        return false;
    buffer->memory = block;
    return VK_TRY(err, BindBufferMemory, dev->handle, buffer->handle, block, 0) &&
           (kind == MEMORY_DEVICE ||
            VK_TRY(err, MapMemory, dev->handle, block, 0, VK_WHOLE_SIZE, 0, &buffer->mapped));
}

vulkan_buffer *vulkan_buffer_create(vulkan_device *dev, size_t bytes, memory_kind kind,
                                    tl_error *err) {
    if (!host_check_buffer_size(&dev->base.info, bytes, err))
        return NULL;
    VkBufferCreateInfo create = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = ROUND_UP(MAX(bytes, 1), 4),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer handle = VK_NULL_HANDLE;
    if (!VK_TRY(err, CreateBuffer, dev->handle, &create, NULL, &handle))
        return NULL;
    vulkan_buffer *buffer = xmalloc(sizeof(*buffer));
    *buffer = (vulkan_buffer){.handle = handle, .bytes = bytes};
    if (attach_memory(dev, buffer, kind, err))
        return buffer;
    vulkan_buffer_destroy(dev, buffer);
    return NULL;
}

void vulkan_buffer_destroy(vulkan_device *dev, vulkan_buffer *buffer) {
    if (!buffer)
        return;
    vk.DestroyBuffer(dev->handle, buffer->handle, NULL);
    vk.FreeMemory(dev->handle, buffer->memory, NULL);
    free(buffer);
}
