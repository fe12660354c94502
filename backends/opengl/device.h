/* An open OpenGL device, as the files of this backend share it. */
#pragma once

#include "backends/opengl/context.h"
#include "backends/opengl/large_pages.h"
#include "backends/opengl/rewrite.h"
#include "backends/shared/glsl/interface.h"

typedef struct {
    GLuint name;
    GLuint memory; /* an imported memory object, or 0 */
    size_t bytes;
    void *mapped; /* or NULL */
} opengl_buffer;

/* A plain uniform that the shader reads. */
typedef struct {
    GLint location;
    GLenum scalar_type;
    int lanes, count;
    uint32_t offset; /* of its values among the packed scalars */
} opengl_uniform;

typedef struct {
    GLuint program;
    shader_interface shader;
    size_t block_bytes; /* of the uniform block that holds the scalars, or 0 */
    opengl_uniform uniforms[MAX_ARGS];
    size_t uniform_count;
} opengl_function;

typedef struct {
    device base;
    opengl_context context;
    GLuint timestamps[2];
    uint32_t timestamp_bits; /* Intel's 36 wrap round every 69 s */
    size_t uniform_align;
    bool pins_buffers;  /* in the card's memory, which makes launches cheaper and steadier */
    page_source *pages; /* or NULL */
    opengl_buffer *staging, *placeholder;
    opengl_buffer *uniforms; /* the uniform blocks of a batch's launches */
    opengl_buffer *watch;    /* a loop_watch, or NULL where loops are not capped */
    GLuint watch_binding;
    GLuint mover, waiter; /* the programs of service_shaders.c; 0 on the CPU, like the gate */
    opengl_buffer *gate;
    int expiries; /* of the hold, in a row */
} opengl_device;

/* buffer.c and memory.c */
typedef enum { BUFFER_DEVICE, BUFFER_UPDATED, BUFFER_MAPPED } buffer_kind;

opengl_buffer *opengl_buffer_create(opengl_device *dev, size_t bytes, buffer_kind kind,
                                    tl_error *err);
void opengl_buffer_destroy(opengl_device *dev, opengl_buffer *buffer);
void opengl_queue_fill(const opengl_device *dev, buffer_range range, uint32_t word);
void opengl_queue_copy(const opengl_device *dev, buffer_range to, buffer_range from);
/* Waits for all that is queued, and checks for errors and resets. */
bool opengl_finish(const opengl_device *dev, const char *doing, tl_error *err);
bool opengl_write(device *base, buffer_range to, const void *from, tl_error *err);
bool opengl_read(device *base, buffer_range from, void *to, tl_error *err);

/* service_shaders.c. These change the current program and storage bindings 0 and 1. */
bool opengl_service_shaders_create(opengl_device *dev, tl_error *err);
/* Queues a copy, or with `from` NULL a fill. */
void opengl_move(const opengl_device *dev, buffer_range to, const buffer_range *from,
                 uint32_t word);
/* Keeps what is queued next from starting until opengl_let_go. False if it cannot. */
bool opengl_hold(opengl_device *dev);
void opengl_let_go(const opengl_device *dev);
/* After the batch has finished: whether the hold lasted until it was let go. */
bool opengl_hold_lasted(opengl_device *dev);

/* program.c */
device_function *opengl_build(device *base, const kernel_source *source, function_info *info,
                              text *log, tl_error *err);
void opengl_unload(device *base, device_function *function);

/* reflect.c: fills in `function` from its linked program. */
bool opengl_reflect(const opengl_device *dev, const rewritten_shader *source,
                    opengl_function *function, function_info *info, tl_error *err);

/* batch.c */
bool opengl_run(device *base, const batch *work, batch_result *result, tl_error *err);
