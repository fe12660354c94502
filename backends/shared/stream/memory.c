/* Buffers and transfers. A buffer's handle is its address on the device. */
#include "backends/shared/stream/stream.h"
#include "base/parallel.h"

#include <string.h>

/* The driver stages pageable memory on one thread. Large transfers go through two pinned chunks
 * instead: all cores fill or drain one while the other crosses the bus. */
enum { CHUNK = 16 << 20, SLICE = 1 << 20 };

gpu_address stream_address(buffer_range range) {
    return (uintptr_t)range.buffer + range.offset;
}

static void *pointer_of(buffer_range range, tl_error *err) {
    (void)err;
    return (void *)(uintptr_t)stream_address(range); // NOLINT(performance-no-int-to-ptr)
}

patch_makers stream_patch_makers(const stream_device *dev) {
    return (patch_makers){pointer_of, dev->vendor->encode_map};
}

device_buffer *stream_allocate(device *handle, size_t bytes, tl_error *err) {
    stream_device *dev = (stream_device *)handle;
    gpu_address address = 0;
    int status = bytes > (size_t)handle->info.max_buffer
                     ? STATUS_OUT_OF_MEMORY
                     : dev->api->allocate(&address, MAX(bytes, 4));
    if (stream_check(dev->vendor, status, ERROR_FAILED, "no room on the device", err))
        return (device_buffer *)(uintptr_t)address;
    error_prefix(err, "cannot allocate a buffer of %zu MiB", bytes >> 20);
    return NULL;
}

void stream_release(device *dev, device_buffer *buffer) {
    if (buffer)
        ((stream_device *)dev)->api->release((uintptr_t)buffer);
}

typedef struct {
    char *to;
    const char *from;
} host_copy;

static void copy_slice(void *context, int64_t first, int64_t end) {
    const host_copy *copy = context;
    memcpy(copy->to + first, copy->from + first, (size_t)(end - first));
}

static void copy_on_all_cores(void *to, const void *from, size_t bytes) {
    parallel_for((int64_t)bytes, SLICE, copy_slice, &(host_copy){to, from});
}

static bool can_stage(stream_device *dev, size_t bytes) {
    void *memory = NULL;
    if (bytes >= CHUNK && !dev->staging && !dev->api->host_allocate(&memory, 2 * CHUNK, 0))
        dev->staging = memory;
    return bytes >= CHUNK && dev->staging;
}

static char *chunk_for(const stream_device *dev, size_t offset) {
    return dev->staging + offset % (2 * CHUNK);
}

static int upload_staged(stream_device *dev, gpu_address to, const char *from, size_t bytes) {
    int status = 0;
    for (size_t done = 0; done < bytes && !status; done += CHUNK) {
        size_t size = MIN(bytes - done, CHUNK);
        copy_on_all_cores(chunk_for(dev, done), from + done, size);
        status = dev->api->stream_finish(dev->stream);
        if (!status)
            status = dev->api->upload(to + done, chunk_for(dev, done), size, dev->stream);
    }
    return status;
}

static int download_staged(stream_device *dev, char *to, gpu_address from, size_t bytes) {
    int status = dev->api->download(chunk_for(dev, 0), from, CHUNK, dev->stream);
    for (size_t done = 0; done < bytes && !status; done += CHUNK) {
        size_t next = done + CHUNK;
        status = dev->api->stream_finish(dev->stream);
        if (!status && next < bytes)
            status = dev->api->download(chunk_for(dev, next), from + next, MIN(bytes - next, CHUNK),
                                        dev->stream);
        if (!status)
            copy_on_all_cores(to + done, chunk_for(dev, done), MIN(bytes - done, CHUNK));
    }
    return status;
}

static bool finish_transfer(stream_device *dev, int status, const char *action, tl_error *err) {
    int finished = dev->api->stream_finish(dev->stream);
    return stream_check(dev->vendor, status ? status : finished, ERROR_FAILED, action, err);
}

bool stream_write(device *handle, buffer_range to, const void *from, tl_error *err) {
    stream_device *dev = (stream_device *)handle;
    int status = 0;
    if (can_stage(dev, to.bytes))
        status = upload_staged(dev, stream_address(to), from, to.bytes);
    else if (to.bytes)
        status = dev->api->upload(stream_address(to), from, to.bytes, dev->stream);
    return finish_transfer(dev, status, "cannot write to the device", err);
}

bool stream_read(device *handle, buffer_range from, void *to, tl_error *err) {
    stream_device *dev = (stream_device *)handle;
    int status = 0;
    if (can_stage(dev, from.bytes))
        status = download_staged(dev, to, stream_address(from), from.bytes);
    else if (from.bytes)
        status = dev->api->download(to, stream_address(from), from.bytes, dev->stream);
    return finish_transfer(dev, status, "cannot read from the device", err);
}

bool stream_write_block(device *handle, buffer_range to, const arg_block *block, tl_error *err) {
    patch_makers makers = stream_patch_makers((stream_device *)handle);
    block_room room = {.used = 0};
    const void *bytes = block_finish(block, &makers, &room, err);
    return bytes && stream_write(handle, to, bytes, err);
}
