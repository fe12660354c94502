// Loaded into a worker through CUDA_INJECTION64_PATH. Appends "name groups nanoseconds" for each
// kernel, as CUPTI sees it, to the file that TRACE_FILE names.
#include <cupti.h>
#include <stdio.h>
#include <stdlib.h>

static FILE *trace;

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *size = 1 << 20;
    *buffer = (uint8_t *)malloc(*size);
    *most_records = 0;
}

static void CUPTIAPI read_buffer(CUcontext, uint32_t, uint8_t *buffer, size_t, size_t used) {
    for (CUpti_Activity *record = NULL;
         cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS;) {
        // Later versions of the record only add fields.
        const CUpti_ActivityKernel9 *kernel = (const CUpti_ActivityKernel9 *)record;
        fprintf(trace, "%s %lld %llu %llu\n", kernel->name,
                (long long)kernel->gridX * kernel->gridY * kernel->gridZ,
                (unsigned long long)(kernel->end - kernel->start), (unsigned long long)kernel->start);
    }
    fflush(trace);
    free(buffer);
}

// A worker is killed rather than left to exit, so the records are taken after every batch.
static void CUPTIAPI after_batch(void *, CUpti_CallbackDomain, CUpti_CallbackId, const void *data) {
    if (((const CUpti_CallbackData *)data)->callbackSite == CUPTI_API_EXIT)
        cuptiActivityFlushAll(0);
}

extern "C" int InitializeInjection(void) {
    CUpti_SubscriberHandle subscriber;
    trace = fopen(getenv("TRACE_FILE"), "a");
    return trace && cuptiActivityRegisterCallbacks(lend_buffer, read_buffer) == CUPTI_SUCCESS &&
           cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) == CUPTI_SUCCESS &&
           cuptiSubscribe(&subscriber, after_batch, NULL) == CUPTI_SUCCESS &&
           cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API,
                               CUPTI_DRIVER_TRACE_CBID_cuStreamSynchronize) == CUPTI_SUCCESS;
}
