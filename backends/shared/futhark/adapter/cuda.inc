/* The adapter's part for Futhark's target cuda. */

typedef CUdeviceptr adapter_memory;

static CUstream adapter_stream;

static void adapter_configure(struct futhark_context_config *config, void *stream, int device,
                              int threads) {
    char place[16];
    snprintf(place, sizeof(place), "#%d", device);
    futhark_context_config_set_device(config, place);
    futhark_context_config_set_unified_memory(config, 0); /* whose page faults would be timed */
    for (const char *const *option = ADAPTER_INCLUDE_OPTIONS; *option; option++)
        futhark_context_config_add_nvrtc_option(config, *option);
    adapter_stream = stream;
}

static void *adapter_allocate(size_t bytes) {
    CUdeviceptr memory = 0;
    return cuMemAlloc(&memory, bytes) == CUDA_SUCCESS ? (void *)memory : NULL;
}

static void adapter_release(void *memory) {
    cuMemFree((CUdeviceptr)memory);
}

static int adapter_copy(void *to, void *from, size_t bytes) {
    return cuMemcpyDtoDAsync((CUdeviceptr)to, (CUdeviceptr)from, bytes, adapter_stream) !=
           CUDA_SUCCESS;
}

static int adapter_write(void *to, const void *from, size_t bytes) {
    return cuMemcpyHtoDAsync((CUdeviceptr)to, from, bytes, adapter_stream) != CUDA_SUCCESS;
}

/* Futhark would make a context and a stream of its own, which know neither tlbench's buffers nor
 * its clock. This also lets it build with CUDA 13, where cuCtxCreate has one more parameter. */
#undef cuCtxCreate
#define cuCtxCreate(context, ...) cuCtxGetCurrent(context)
#undef cuStreamCreate
#define cuStreamCreate(stream, flags) (*(stream) = adapter_stream, CUDA_SUCCESS)

/* Futhark counts on a copy that names no stream to wait for its own. None waits for tlbench's, so
 * it would read a value before its kernel has written it. */
static CUresult adapter_wait_after(CUresult queued) {
    return queued == CUDA_SUCCESS ? cuStreamSynchronize(adapter_stream) : queued;
}
#undef cuMemcpyDtoH
#define cuMemcpyDtoH(...) adapter_wait_after(cuMemcpyDtoHAsync(__VA_ARGS__, adapter_stream))
#undef cuMemcpyHtoD
#define cuMemcpyHtoD(...) adapter_wait_after(cuMemcpyHtoDAsync(__VA_ARGS__, adapter_stream))
