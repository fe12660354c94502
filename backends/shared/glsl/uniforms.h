/* The plain uniforms of an OpenGL-style shader. They are read from the source, because a driver
 * forgets those that are unused and tells nothing of their order. */
#pragma once

#include "backends/shared/glsl/interface.h"
#include "backends/shared/glsl/tokens.h"

typedef struct {
    const char *name, *type;
    int64_t length;   /* of an array; 0 if it is none, -1 if its length cannot be told */
    int64_t location; /* -1 if it has none */
} glsl_uniform;

typedef struct {
    ARRAY(glsl_uniform) plain; /* those with a location in its order, then the rest as declared */
    bool has_block;
    bool has_unbound_buffer; /* a storage block without `binding` */
} glsl_uniforms;

void glsl_uniforms_find(const token_list *tokens, glsl_uniforms *uniforms);
/* Vulkan's compiler gathers plain uniforms as they are declared, but their locations come first. In
 * that mode it also invents bindings, where OpenGL would take 0, so that is ERROR_UNSUPPORTED. */
bool glsl_uniforms_order(arena *pool, const glsl_lines *lines, shader_interface *shader,
                         tl_error *err);
