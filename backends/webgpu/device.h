/* The backend `webgpu`: wgpu-native, on Vulkan. */
#pragma once

#include "backends/shared/glsl/loop_cap.h"
#include "backends/shared/glsl/spirv.h"
#include "backends/shared/wgpu/context.h"
#include "backends/shared/wgsl/outline.h"

#define WEBGPU_LANGUAGES (LANGUAGE_BIT(LANGUAGE_PORTABLE) | LANGUAGE_BIT(LANGUAGE_WGSL))

extern const backend webgpu_backend;

enum { TENSOR_USAGE = WGPU_USE_STORAGE | WGPU_USE_COPY_FROM | WGPU_USE_COPY_TO };

typedef enum { HOLDS_TENSOR, HOLDS_SCALARS, HOLDS_WATCH } binding_content;

typedef struct {
    uint32_t group, number;
    wgpu_binding_type type;
    binding_content content;
    uint32_t tensor; /* as launch_binding counts them */
} webgpu_binding;

/* Every function binds the watch, whether it uses it or not. Sharing a buffer that is written makes
 * wgpu-native put a barrier between any two launches, which could otherwise overlap. */
typedef struct {
    shader_interface shader;
    ARRAY(webgpu_binding) bindings;
    bool has_uniform_block; /* else its scalars are immediates */
    wgpu_group_layout groups[WGSL_MOST_GROUPS];
    uint32_t group_count;
    wgpu_pipeline pipeline;
    text spirv; /* of the dialect, while its inputs are bound as read-only */
} webgpu_function;

typedef enum { MOVER_FILL, MOVER_WORDS, MOVER_BYTES, MOVER_COUNT } mover_kind;

/* A device_buffer is a wgpu_buffer. */
typedef struct {
    device base;
    wgpu_card card;
    wgpu_context context;
    wgpu_buffer staging;                  /* which the host can map */
    wgpu_buffer placeholders[2];          /* to be read, and to be written: none may be both */
    wgpu_buffer uniforms, ticks, watched; /* the last holds a loop_watch */
    size_t uniform_bytes;
    wgpu_queries timestamps; /* NULL if the adapter has none */
    bool rounds_pairs;       /* pack2x16float rounds to nearest, ties to even */
    bool keeps_halves;       /* a conversion to f16 changes no value that f16 can hold */
    bool watches_loops;
    loop_watch watch; /* as the last batch left it */
    webgpu_function *movers[MOVER_COUNT];
} webgpu_device;

/* adapter.c */

bool webgpu_enumerate(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err);
bool webgpu_adapter_get(int index, const open_options *options, wgpu_card *card, device_info *info,
                        tl_error *err);

/* memory.c */

wgpu_buffer webgpu_buffer_create(webgpu_device *dev, size_t bytes, uint64_t usage, tl_error *err);
void webgpu_buffer_release(wgpu_buffer buffer);
/* Finishes and releases the encoder, and waits until the device has done all its work. */
bool webgpu_submit(webgpu_device *dev, wgpu_encoder encoder, tl_error *err);
/* Copies bytes that have been submitted to the staging buffer. */
bool webgpu_read_staging(webgpu_device *dev, size_t offset, size_t bytes, void *to, tl_error *err);
bool webgpu_write(device *base, buffer_range to, const void *from, tl_error *err);
bool webgpu_read(device *base, buffer_range from, void *to, tl_error *err);

/* pipeline.c */

/* A shader, with the `bindings` and `shader` of its function filled in. */
typedef struct {
    const void *code; /* a wgpu_wgsl_source or a wgpu_spirv_source */
    bool is_trusted;  /* gets no checks of indices and loops */
    const char *entry;
    const wgpu_constant *overrides;
    size_t override_count;
} webgpu_program;

/* Parses a kernel's SPIR-V, and fills in `info` and what the function takes. */
bool webgpu_examine(arena *pool, const text *spirv, const kernel_source *source,
                    spirv_module *module, webgpu_function *function, function_info *info,
                    tl_error *err);
/* Adds the watch behind the other bindings of group 0, and gives its number. */
uint32_t webgpu_bind_watch(webgpu_function *function);
/* The program has passed a compiler, so what fails here is ERROR_UNSUPPORTED. */
bool webgpu_pipeline_create(webgpu_device *dev, const webgpu_program *program,
                            webgpu_function *function, tl_error *err);
void webgpu_unload(device *base, device_function *handle);

/* wgsl.c and dialect.c. Each fills in all of a function. */

bool webgpu_build_wgsl(webgpu_device *dev, const kernel_source *source, webgpu_function *function,
                       function_info *info, text *log, tl_error *err);
bool webgpu_build_dialect(webgpu_device *dev, const kernel_source *source,
                          webgpu_function *function, function_info *info, text *log, tl_error *err);
/* Builds a function that has `spirv` again, so that an input may be the buffer of an output. */
bool webgpu_allow_sharing(webgpu_device *dev, webgpu_function *function, tl_error *err);

/* f16_probe.c */

/* Sets `rounds_pairs` and `keeps_halves`. */
bool webgpu_probe_f16(webgpu_device *dev, tl_error *err);

/* nonfinite.c */

/* Fills the empty `out` with the module, in a form whose constants are all finite. */
void webgpu_compute_nonfinite(const spirv_module *module, text *out);

/* mover.c. WebGPU fills only with zeros, and copies only whole words between different buffers. */

typedef ARRAY(launch) launch_list;

bool webgpu_movers_create(webgpu_device *dev, tl_error *err);
/* Appends the launches that do a fill or a copy. They live in `pool`. */
void webgpu_mover_add(const webgpu_device *dev, const command *step, arena *pool,
                      launch_list *launches);

/* batch.c */

bool webgpu_run(device *base, const batch *work, batch_result *result, tl_error *err);
bool webgpu_run_untimed(device *dev, command one, tl_error *err);
