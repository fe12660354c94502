/* An open Vulkan device, as the files of this backend share it. */
#pragma once

#include "backends/shared/glsl/interface.h"
#include "backends/vulkan/adapter.h"

typedef struct {
    VkBuffer handle;
    VkDeviceMemory memory;
    size_t bytes;
    void *mapped; /* or NULL */
    bool coherent;
} vulkan_buffer;

typedef struct {
    shader_interface shader;
    /* The bindings of the one descriptor set: tensors, the uniform block, the loop watch. */
    VkDescriptorSetLayoutBinding bindings[MAX_ARGS + 2];
    uint32_t binding_count, tensor_count;
    bool has_uniform_block;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} vulkan_function;

typedef struct {
    device base;
    vulkan_adapter adapter;
    bool sanitize;
    VkDevice handle;
    VkQueue queue;
    VkCommandPool command_pool;
    VkCommandBuffer commands;
    uint64_t recorded; /* the serial of the batch that `commands` holds, or 0 */
    VkFence done;
    VkQueryPool timestamps;
    VkDescriptorPool descriptors;
    uint32_t set_room, buffer_room; /* of that pool */
    vulkan_buffer *staging, *placeholder;
    vulkan_buffer *uniforms; /* the scalars of a batch's launches, where they are not pushed */
    vulkan_buffer *watch;    /* a loop_watch, or NULL where loops are not capped */
} vulkan_device;

/* memory.c and transfer.c */
typedef enum { MEMORY_DEVICE, MEMORY_STAGING, MEMORY_COHERENT } memory_kind;

vulkan_buffer *vulkan_buffer_create(vulkan_device *dev, size_t bytes, memory_kind kind,
                                    tl_error *err);
void vulkan_buffer_destroy(vulkan_device *dev, vulkan_buffer *buffer);
bool vulkan_write(device *base, buffer_range to, const void *from, tl_error *err);
bool vulkan_read(device *base, buffer_range from, void *to, tl_error *err);

/* pipeline.c */
device_function *vulkan_build(device *base, const kernel_source *source, function_info *info,
                              text *log, tl_error *err);
void vulkan_unload(device *base, device_function *handle);

/* matrices.c. VkCooperativeMatrixPropertiesKHR, which the installed headers may lack. */
typedef struct {
    VkStructureType type;
    void *next;
    uint32_t m, n, k;
    uint32_t component_types[4], saturates, scope;
} matrix_shape;
typedef VkResult matrix_shape_query(VkPhysicalDevice physical, uint32_t *count,
                                    matrix_shape *shapes);

/* ERROR_UNSUPPORTED if the specialized module has a matrix of a shape that the device lacks.
 * Devices with NVIDIA's own matrices, or with flexible shapes, are not asked. */
bool vulkan_matrices_check(const vulkan_device *dev, const spirv_module *module, tl_error *err);

/* batch.c */
bool vulkan_run(device *base, const batch *work, batch_result *result, tl_error *err);
bool vulkan_run_one(vulkan_device *dev, command one, tl_error *err);

/* diagnosis.c */
extern const backend vulkan_backend;
extern const backend_sanitizer VULKAN_SANITIZER;
void vulkan_advise(const tl_error *problem, text *advice);

/* statistics.c. Where the driver tells them, it sets the registers and the spills. */
bool vulkan_has_statistics(const vulkan_device *dev);
void vulkan_read_statistics(const vulkan_device *dev, VkPipeline pipeline, function_info *info);
