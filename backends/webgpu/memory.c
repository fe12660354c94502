/* Buffers, and moving bytes between them and the host. WebGPU moves only whole words. */
#include "backends/shared/glsl/host.h"
#include "backends/webgpu/device.h"

#include <string.h>

enum { WORD = 4 };

wgpu_buffer webgpu_buffer_create(webgpu_device *dev, size_t bytes, uint64_t usage, tl_error *err) {
    if (!host_check_buffer_size(&dev->base.info, bytes, err))
        return NULL;
    wgpu_buffer buffer = wgpu.DeviceCreateBuffer(
        dev->context.device,
        &(wgpu_buffer_descriptor){.usage = usage, .size = ROUND_UP(MAX(bytes, 1), WORD)});
    if (wgpu_context_check(&dev->context, ERROR_FAILED, err))
        return buffer;
    if (err->kind == ERROR_UNSUPPORTED && dev->base.info.on_cpu)
        err->kind = ERROR_NO_MEMORY;
    webgpu_buffer_release(buffer);
    return NULL;
}

void webgpu_buffer_release(wgpu_buffer buffer) {
    if (buffer)
        wgpu.BufferRelease(buffer);
}

/* wgpu-native ends the process if it is given commands that it has complained about. */
bool webgpu_submit(webgpu_device *dev, wgpu_encoder encoder, tl_error *err) {
    wgpu_commands commands = wgpu.CommandEncoderFinish(encoder, NULL);
    bool is_valid = wgpu_context_check(&dev->context, ERROR_FAILED, err);
    if (is_valid) {
        wgpu.QueueSubmit(dev->context.queue, 1, &commands);
        wgpu.DevicePoll(dev->context.device, true, NULL);
    }
    wgpu.CommandBufferRelease(commands);
    wgpu.CommandEncoderRelease(encoder);
    return is_valid && wgpu_context_check(&dev->context, ERROR_LOST, err);
}

static void note_mapping(uint32_t status, wgpu_string message, void *is_mapped, void *unused) {
    (void)message, (void)unused;
    *(bool *)is_mapped = status == WGPU_SUCCESS;
}

bool webgpu_read_staging(webgpu_device *dev, size_t offset, size_t bytes, void *to, tl_error *err) {
    size_t size = ROUND_UP(offset + bytes, WORD);
    bool is_mapped = false;
    wgpu.BufferMapAsync(dev->staging, WGPU_MAP_READ, 0, size,
                        (wgpu_callback){.mode = WGPU_CALL_BACK_AT_ANY_TIME,
                                        .function = (void (*)(void))note_mapping,
                                        .data = {&is_mapped}});
    wgpu.DevicePoll(dev->context.device, true, NULL);
    if (!is_mapped)
        return wgpu_context_check(&dev->context, ERROR_LOST, err) &&
               error_set_kind(err, ERROR_LOST, "WebGPU cannot map a buffer");
    host_copy(to, (const char *)wgpu.BufferGetConstMappedRange(dev->staging, 0, size) + offset,
              bytes);
    wgpu.BufferUnmap(dev->staging);
    return true;
}

bool webgpu_read(device *base, buffer_range from, void *to, tl_error *err) {
    webgpu_device *dev = (webgpu_device *)base;
    for (size_t done = 0, bytes = 0; done < from.bytes; done += bytes) {
        size_t start = from.offset + done, lead = start % WORD;
        bytes = MIN(from.bytes - done, STAGING_BYTES - lead);
        wgpu_encoder encoder = wgpu.DeviceCreateCommandEncoder(dev->context.device, NULL);
        wgpu.CommandEncoderCopyBufferToBuffer(encoder, (wgpu_buffer)from.buffer, start - lead,
                                              dev->staging, 0, ROUND_UP(lead + bytes, WORD));
        if (!webgpu_submit(dev, encoder, err) ||
            !webgpu_read_staging(dev, lead, bytes, (char *)to + done, err))
            return false;
    }
    return true;
}

/* Submits at once, so that the library's own staging memory is freed. */
static bool write_words(webgpu_device *dev, buffer_range to, const void *from, tl_error *err) {
    wgpu.QueueWriteBuffer(dev->context.queue, (wgpu_buffer)to.buffer, to.offset, from, to.bytes);
    return webgpu_submit(dev, wgpu.DeviceCreateCommandEncoder(dev->context.device, NULL), err);
}

static bool write_within_word(webgpu_device *dev, buffer_range to, const void *from,
                              tl_error *err) {
    char word[WORD];
    buffer_range whole = {to.buffer, to.offset / WORD * WORD, WORD};
    if (!webgpu_read(&dev->base, whole, word, err))
        return false;
    memcpy(word + to.offset % WORD, from, to.bytes);
    return write_words(dev, whole, word, err);
}

bool webgpu_write(device *base, buffer_range to, const void *from, tl_error *err) {
    for (size_t done = 0; done < to.bytes;) {
        buffer_range part = {to.buffer, to.offset + done, to.bytes - done};
        bool has_words = part.offset % WORD == 0 && part.bytes >= WORD;
        part.bytes = has_words ? MIN(part.bytes / WORD * WORD, STAGING_BYTES)
                               : MIN(part.bytes, WORD - part.offset % WORD);
        if (!(has_words ? write_words : write_within_word)((webgpu_device *)base, part,
                                                           (const char *)from + done, err))
            return false;
        done += part.bytes;
    }
    return true;
}
