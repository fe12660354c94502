#include "backends/opencl/layer/queue_list.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_layer.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* Each holds a reference to its queue. */
typedef struct entry {
    cl_command_queue queue;
    struct entry *next;
} entry;

static const cl_icd_dispatch *below;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static entry *entries;
static atomic_size_t made;

static void push(entry *item) {
    pthread_mutex_lock(&lock);
    item->next = entries;
    entries = item;
    pthread_mutex_unlock(&lock);
}

static cl_command_queue listed(cl_command_queue queue) {
    if (!queue)
        return NULL;
    entry *item = malloc(sizeof(*item));
    if (!item)
        abort();
    below->clRetainCommandQueue(queue);
    item->queue = queue;
    push(item);
    made++;
    return queue;
}

static cl_command_queue create(cl_context context, cl_device_id device,
                               cl_command_queue_properties properties, cl_int *status) {
    return listed(below->clCreateCommandQueue(context, device, properties, status));
}

static cl_command_queue create_with(cl_context context, cl_device_id device,
                                    const cl_queue_properties *properties, cl_int *status) {
    return listed(below->clCreateCommandQueueWithProperties(context, device, properties, status));
}

static bool is_opencl_c(cl_kernel kernel) {
    cl_program program = NULL;
    size_t source_bytes = 0;
    below->clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, NULL);
    below->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &source_bytes);
    return source_bytes > 1;
}

/* SYCL forbids a last group that is smaller, and leaves it to the driver to refuse one. Intel's
 * runtime for CPUs takes it, even with -cl-uniform-work-group-size. */
static cl_int launch_whole_groups(cl_command_queue queue, cl_kernel kernel, cl_uint axes,
                                  const size_t *offset, const size_t *global, const size_t *local,
                                  cl_uint event_count, const cl_event *events, cl_event *event) {
    for (cl_uint axis = 0; global && local && axis < axes; axis++)
        if (local[axis] && global[axis] % local[axis] && !is_opencl_c(kernel))
            return CL_INVALID_WORK_GROUP_SIZE;
    return below->clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, event_count,
                                         events, event);
}

size_t queue_list_made(void) {
    return made;
}

/* The lock is not held while waiting, since the work may wait for a thread that makes a queue. */
int queue_list_finish(const void *spared) {
    pthread_mutex_lock(&lock);
    entry *next = entries;
    entries = NULL;
    pthread_mutex_unlock(&lock);
    cl_int outcome = CL_SUCCESS;
    for (entry *item; (item = next);) {
        next = item->next;
        cl_uint references = 0;
        below->clGetCommandQueueInfo(item->queue, CL_QUEUE_REFERENCE_COUNT, sizeof(references),
                                     &references, NULL);
        cl_int status = item->queue == spared ? CL_SUCCESS : below->clFinish(item->queue);
        outcome = outcome == CL_SUCCESS ? status : outcome;
        if (references == 1) {
            below->clReleaseCommandQueue(item->queue);
            free(item);
        } else {
            push(item);
        }
    }
    return outcome;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof(version)))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof(version));
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(version);
    return CL_SUCCESS;
}

/* The loader passes on the calls whose entries are NULL. */
cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret) {
    static const cl_icd_dispatch OWN = {.clCreateCommandQueue = create,
                                        .clEnqueueNDRangeKernel = launch_whole_groups,
                                        .clCreateCommandQueueWithProperties = create_with};
    const cl_uint needed =
        offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties) / sizeof(void *) + 1;
    if (num_entries < needed)
        return CL_INVALID_VALUE;
    below = target_dispatch;
    *num_entries_ret = needed;
    *layer_dispatch_ret = &OWN;
    return CL_SUCCESS;
}
