/* The part of wgpu-native's webgpu.h and wgpu.h that tlbench uses, so that it builds without them.
 * Their enums and structs change with each major version, and this is that of WGPU_MAJOR_VERSION.
 */
#pragma once

#include "base/text.h"

#include <stdint.h>

enum { WGPU_MAJOR_VERSION = 29 };

#define WGPU_HANDLE(name) typedef struct name##_object *name
WGPU_HANDLE(wgpu_instance);
WGPU_HANDLE(wgpu_adapter);
WGPU_HANDLE(wgpu_device);
WGPU_HANDLE(wgpu_queue);
WGPU_HANDLE(wgpu_buffer);
WGPU_HANDLE(wgpu_module);
WGPU_HANDLE(wgpu_group_layout);
WGPU_HANDLE(wgpu_group);
WGPU_HANDLE(wgpu_layout);
WGPU_HANDLE(wgpu_pipeline);
WGPU_HANDLE(wgpu_encoder);
WGPU_HANDLE(wgpu_pass);
WGPU_HANDLE(wgpu_commands);
WGPU_HANDLE(wgpu_queries);

enum { WGPU_SUCCESS = 1, WGPU_CALL_BACK_AT_ANY_TIME = 3, WGPU_ERROR_OUT_OF_MEMORY = 3 };
enum { WGPU_SOURCE_SPIRV = 1, WGPU_SOURCE_WGSL = 2, WGPU_INSTANCE_EXTRAS = 0x30004 };
enum { WGPU_BACKEND_VULKAN = 1 };
enum { WGPU_KEEP_DEBUG_INFO = 1, WGPU_DISCARD_LABELS = 4, WGPU_ALLOW_NONCOMPLIANT = 8 };
enum { WGPU_STAGE_COMPUTE = 4, WGPU_QUERY_TIMESTAMP = 2, WGPU_MAP_READ = 1 };

typedef enum {
    WGPU_FEATURE_TIMESTAMPS = 0x9,
    WGPU_FEATURE_F16 = 0xB,
    WGPU_FEATURE_IMMEDIATES = 0x30001,
    WGPU_FEATURE_F64 = 0x3001D,
    WGPU_FEATURE_SUBGROUPS = 0x30021,
    WGPU_FEATURE_SUBGROUP_BARRIER = 0x30023,
    WGPU_FEATURE_I64 = 0x30026,
    WGPU_FEATURE_F32_ATOMICS = 0x30027,
    WGPU_FEATURE_I64_MIN_MAX = 0x3002C,
    WGPU_FEATURE_I64_ATOMICS = 0x3002D,
    WGPU_FEATURE_COHERENT = 0x3003F,
    WGPU_FEATURE_VOLATILE = 0x30040,
} wgpu_feature;

enum {
    WGPU_USE_MAP_READ = 0x1,
    WGPU_USE_COPY_FROM = 0x4,
    WGPU_USE_COPY_TO = 0x8,
    WGPU_USE_UNIFORM = 0x40,
    WGPU_USE_STORAGE = 0x80,
    WGPU_USE_QUERY_RESULTS = 0x200,
};

typedef enum {
    WGPU_BINDING_UNIFORM = 2,
    WGPU_BINDING_STORAGE = 3,
    WGPU_BINDING_READ_ONLY = 4,
} wgpu_binding_type;

typedef struct {
    const char *data;
    size_t length;
} wgpu_string;

typedef struct {
    void *next;
    uint32_t type;
} wgpu_chain;

/* What most descriptors begin with. */
typedef struct {
    const void *chain;
    wgpu_string label;
} wgpu_head;

typedef struct {
    void *chain;
    uint32_t mode;
    void (*function)(void); /* cast from the type that each call asks for */
    void *data[2];
} wgpu_callback;

typedef struct {
    wgpu_chain chain;
    uint64_t backends, flags;
    uint64_t for_other_systems[10];
} wgpu_instance_extras;

typedef struct {
    const void *chain;
    size_t feature_count;
    const void *features, *limits;
} wgpu_instance_descriptor;

typedef struct {
    void *chain;
    wgpu_string vendor, architecture, device, description;
    uint32_t backend, type, vendor_id, device_id, least_subgroup, largest_subgroup;
} wgpu_adapter_info;

