/* Making and freeing buffers. */
#include "backends/opengl/device.h"
#include "backends/shared/glsl/host.h"

#include <stdlib.h>

static void bind_new(opengl_buffer *buffer) {
    gl.GenBuffers(1, &buffer->name);
    gl.BindBuffer(GL_SHADER_STORAGE_BUFFER, buffer->name);
}

opengl_buffer *opengl_buffer_create(opengl_device *dev, size_t bytes, buffer_kind kind,
                                    tl_error *err) {
    const GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    if (!host_check_buffer_size(&dev->base.info, bytes, err) ||
        !opengl_context_enter(&dev->context, err))
        return NULL;
    GLsizeiptr size = (GLsizeiptr)ROUND_UP(MAX(bytes, 1), 4);
    opengl_buffer *buffer = xcalloc(1, sizeof(*buffer));
    buffer->bytes = bytes;
    bind_new(buffer);
    if (kind == BUFFER_DEVICE && dev->pages && bytes >= LEAST_IMPORTED_BYTES &&
        !(buffer->memory = large_pages_attach(dev->pages, (size_t)size))) {
        gl.DeleteBuffers(1, &buffer->name);
        bind_new(buffer);
    }
    if (!buffer->memory)
        gl.BufferStorage(GL_SHADER_STORAGE_BUFFER, size, NULL,
                         kind == BUFFER_MAPPED    ? access | GL_CLIENT_STORAGE_BIT
                         : kind == BUFFER_UPDATED ? GL_DYNAMIC_STORAGE_BIT
                                                  : 0);
    if (kind == BUFFER_DEVICE && dev->pins_buffers)
        gl.MakeBufferResidentNV(GL_SHADER_STORAGE_BUFFER, GL_READ_WRITE);
    if (kind == BUFFER_MAPPED)
        buffer->mapped = gl.MapBufferRange(GL_SHADER_STORAGE_BUFFER, 0, size, access);
    if (opengl_check("allocating a buffer", err))
        return buffer;
    opengl_buffer_destroy(dev, buffer);
    return NULL;
}

void opengl_buffer_destroy(opengl_device *dev, opengl_buffer *buffer) {
    tl_error ignored;
    if (buffer && opengl_context_enter(&dev->context, &ignored)) {
        gl.DeleteBuffers(1, &buffer->name);
        if (buffer->memory)
            gl.DeleteMemoryObjectsEXT(1, &buffer->memory);
    }
    free(buffer);
}
