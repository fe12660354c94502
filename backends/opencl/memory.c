/* Buffers. */
#include "backends/opencl/opencl.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { MOAT = 1 << 20 }; /* inaccessible bytes on each side of a buffer in host memory */

enum { ALIGNMENT = 256 };

/* A sub-buffer: the only way to give a kernel a pointer into the middle of a buffer. */
typedef struct {
    cl_mem memory;
    cl_buffer_region region;
} buffer_view;

typedef struct {
    cl_mem memory;
    char *address; /* in place of that, in unified shared memory */
    size_t bytes;
    char *mapping; /* or NULL where the driver owns the memory */
    /* Kept as long as the buffer: NVIDIA's driver (580) crashes once one is released before it. */
    ARRAY(buffer_view) views;
} opencl_buffer;

static cl_command_queue queue_of(device *dev) {
    return ((opencl_device *)dev)->queue;
}

cl_mem opencl_memory(buffer_range range) {
    return ((opencl_buffer *)range.buffer)->memory;
}

char *opencl_address(buffer_range range) {
    char *start = ((opencl_buffer *)range.buffer)->address;
    return start ? start + range.offset : NULL;
}

void opencl_release(device *dev, device_buffer *handle) {
    opencl_buffer *buffer = (opencl_buffer *)handle;
    if (!buffer)
        return;
    for (size_t i = buffer->views.count; i-- > 0;)
        cl.ReleaseMemObject(buffer->views.items[i].memory);
    free(buffer->views.items);
    if (buffer->memory)
        cl.ReleaseMemObject(buffer->memory);
    if (buffer->address)
        usm.MemBlockingFree(((opencl_device *)dev)->context, buffer->address);
    if (buffer->mapping)
        munmap(buffer->mapping, buffer->bytes + 2 * MOAT);
    free(buffer);
}

/* Drivers for the CPU take buffers from malloc, aligned to only 128 bytes, where a wild write would
 * damage the heap and bring down some later kernel instead. */
static bool map_host_memory(opencl_buffer *buffer, tl_error *err) {
    char *mapping =
        mmap(NULL, buffer->bytes + 2 * MOAT, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    buffer->mapping = mapping == MAP_FAILED ? NULL : mapping;
    if (!buffer->mapping || mprotect(mapping + MOAT, buffer->bytes, PROT_READ | PROT_WRITE) != 0)
        return error_set_kind(err, ERROR_NO_MEMORY, "%s", strerror(errno));
    madvise(mapping + MOAT, buffer->bytes, MADV_HUGEPAGE); /* only a hint */
    return true;
}

static cl_int enqueue_write(cl_command_queue queue, buffer_range to, const void *from) {
    char *address = opencl_address(to);
    return address ? usm.EnqueueMemcpy(queue, CL_TRUE, address, from, to.bytes, 0, NULL, NULL)
                   : cl.EnqueueWriteBuffer(queue, opencl_memory(to), CL_TRUE, to.offset, to.bytes,
                                           from, 0, NULL, NULL);
}

static cl_int enqueue_read(cl_command_queue queue, buffer_range from, void *to) {
    const char *address = opencl_address(from);
    return address ? usm.EnqueueMemcpy(queue, CL_TRUE, to, address, from.bytes, 0, NULL, NULL)
                   : cl.EnqueueReadBuffer(queue, opencl_memory(from), CL_TRUE, from.offset,
                                          from.bytes, to, 0, NULL, NULL);
}

static bool create_memory(opencl_device *dev, opencl_buffer *buffer, tl_error *err) {
    if (buffer->bytes > (size_t)dev->base.info.max_buffer)
        return error_set_kind(err, ERROR_UNSUPPORTED, "the device's limit for one is %zu MiB",
                              (size_t)dev->base.info.max_buffer >> 20);
    bool in_host = (dev->driver == DRIVER_POCL || dev->driver == DRIVER_INTEL) &&
                   dev->base.info.on_cpu && !dev->hosts_sycl;
    if (in_host && !map_host_memory(buffer, err))
        return false;
    cl_int status = CL_SUCCESS;
    if (dev->hosts_sycl) /* 0 would be the driver's alignment, of 128 bytes */
        buffer->address =
            usm.DeviceMemAlloc(dev->context, dev->id, NULL, buffer->bytes, ALIGNMENT, &status);
    else
        buffer->memory =
            cl.CreateBuffer(dev->context, CL_MEM_READ_WRITE | (in_host ? CL_MEM_USE_HOST_PTR : 0),
                            buffer->bytes, in_host ? buffer->mapping + MOAT : NULL, &status);
    /* Drivers allocate at first use, so only a write shows whether there is room. */
    if (status == CL_SUCCESS)
        status = enqueue_write(dev->queue, (buffer_range){(device_buffer *)buffer, 0, 1}, "");
    bool no_room = status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY ||
                   status == CL_INVALID_BUFFER_SIZE;
    return opencl_check(status, no_room ? ERROR_UNSUPPORTED : ERROR_FAILED, "clCreateBuffer", err);
}

device_buffer *opencl_allocate(device *dev, size_t bytes, tl_error *err) {
    opencl_buffer *buffer = xcalloc(1, sizeof(*buffer));
    buffer->bytes = MAX(bytes, 4);
    if (create_memory((opencl_device *)dev, buffer, err))
        return (device_buffer *)buffer;
    error_prefix(err, "cannot allocate a buffer of %zu MiB", bytes >> 20);
    opencl_release(dev, (device_buffer *)buffer);
    return NULL;
}

bool opencl_write(device *dev, buffer_range to, const void *from, tl_error *err) {
    return !to.bytes || opencl_check(enqueue_write(queue_of(dev), to, from), ERROR_FAILED,
                                     "cannot write to the device", err);
}

bool opencl_read(device *dev, buffer_range from, void *to, tl_error *err) {
    return !from.bytes || opencl_check(enqueue_read(queue_of(dev), from, to), ERROR_FAILED,
                                       "cannot read from the device", err);
}

bool opencl_view(buffer_range range, cl_mem *memory, tl_error *err) {
    opencl_buffer *buffer = (opencl_buffer *)range.buffer;
    cl_buffer_region region = {range.offset, MAX(range.bytes, 1)};
    *memory = buffer->memory;
    if (region.size == buffer->bytes || region.origin == buffer->bytes)
        return true;
    for (size_t i = buffer->views.count; i-- > 0;) {
        const buffer_view *view = &buffer->views.items[i];
        *memory = view->memory;
        if (view->region.origin == region.origin && view->region.size == region.size)
            return true;
    }
    cl_int status = CL_SUCCESS;
    *memory = cl.CreateSubBuffer(buffer->memory, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION,
                                 &region, &status);
    if (status == CL_SUCCESS)
        ARRAY_PUSH(&buffer->views, (buffer_view){*memory, region});
    return opencl_check(status, ERROR_FAILED, "cannot create a sub-buffer", err);
}