typedef struct {
    void *chain;
    uint32_t of_textures[4], bind_groups, of_bindings[6];
    uint32_t storage_buffers, storage_textures, uniform_buffers;
    uint64_t uniform_range, storage_range;
    uint32_t uniform_alignment, storage_alignment, vertex_buffers;
    uint64_t buffer_size;
    uint32_t of_rendering[5];
    uint32_t shared_bytes, group_threads, group_size[3], groups, immediate_bytes;
} wgpu_limits;

typedef struct {
    wgpu_head head;
    size_t feature_count;
    const wgpu_feature *features;
    const wgpu_limits *limits;
    wgpu_head queue;
    wgpu_callback on_loss;
    struct {
        void *chain;
        void (*function)(const wgpu_device *, uint32_t type, wgpu_string, void *, void *);
        void *data[2];
    } on_error;
} wgpu_device_descriptor;

typedef struct {
    wgpu_head head;
    uint64_t usage, size;
    uint32_t is_mapped;
} wgpu_buffer_descriptor;

typedef struct {
    wgpu_chain chain;
    wgpu_string code;
} wgpu_wgsl_source;

typedef struct {
    wgpu_chain chain;
    uint32_t word_count;
    const void *words;
} wgpu_spirv_source;

typedef struct {
    void *chain;
    uint32_t binding;
    uint64_t stages;
    uint32_t array_size;
    struct {
        void *chain;
        wgpu_binding_type type;
        uint32_t has_dynamic_offset;
        uint64_t least_size;
    } buffer;
    uint64_t of_samplers_and_textures[8];
} wgpu_layout_entry;

typedef struct {
    wgpu_head head;
    size_t count;
    const wgpu_layout_entry *entries;
} wgpu_group_layout_descriptor;

typedef struct {
    void *chain;
    uint32_t binding;
    wgpu_buffer buffer;
    uint64_t offset, size;
    void *sampler, *texture;
} wgpu_group_entry;

typedef struct {
    wgpu_head head;
    wgpu_group_layout layout;
    size_t count;
    const wgpu_group_entry *entries;
} wgpu_group_descriptor;

typedef struct {
    wgpu_head head;
    size_t count;
    const wgpu_group_layout *groups;
    uint32_t immediate_bytes;
} wgpu_layout_descriptor;

typedef struct {
    void *chain;
    wgpu_string key; /* an override's @id, or its name if it has none */
    double value;
} wgpu_constant;

typedef struct {
    wgpu_head head;
    wgpu_layout layout; /* NULL: whatever the shader needs */
    void *stage_chain;
    wgpu_module module;
    wgpu_string entry;
    size_t constant_count;
    const wgpu_constant *constants;
} wgpu_pipeline_descriptor;

typedef struct {
    void *chain;
    wgpu_queries queries;
    uint32_t at_start, at_end;
} wgpu_timestamps;

typedef struct {
    wgpu_head head;
    const wgpu_timestamps *timestamps;
} wgpu_pass_descriptor;

typedef struct {
    wgpu_head head;
    uint32_t type, count;
} wgpu_queries_descriptor;

