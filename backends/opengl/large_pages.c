#include "backends/opengl/large_pages.h"

#include "backends/vulkan/api.h"

#include <stdlib.h>
#include <string.h>

static const VkExternalMemoryHandleTypeFlagBits AS_FILE =
    VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT;

struct page_source {
    VkDevice device;
    uint32_t memory_type;
    PFN_vkGetMemoryFdKHR export_memory;
};

static VkPhysicalDevice find_card(const device_info *info) {
    VkPhysicalDevice cards[MAX_DEVICES];
    uint32_t count = COUNT_OF(cards);
    tl_error absent;
    VkInstance instance = vulkan_instance(false, &absent);
    if (!instance || vk.EnumeratePhysicalDevices(instance, &count, cards) < 0)
        return VK_NULL_HANDLE;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceIDProperties id = {.sType =
                                               VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES};
        VkPhysicalDeviceProperties2 all = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                           .pNext = &id};
        vk.GetPhysicalDeviceProperties(cards[i], &all.properties);
        if (all.properties.apiVersion < VK_API_VERSION_1_1)
            continue;
        vk.GetPhysicalDeviceProperties2(cards[i], &all);
        if (info->on_cpu ? all.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU
                         : memcmp(id.deviceUUID, info->uuid, VK_UUID_SIZE) == 0)
            return cards[i];
    }
    return VK_NULL_HANDLE;
}

static bool create_device(VkPhysicalDevice card, page_source *source) {
    static const char *const EXTENSION = VK_KHR_EXTERNAL_MEMORY_FD_EXTENSION_NAME;
    const float priority = 0;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = 1,
                                 .ppEnabledExtensionNames = &EXTENSION};
    VkDevice made = VK_NULL_HANDLE;
    if (vk.CreateDevice(card, &create, NULL, &made) != VK_SUCCESS)
        return false;
    source->device = made;
    source->export_memory = (PFN_vkGetMemoryFdKHR)vk.GetDeviceProcAddr(made, "vkGetMemoryFdKHR");
    return source->export_memory;
}

/* The first type on the card that an exported storage buffer may have. */
static bool choose_memory(VkPhysicalDevice card, page_source *source) {
    VkExternalMemoryBufferCreateInfo external = {
        .sType = VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, .handleTypes = AS_FILE};
    VkBufferCreateInfo create = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                 .pNext = &external,
                                 .size = LARGE_PAGE_BYTES,
                                 .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    VkBuffer sample;
    VkMemoryRequirements needs;
    VkPhysicalDeviceMemoryProperties memory;
    if (vk.CreateBuffer(source->device, &create, NULL, &sample) != VK_SUCCESS)
        return false;
    vk.GetBufferMemoryRequirements(source->device, sample, &needs);
    vk.DestroyBuffer(source->device, sample, NULL);
    vk.GetPhysicalDeviceMemoryProperties(card, &memory);
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
        source->memory_type = i;
        if (needs.memoryTypeBits >> i & 1 &&
            memory.memoryTypes[i].propertyFlags & VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)
            return true;
    }
    return false;
}

page_source *large_pages_open(const device_info *info) {
    VkPhysicalDevice card = gl.ImportMemoryFdEXT && opengl_has_extension("GL_EXT_memory_object_fd")
                                ? find_card(info)
                                : VK_NULL_HANDLE;
    page_source *source = xcalloc(1, sizeof(*source));
    if (card && create_device(card, source) && choose_memory(card, source))
        return source;
    large_pages_close(source);
    return NULL;
}

void large_pages_close(page_source *source) {
    if (source && source->device)
        vk.DestroyDevice(source->device, NULL);
    free(source);
}

/* A file descriptor that keeps the memory alive, or -1. */
static int allocate(const page_source *source, size_t bytes) {
    VkExportMemoryAllocateInfo exported = {.sType = VK_STRUCTURE_TYPE_EXPORT_MEMORY_ALLOCATE_INFO,
                                           .handleTypes = AS_FILE};
    VkMemoryAllocateInfo wanted = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &exported, bytes,
                                   source->memory_type};
    VkMemoryGetFdInfoKHR request = {.sType = VK_STRUCTURE_TYPE_MEMORY_GET_FD_INFO_KHR,
                                    .handleType = AS_FILE};
    int fd = -1;
    if (vk.AllocateMemory(source->device, &wanted, NULL, &request.memory) != VK_SUCCESS)
        return -1;
    bool ok = source->export_memory(source->device, &request, &fd) == VK_SUCCESS;
    vk.FreeMemory(source->device, request.memory, NULL);
    return ok ? fd : -1;
}

GLuint large_pages_attach(page_source *source, size_t bytes) {
    size_t whole_pages = ROUND_UP(bytes, LARGE_PAGE_BYTES);
    int fd = allocate(source, whole_pages);
    GLuint memory = 0;
    tl_error ignored;
    if (fd < 0)
        return 0;
    gl.CreateMemoryObjectsEXT(1, &memory);
    gl.ImportMemoryFdEXT(memory, whole_pages, GL_HANDLE_TYPE_OPAQUE_FD_EXT, fd); /* takes fd */
    gl.BufferStorageMemEXT(GL_SHADER_STORAGE_BUFFER, (GLsizeiptr)bytes, memory, 0);
    if (opengl_check("importing memory", &ignored))
        return memory;
    gl.DeleteMemoryObjectsEXT(1, &memory);
    return 0;
}
