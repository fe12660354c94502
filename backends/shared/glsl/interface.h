/* What a shader takes: buffers by binding, and scalars in order. */
#pragma once

#include "backends/backend.h"

typedef struct {
    function_param param;
    uint32_t offset; /* in the block that holds the scalars */
} shader_scalar;

/* Starts as {0}. */
typedef struct {
    function_param bindings[MAX_ARGS];
    bool declared[MAX_ARGS], used[MAX_ARGS];
    shader_scalar scalars[MAX_ARGS];
    size_t scalar_count;
    uint32_t scalar_bytes; /* up to the end of the last one; a multiple of 4 */
    uint32_t local[3];
} shader_interface;

/* `element` is NULL where it is not known. Blocks may share a binding. */
bool interface_add_buffer(shader_interface *shader, uint32_t binding, const char *name,
                          const dtype *element, bool used, tl_error *err);
bool interface_add_scalar(shader_interface *shader, const char *name, param_kind kind, size_t size,
                          uint32_t offset, tl_error *err);
/* Fails because the scalars are not all in one place. */
bool interface_scattered_scalars(tl_error *err);
/* Fills in the parameters and the group size. */
bool interface_describe(const shader_interface *shader, function_info *info, tl_error *err);

/* Writes the launch's scalars into `block`, which has room for `scalar_bytes`. */
void interface_pack_scalars(const shader_interface *shader, const launch *call, void *block);
/* The range that the launch gives to a binding, or NULL for none. */
const buffer_range *launch_binding(const launch *call, uint32_t binding);

/* Whether a specialization constant's value can be held by an integer or a bool of `bits`. */
bool spec_constant_check_integer(const spec_constant *constant, unsigned bits, tl_error *err);
bool spec_constant_unknown(uint32_t id, tl_error *err);
