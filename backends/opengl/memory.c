/* Fills, copies, and transfers through one mapped staging buffer. Reading a tensor's buffer
 * directly would make NVIDIA's driver move it to host memory, where kernels run many times slower.
 */
#include "backends/opengl/device.h"
#include "backends/shared/glsl/host.h"

#include <stdlib.h>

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
