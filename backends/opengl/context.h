/* Headless OpenGL contexts, and what their devices can do. */
#pragma once

#include "backends/backend.h"
#include "backends/opengl/api.h"

#define OPENGL_LANGUAGES (LANGUAGE_BIT(LANGUAGE_PORTABLE) | LANGUAGE_BIT(LANGUAGE_GLSL))

typedef struct {
    EGLDisplay display;
    EGLContext handle;
    int version; /* as GLSL writes it: 450 */
} opengl_context;

/* OpenGL tells nothing about a device without a context, so this makes a brief one for each. */
bool opengl_enumerate(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err);
/* Leaves the new context current. */
bool opengl_context_open(int index, opengl_context *context, device_info *info, tl_error *err);
bool opengl_context_enter(const opengl_context *context, tl_error *err);
/* Also frees all of its objects. */
void opengl_context_close(opengl_context *context);
