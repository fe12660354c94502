/* The adapter's part for Futhark's target opencl, which takes its device from tlbench's queue. */

typedef cl_mem adapter_memory;

static cl_command_queue adapter_queue;
static cl_context adapter_owner;

static bool adapter_is_on_pocl(void) {
    cl_device_id device = NULL;
    cl_platform_id platform = NULL;
    char name[256] = "";
    clGetCommandQueueInfo(adapter_queue, CL_QUEUE_DEVICE, sizeof(device), &device, NULL);
    clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(platform), &platform, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof(name) - 1, name, NULL);
    return strstr(name, "Portable Computing Language") != NULL;
}

static void adapter_configure(struct futhark_context_config *config, void *stream, int device,
                              int threads) {
    adapter_queue = stream;
    clGetCommandQueueInfo(adapter_queue, CL_QUEUE_CONTEXT, sizeof(adapter_owner), &adapter_owner,
                          NULL);
    /* Futhark releases both if its kernels do not build. */
    clRetainCommandQueue(adapter_queue);
    clRetainContext(adapter_owner);
    futhark_context_config_set_command_queue(config, adapter_queue);
    /* PoCL 3.1 miscompiles Futhark's reductions once they are optimised: their counter is not set
     * back, so only the first call writes its result. */
    if (adapter_is_on_pocl())
        futhark_context_config_add_build_option(config, "-cl-opt-disable");
}

static void *adapter_allocate(size_t bytes) {
    return clCreateBuffer(adapter_owner, CL_MEM_READ_WRITE, bytes, NULL, NULL);
}

static void adapter_release(void *memory) {
    clReleaseMemObject(memory);
}

static int adapter_copy(void *to, void *from, size_t bytes) {
    return clEnqueueCopyBuffer(adapter_queue, from, to, 0, 0, bytes, 0, NULL, NULL) != CL_SUCCESS;
}

static int adapter_write(void *to, const void *from, size_t bytes) {
    return clEnqueueWriteBuffer(adapter_queue, to, CL_TRUE, 0, bytes, from, 0, NULL, NULL) !=
           CL_SUCCESS;
}

/* Futhark writes one number into each new buffer and waits for that, which would break the hold on
 * the queue. A fill does the same, and needs no wait because it takes its value at once. */
static cl_int adapter_enqueue_write(cl_command_queue queue, cl_mem to, cl_bool waits, size_t offset,
                                    size_t bytes, const void *from, cl_uint event_count,
                                    const cl_event *events, cl_event *event) {
    if (waits && bytes == sizeof(cl_int) && offset % bytes == 0)
        return clEnqueueFillBuffer(queue, to, from, bytes, offset, bytes, event_count, events,
                                   event);
    return clEnqueueWriteBuffer(queue, to, waits, offset, bytes, from, event_count, events, event);
}
#define clEnqueueWriteBuffer adapter_enqueue_write
