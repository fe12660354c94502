/* What the driver's compiler says of a pipeline. */
#include "backends/vulkan/device.h"

#include <string.h>

bool vulkan_has_statistics(const vulkan_device *dev) {
    return dev->adapter.features.groups[FEATURES_STATISTICS].flags[0];
}

/* The names are each driver's own: NVIDIA's, and then RADV's. */
void vulkan_read_statistics(const vulkan_device *dev, VkPipeline pipeline, function_info *info) {
    enum { MOST = 64 };
    PFN_vkGetPipelineExecutableStatisticsKHR query =
        (PFN_vkGetPipelineExecutableStatisticsKHR)vk.GetDeviceProcAddr(
            dev->handle, "vkGetPipelineExecutableStatisticsKHR");
    VkPipelineExecutableInfoKHR first = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                         .pipeline = pipeline};
    VkPipelineExecutableStatisticKHR all[MOST];
    uint32_t count = MOST;
    for (int i = 0; i < MOST; i++)
        all[i] = (VkPipelineExecutableStatisticKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    if (!vulkan_has_statistics(dev) || !query || query(dev->handle, &first, &count, all) < 0)
        return;
    for (const VkPipelineExecutableStatisticKHR *s = all; s < all + count; s++) {
        int64_t value = (uint32_t)s->value.u64; /* NVIDIA leaves other bits above it */
        if (string_equal(s->name, "Register Count") || string_equal(s->name, "VGPRs"))
            info->registers = value;
        if (string_equal(s->name, "Local Memory Size") || string_equal(s->name, "Scratch size"))
            info->spill_bytes = value;
    }
}
