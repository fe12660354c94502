/* Buffers, and transfers through one mapped staging buffer. Reading a tensor's buffer directly
 * would make NVIDIA's driver move it to host memory, where kernels run many times slower. */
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

static void bind(GLenum target, buffer_range range) {
    gl.BindBuffer(target, ((const opengl_buffer *)range.buffer)->name);
}

void opengl_queue_fill(const opengl_device *dev, buffer_range range, uint32_t word) {
    if (dev->mover) {
        opengl_move(dev, range, NULL, word);
        return;
    }
    bind(GL_COPY_WRITE_BUFFER, range);
    if (range.bytes)
        gl.ClearBufferSubData(GL_COPY_WRITE_BUFFER, GL_R32UI, (GLintptr)range.offset,
                              (GLsizeiptr)range.bytes, GL_RED_INTEGER, GL_UNSIGNED_INT, &word);
}

void opengl_queue_copy(const opengl_device *dev, buffer_range to, buffer_range from) {
    if (dev->mover) {
        opengl_move(dev, to, &from, 0);
        return;
    }
    bind(GL_COPY_READ_BUFFER, from);
    bind(GL_COPY_WRITE_BUFFER, to);
    if (to.bytes)
        gl.CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, (GLintptr)from.offset,
                             (GLintptr)to.offset, (GLsizeiptr)to.bytes);
}

bool opengl_finish(const opengl_device *dev, const char *doing, tl_error *err) {
    gl.Finish();
    if (dev->context.version >= 450 && gl.GetGraphicsResetStatus &&
        gl.GetGraphicsResetStatus() != GL_NO_ERROR)
        return error_set_kind(err, ERROR_LOST, "%s: the device was reset", doing);
    return opengl_check(doing, err);
}

static buffer_range part_of(buffer_range whole, size_t done) {
    return (buffer_range){whole.buffer, whole.offset + done,
                          MIN(whole.bytes - done, STAGING_BYTES)};
}

bool opengl_write(device *base, buffer_range to, const void *from, tl_error *err) {
    opengl_device *dev = (opengl_device *)base;
    bool ok = opengl_context_enter(&dev->context, err);
    for (size_t done = 0; ok && done < to.bytes; done += STAGING_BYTES) {
        buffer_range part = part_of(to, done);
        host_copy(dev->staging->mapped, (const char *)from + done, part.bytes);
        opengl_queue_copy(dev, part, (buffer_range){(device_buffer *)dev->staging, 0, part.bytes});
        ok = opengl_finish(dev, "writing a buffer", err);
    }
    return ok;
}

bool opengl_read(device *base, buffer_range from, void *to, tl_error *err) {
    opengl_device *dev = (opengl_device *)base;
    bool ok = opengl_context_enter(&dev->context, err);
    for (size_t done = 0; ok && done < from.bytes; done += STAGING_BYTES) {
        buffer_range part = part_of(from, done);
        opengl_queue_copy(dev, (buffer_range){(device_buffer *)dev->staging, 0, part.bytes}, part);
        ok = opengl_finish(dev, "reading a buffer", err);
        if (ok)
            host_copy((char *)to + done, dev->staging->mapped, part.bytes);
    }
    return ok;
}
