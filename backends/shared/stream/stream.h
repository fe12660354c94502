/* The one implementation of the cuda and hip backends. A stream_vendor holds what differs. */
#pragma once

#include "backends/shared/cxx/cxx.h"
#include "backends/shared/host/host.h"
#include "backends/shared/stream/api.h"

typedef struct stream_device stream_device;

typedef struct {
    gpu_handle module, function;
    text image;            /* HIP goes on reading the binary after it has loaded it */
    size_t dynamic_shared; /* the most that it has been allowed so far */
    bool cooperative;      /* it may synchronise its whole grid */
} stream_function;

typedef struct {
    const backend *backend;
    const stream_api *api; /* filled in by `load` */
    const cxx_compiler *compiler;
    int attributes[ATTRIBUTE_COUNT];
    unsigned mapped_flags; /* for host memory that the device watches */

    bool (*load)(tl_error *err);
    /* "NAME: text" */
    void (*explain)(int status, char *out, size_t size);
    /* Sets `driver`, `arch` and `dialect_target`. Returns a status, as do those below. */
    int (*describe)(int id, device_info *info);
    /* Makes the device current and sets `compiler`. */
    int (*attach)(stream_device *dev);
    void (*detach)(stream_device *dev); /* or NULL */
    /* Makes the stream wait until the word at `flag` reaches `value`. */
    int (*wait_value)(gpu_handle stream, gpu_address flag, uint32_t value);

    bool (*load_module)(stream_device *dev, compiled_kernel *compiled, gpu_handle *module,
                        tl_error *err);
    /* Comes before the batch is queued. */
    bool (*prepare_launch)(stream_device *dev, const launch *work, tl_error *err);
    /* As in patch_makers, or NULL. */
    bool (*encode_map)(const tensor_map *map, void *address, void *descriptor, tl_error *err);
    /* As api->launch, for a grid whose groups must all be resident; or NULL. */
    int (*launch_cooperative)(gpu_handle stream, const launch *work, void **args);
    /* The timed commands of a batch that has a serial, as one unit for `graph_launch`; NULL if they
     * must be queued one by one. Both members may be NULL. */
    gpu_handle (*graph_of)(stream_device *dev, const batch *work);
    int (*graph_launch)(gpu_handle graph, gpu_handle stream);

    /* Adds what a host function needs to find the toolkit. */
    void (*find_host_tools)(arena *pool, const device_info *target, language source,
                            host_tools *tools);
    /* Makes all later work on the device, in any stream, wait for all that is queued now. NULL, or
     * a status other than 0, where the driver cannot. */
    int (*fence)(stream_device *dev);
    int (*finish_device)(void);
} stream_vendor;

struct stream_device {
    device base;
    const stream_vendor *vendor;
    const stream_api *api;
    int id;
    bool attached, sanitize;
    bool launches_cooperatively;
    gpu_handle context; /* where the API has one */
    gpu_handle stream, start, stop;
    gpu_handle begun, all_done, fence; /* events for host functions */
    char *staging;                     /* pinned; allocated for the first large transfer */

    uint32_t *gate; /* mapped host memory; NULL where batches cannot be held */
    gpu_address gate_address;
    uint32_t ticket; /* the gate's value that lets the latest batch go */
    hold_record holds;
};

/* True for status 0. A sticky error is ERROR_LOST and a lack of room ERROR_UNSUPPORTED; all else
 * is `kind`. */
bool stream_check(const stream_vendor *vendor, int status, error_kind kind, const char *action,
                  tl_error *err);
gpu_address stream_address(buffer_range range);
patch_makers stream_patch_makers(const stream_device *dev);
/* The features and limits that all these GPUs share, for a device that is not there. */
device_info stream_typical_device(const backend *api, const char *arch);

bool stream_enumerate(const stream_vendor *vendor, device_info *devices, size_t *count,
                      tl_error *err);
device *stream_open(const stream_vendor *vendor, int index, const open_options *options,
                    tl_error *err);
void stream_close(device *handle);
device_buffer *stream_allocate(device *handle, size_t bytes, tl_error *err);
void stream_release(device *dev, device_buffer *buffer);
bool stream_write(device *handle, buffer_range to, const void *from, tl_error *err);
bool stream_read(device *handle, buffer_range from, void *to, tl_error *err);
bool stream_write_block(device *handle, buffer_range to, const arg_block *block, tl_error *err);
device_function *stream_build(device *handle, const kernel_source *source, function_info *info,
                              text *log, tl_error *err);
/* What a backend's `compile` does. */
bool stream_compile(const stream_vendor *vendor, const device_info *target,
                    const kernel_source *source, function_info *info, text *log, tl_error *err);
void stream_unload(device *dev, device_function *handle);
/* Whether the launch's tensor maps can be encoded, which stream_enqueue takes for granted. */
bool stream_check_blocks(const stream_device *dev, const launch *work, tl_error *err);
/* Queues commands [first, end) of the batch, and returns a status. */
int stream_enqueue(stream_device *dev, const batch *work, size_t first, size_t end);
/* Holds the stream, and with `record` NULL counts broken holds against the device. False if it is
 * not held. */
bool stream_hold(stream_device *dev, hold_record *record, hold *state);
/* For a batch that calls a host function. */
bool stream_run_host(stream_device *dev, const batch *work, batch_result *result, tl_error *err);
bool stream_run(device *handle, const batch *work, batch_result *result, tl_error *err);

/* The members of a `backend` that need no vendor. */
#define STREAM_BACKEND_MEMBERS                                                                     \
    .close = stream_close, .allocate = stream_allocate, .release = stream_release,                 \
    .write = stream_write, .read = stream_read, .build = stream_build, .unload = stream_unload,    \
    .write_block = stream_write_block, .run = stream_run
