#include "backends/vulkan/api.h"

#include "backends/shared/glsl/host.h"
#include "base/library.h"

#include <stdlib.h>

vulkan_api vk;

bool vulkan_check(VkResult result, const char *call, tl_error *err) {
    switch (result) {
    case VK_SUCCESS: return true;
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return error_set_kind(err, ERROR_NO_MEMORY, "%s: out of host memory", call);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    case VK_ERROR_TOO_MANY_OBJECTS:
        return error_set_kind(err, ERROR_UNSUPPORTED, "%s: out of device memory", call);
    case VK_ERROR_DEVICE_LOST:
        return error_set_kind(err, ERROR_LOST, "%s: the device was lost", call);
    case VK_ERROR_INCOMPATIBLE_DRIVER:
        return error_set_kind(err, ERROR_UNAVAILABLE, "no Vulkan driver is installed");
    case VK_ERROR_LAYER_NOT_PRESENT:
        return error_set_kind(err, ERROR_UNAVAILABLE, "a Vulkan layer is not installed");
    case VK_ERROR_INITIALIZATION_FAILED: return error_set(err, "%s: initialization failed", call);
    default: return error_set(err, "%s failed with VkResult %d", call, result);
    }
}

static bool load_library(tl_error *err) {
    static const char *const NAMES[] = {"libvulkan.so.1", "libvulkan.so", NULL};
#define SYMBOL(name) {"vk" #name, offsetof(vulkan_api, name), false},
    static const library_symbol SYMBOLS[] = {EACH_VULKAN_FUNCTION(SYMBOL)};
#undef SYMBOL
    host_place_shader_caches();
    /* Mesa's layer for ordering devices looks for a display, and complains where there is none. */
    if (!getenv("MESA_VK_DEVICE_SELECT") && !getenv("DRI_PRIME"))
        setenv("NODEVICE_SELECT", "1", 0);
    void *library = library_open(NAMES, err);
    return library && library_bind(library, SYMBOLS, COUNT_OF(SYMBOLS), &vk, err);
}

static bool create_instance(bool sanitize, VkInstance *instance, tl_error *err) {
    static const char *const LAYER = "VK_LAYER_KHRONOS_validation";
    static const char *const EXTENSION = VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME;
    static const VkValidationFeatureEnableEXT CHECKS[] = {
        VK_VALIDATION_FEATURE_ENABLE_GPU_ASSISTED_EXT,
        VK_VALIDATION_FEATURE_ENABLE_GPU_ASSISTED_RESERVE_BINDING_SLOT_EXT};
    VkValidationFeaturesEXT validation = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                          .enabledValidationFeatureCount = COUNT_OF(CHECKS),
                                          .pEnabledValidationFeatures = CHECKS};
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pApplicationName = "tlbench",
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo create = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                   .pNext = sanitize ? &validation : NULL,
                                   .pApplicationInfo = &application,
                                   .enabledLayerCount = sanitize,
                                   .ppEnabledLayerNames = &LAYER,
                                   .enabledExtensionCount = sanitize,
                                   .ppEnabledExtensionNames = &EXTENSION};
    return VK_TRY(err, CreateInstance, &create, NULL, instance);
}

VkInstance vulkan_instance(bool sanitize, tl_error *err) {
    static VkInstance instances[2];
    VkInstance *instance = &instances[sanitize];
    if (!*instance && !(load_library(err) && create_instance(sanitize, instance, err))) {
        *instance = VK_NULL_HANDLE;
        err->kind = ERROR_UNAVAILABLE;
    }
    return *instance;
}
