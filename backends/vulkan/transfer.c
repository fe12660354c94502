/* Transfers through one mapped staging buffer. */
#include "backends/shared/glsl/host.h"
#include "backends/vulkan/device.h"

/* Copies the part of `range` from `done` on, as much as fits, to or from the staging buffer. */
static bool copy_staged(vulkan_device *dev, buffer_range range, size_t done, bool to_device,
                        tl_error *err) {
    size_t bytes = MIN(range.bytes - done, STAGING_BYTES);
    buffer_range part = {range.buffer, range.offset + done, bytes};
    buffer_range staged = {(device_buffer *)dev->staging, 0, bytes};
    VkMappedMemoryRange mapped = {.sType = VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE,
                                  .memory = dev->staging->memory,
                                  .size = VK_WHOLE_SIZE};
    command copy = {.kind = COMMAND_COPY,
                    .copy = {.to = to_device ? part : staged, .from = to_device ? staged : part}};
    if (dev->staging->coherent)
        return vulkan_run_one(dev, copy, err);
    if (to_device)
        return VK_TRY(err, FlushMappedMemoryRanges, dev->handle, 1, &mapped) &&
               vulkan_run_one(dev, copy, err);
    return vulkan_run_one(dev, copy, err) &&
           VK_TRY(err, InvalidateMappedMemoryRanges, dev->handle, 1, &mapped);
}

bool vulkan_write(device *base, buffer_range to, const void *from, tl_error *err) {
    vulkan_device *dev = (vulkan_device *)base;
    for (size_t done = 0; done < to.bytes; done += STAGING_BYTES) {
        host_copy(dev->staging->mapped, (const char *)from + done,
                  MIN(to.bytes - done, STAGING_BYTES));
        if (!copy_staged(dev, to, done, true, err))
            return false;
    }
    return true;
}

bool vulkan_read(device *base, buffer_range from, void *to, tl_error *err) {
    vulkan_device *dev = (vulkan_device *)base;
    for (size_t done = 0; done < from.bytes; done += STAGING_BYTES) {
        if (!copy_staged(dev, from, done, false, err))
            return false;
        host_copy((char *)to + done, dev->staging->mapped, MIN(from.bytes - done, STAGING_BYTES));
    }
    return true;
}