/* clang-format off */
#define EACH_WGPU_FUNCTION(X) \
    X(uint32_t, GetVersion, void) \
    X(wgpu_instance, CreateInstance, const wgpu_instance_descriptor *) \
    X(size_t, InstanceEnumerateAdapters, wgpu_instance, const void *options, wgpu_adapter *) \
    X(uint32_t, AdapterGetInfo, wgpu_adapter, wgpu_adapter_info *) \
    X(void, AdapterInfoFreeMembers, wgpu_adapter_info) \
    X(uint32_t, AdapterGetLimits, wgpu_adapter, wgpu_limits *) \
    X(uint32_t, AdapterHasFeature, wgpu_adapter, wgpu_feature) \
    X(uint64_t, AdapterRequestDevice, wgpu_adapter, const wgpu_device_descriptor *, wgpu_callback) \
    X(wgpu_queue, DeviceGetQueue, wgpu_device) \
    X(uint32_t, DevicePoll, wgpu_device, uint32_t wait, const void *submission) \
    X(wgpu_buffer, DeviceCreateBuffer, wgpu_device, const wgpu_buffer_descriptor *) \
    X(wgpu_module, DeviceCreateShaderModule, wgpu_device, const wgpu_head *) \
    X(wgpu_module, DeviceCreateShaderModuleTrusted, wgpu_device, const wgpu_head *, uint64_t checks) \
    X(wgpu_group_layout, DeviceCreateBindGroupLayout, wgpu_device, const wgpu_group_layout_descriptor *) \
    X(wgpu_group, DeviceCreateBindGroup, wgpu_device, const wgpu_group_descriptor *) \
    X(wgpu_layout, DeviceCreatePipelineLayout, wgpu_device, const wgpu_layout_descriptor *) \
    X(wgpu_pipeline, DeviceCreateComputePipeline, wgpu_device, const wgpu_pipeline_descriptor *) \
    X(wgpu_queries, DeviceCreateQuerySet, wgpu_device, const wgpu_queries_descriptor *) \
    X(wgpu_encoder, DeviceCreateCommandEncoder, wgpu_device, const wgpu_head *) \
    X(uint64_t, BufferMapAsync, wgpu_buffer, uint64_t mode, size_t offset, size_t size, wgpu_callback) \
    X(const void *, BufferGetConstMappedRange, wgpu_buffer, size_t offset, size_t size) \
    X(void, BufferUnmap, wgpu_buffer) \
    X(void, CommandEncoderCopyBufferToBuffer, wgpu_encoder, wgpu_buffer from, uint64_t, wgpu_buffer to, uint64_t, uint64_t size) \
    X(void, CommandEncoderResolveQuerySet, wgpu_encoder, wgpu_queries, uint32_t first, uint32_t count, wgpu_buffer, uint64_t offset) \
    X(wgpu_pass, CommandEncoderBeginComputePass, wgpu_encoder, const wgpu_pass_descriptor *) \
    X(wgpu_commands, CommandEncoderFinish, wgpu_encoder, const wgpu_head *) \
    X(void, ComputePassEncoderSetPipeline, wgpu_pass, wgpu_pipeline) \
    X(void, ComputePassEncoderSetBindGroup, wgpu_pass, uint32_t index, wgpu_group, size_t, const uint32_t *offsets) \
    X(void, ComputePassEncoderSetImmediates, wgpu_pass, uint32_t offset, const void *, size_t size) \
    X(void, ComputePassEncoderDispatchWorkgroups, wgpu_pass, uint32_t x, uint32_t y, uint32_t z) \
    X(void, ComputePassEncoderEnd, wgpu_pass) \
    X(void, QueueWriteBuffer, wgpu_queue, wgpu_buffer, uint64_t offset, const void *, size_t size) \
    X(void, QueueSubmit, wgpu_queue, size_t count, const wgpu_commands *) \
    X(float, QueueGetTimestampPeriod, wgpu_queue) \
    X(void, BindGroupLayoutRelease, wgpu_group_layout) \
    X(void, BindGroupRelease, wgpu_group) \
    X(void, BufferRelease, wgpu_buffer) \
    X(void, CommandBufferRelease, wgpu_commands) \
    X(void, CommandEncoderRelease, wgpu_encoder) \
    X(void, ComputePassEncoderRelease, wgpu_pass) \
    X(void, ComputePipelineRelease, wgpu_pipeline) \
    X(void, DeviceRelease, wgpu_device) \
    X(void, InstanceRelease, wgpu_instance) \
    X(void, PipelineLayoutRelease, wgpu_layout) \
    X(void, QuerySetRelease, wgpu_queries) \
    X(void, QueueRelease, wgpu_queue) \
    X(void, ShaderModuleRelease, wgpu_module)
/* clang-format on */

#define WGPU_POINTER(result, name, ...) result (*name)(__VA_ARGS__);
typedef struct {
    EACH_WGPU_FUNCTION(WGPU_POINTER)
} wgpu_functions;

/* Filled in by wgpu_load. No function of it takes a NULL handle. */
extern wgpu_functions wgpu;

/* The library's file, without loading it. Else NULL, with ERROR_UNAVAILABLE and what to do. */
const char *wgpu_find(arena *pool, tl_error *err);
bool wgpu_load(tl_error *err);
/* "wgpu-native 29.0.1.1", once it is loaded. */
const char *wgpu_version(void);
