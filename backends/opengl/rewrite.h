/* Turns GLSL that was written for Vulkan into GLSL for OpenGL. */
#pragma once

#include "backends/shared/glsl/uniforms.h"

typedef struct {
    glsl_lines lines;
    token_list tokens; /* of those lines, without the loop watch */
    glsl_uniforms uniforms;
    string_list extensions; /* that the driver is asked for */
    bool was_for_vulkan;
} rewritten_shader;

/* `active` starts with #version and holds no conditionals.
 * Strings come from `pool`; call rewritten_shader_free in either case. */
bool opengl_rewrite(arena *pool, const kernel_source *source, const glsl_lines *active,
                    rewritten_shader *out, tl_error *err);
/* Puts the loop watch of backends/shared/glsl/loop_cap.h round the shader's main. */
void opengl_rewrite_watch_loops(arena *pool, unsigned binding, rewritten_shader *shader);
void rewritten_shader_free(rewritten_shader *shader);
