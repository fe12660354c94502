/* Specializing, reflecting and patching a parsed SPIR-V module, in that order. */
#pragma once

#include "backends/shared/glsl/interface.h"
#include "backends/shared/glsl/spirv_module.h"

typedef struct {
    uint32_t id, size;
    uint64_t bits;
} spirv_setting;

typedef ARRAY(spirv_setting) spirv_settings;

typedef struct {
    shader_interface shader;
    uint32_t uniform_block;  /* the variable that holds the scalars; 0 for push constants */
    bool has_plain_uniforms; /* which the compiler gathered into that block */
    int64_t shared_bytes;    /* without padding */
} spirv_layout;

/* Gives the constants their values, appends those that the pipeline must be told to `settings`
 * and finds the group size. A dimension whose id the source leaves unset takes `source->local`,
 * else the default of a named constant with the same id. */
bool spirv_specialize(spirv_module *module, const kernel_source *source, spirv_settings *settings,
                      uint32_t local[3], tl_error *err);

/* Fills in everything but the group size. Images and other descriptor sets are unsupported. */
bool spirv_reflect(const spirv_module *module, spirv_layout *layout, tl_error *err);

typedef struct {
    uint32_t uniform_block, uniform_binding; /* moves that variable, unless it is 0 */
    bool watch_loops;                        /* see loop_cap.h */
    uint32_t watch_binding;
} spirv_changes;

/* Appends one instruction. Its first word is the opcode, without the length. */
void spirv_emit(text *out, const uint32_t *words, size_t count);
#define SPIRV_EMIT(out, ...)                                                                       \
    spirv_emit(out, (const uint32_t[]){__VA_ARGS__}, COUNT_OF(((const uint32_t[]){__VA_ARGS__})))

/* Appends the changed module to `out`. */
void spirv_patch(const spirv_module *module, const spirv_changes *changes, text *out);
/* Appends a compute shader of one thread that does nothing. */
void spirv_write_empty(text *out);
