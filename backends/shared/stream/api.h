/* The part of the CUDA driver API and the HIP runtime that is used, declared here so that no SDK is
 * needed. tests/unit/test_vendor_headers.c holds all of it against the real headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef void *gpu_handle; /* a context, stream, event, module or function */
typedef uint64_t gpu_address;

/* X(field, CUDA's symbol, HIP's symbol, parameters). Each returns a status, 0 for success. */
#define EACH_STREAM_SYMBOL(X)                                                                      \
    X(init, cuInit, hipInit, (unsigned))                                                           \
    X(driver_version, cuDriverGetVersion, hipRuntimeGetVersion, (int *))                           \
    X(device_count, cuDeviceGetCount, hipGetDeviceCount, (int *))                                  \
    X(device_get, cuDeviceGet, hipDeviceGet, (int *, int))                                         \
    X(device_name, cuDeviceGetName, hipDeviceGetName, (char *, int, int))                          \
    X(device_memory, cuDeviceTotalMem_v2, hipDeviceTotalMem, (size_t *, int))                      \
    X(device_attribute, cuDeviceGetAttribute, hipDeviceGetAttribute, (int *, int, int))            \
    X(allocate, cuMemAlloc_v2, hipMalloc, (gpu_address *, size_t))                                 \
    X(release, cuMemFree_v2, hipFree, (gpu_address))                                               \
    X(host_allocate, cuMemHostAlloc, hipHostMalloc, (void **, size_t, unsigned))                   \
    X(host_release, cuMemFreeHost, hipHostFree, (void *))                                          \
    X(host_address, cuMemHostGetDevicePointer_v2, hipHostGetDevicePointer,                         \
      (gpu_address *, void *, unsigned))                                                           \
    X(upload, cuMemcpyHtoDAsync_v2, hipMemcpyHtoDAsync,                                            \
      (gpu_address, const void *, size_t, gpu_handle))                                             \
    X(download, cuMemcpyDtoHAsync_v2, hipMemcpyDtoHAsync,                                          \
      (void *, gpu_address, size_t, gpu_handle))                                                   \
    X(copy, cuMemcpyDtoDAsync_v2, hipMemcpyDtoDAsync,                                              \
      (gpu_address, gpu_address, size_t, gpu_handle))                                              \
    X(fill, cuMemsetD32Async, hipMemsetD32Async, (gpu_address, unsigned, size_t, gpu_handle))      \
    X(stream_create, cuStreamCreate, hipStreamCreateWithFlags, (gpu_handle *, unsigned))           \
    X(stream_destroy, cuStreamDestroy_v2, hipStreamDestroy, (gpu_handle))                          \
    X(stream_finish, cuStreamSynchronize, hipStreamSynchronize, (gpu_handle))                      \
    X(event_create, cuEventCreate, hipEventCreateWithFlags, (gpu_handle *, unsigned))              \
    X(event_destroy, cuEventDestroy_v2, hipEventDestroy, (gpu_handle))                             \
    X(event_record, cuEventRecord, hipEventRecord, (gpu_handle, gpu_handle))                       \
    X(event_finish, cuEventSynchronize, hipEventSynchronize, (gpu_handle))                         \
    X(event_elapsed, cuEventElapsedTime, hipEventElapsedTime, (float *, gpu_handle, gpu_handle))   \
    X(module_load, cuModuleLoadDataEx, hipModuleLoadDataEx,                                        \
      (gpu_handle *, const void *, unsigned, int *, void **))                                      \
    X(module_unload, cuModuleUnload, hipModuleUnload, (gpu_handle))                                \
    X(module_function, cuModuleGetFunction, hipModuleGetFunction,                                  \
      (gpu_handle *, gpu_handle, const char *))                                                    \
    X(function_attribute, cuFuncGetAttribute, hipFuncGetAttribute, (int *, int, gpu_handle))       \
    X(launch, cuLaunchKernel, hipModuleLaunchKernel,                                               \
      (gpu_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,           \
       gpu_handle, void **, void **))

/* X(field, symbol, whether it may be missing, result, parameters) */
#define EACH_CUDA_SYMBOL(X)                                                                        \
    X(error_name, cuGetErrorName, false, int, (int, const char **))                                \
    X(error_text, cuGetErrorString, false, int, (int, const char **))                              \
    X(device_uuid, cuDeviceGetUuid, true, int, (void *, int))                                      \
    X(context_retain, cuDevicePrimaryCtxRetain, false, int, (gpu_handle *, int))                   \
    X(context_release, cuDevicePrimaryCtxRelease_v2, false, int, (int))                            \
    X(context_enter, cuCtxSetCurrent, false, int, (gpu_handle))                                    \
    X(context_finish, cuCtxSynchronize, false, int, (void))                                        \
    X(context_record, cuCtxRecordEvent, true, int, (gpu_handle, gpu_handle))                       \
    X(reset_persisting, cuCtxResetPersistingL2Cache, true, int, (void))                            \
    X(context_wait, cuCtxWaitEvent, true, int, (gpu_handle, gpu_handle))                           \
    X(function_set, cuFuncSetAttribute, false, int, (gpu_handle, int, int))                        \
    X(launch_cooperative, cuLaunchCooperativeKernel, false, int,                                   \
      (gpu_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,           \
       gpu_handle, void **))                                                                       \
    X(wait_value, cuStreamWaitValue32_v2, true, int,                                               \
      (gpu_handle, gpu_address, uint32_t, unsigned))                                               \
    X(capture_begin, cuStreamBeginCapture_v2, true, int, (gpu_handle, int))                        \
    X(capture_end, cuStreamEndCapture, true, int, (gpu_handle, gpu_handle *))                      \
    X(graph_instantiate, cuGraphInstantiateWithFlags, true, int,                                   \
      (gpu_handle *, gpu_handle, unsigned long long))                                              \
    X(graph_upload, cuGraphUpload, true, int, (gpu_handle, gpu_handle))                            \
    X(graph_launch, cuGraphLaunch, true, int, (gpu_handle, gpu_handle))                            \
    X(encode_tiled, cuTensorMapEncodeTiled, true, int,                                             \
      (void *, int, uint32_t, void *, const uint64_t *, const uint64_t *, const uint32_t *,        \
       const uint32_t *, int, int, int, int))                                                      \
    X(graph_destroy, cuGraphDestroy, true, int, (gpu_handle))                                      \
    X(executable_destroy, cuGraphExecDestroy, true, int, (gpu_handle))

#define EACH_HIP_SYMBOL(X)                                                                         \
    X(error_name, hipGetErrorName, false, const char *, (int))                                     \
    X(error_text, hipGetErrorString, false, const char *, (int))                                   \
    X(set_device, hipSetDevice, false, int, (int))                                                 \
    X(device_finish, hipDeviceSynchronize, false, int, (void))                                     \
    X(properties, hipGetDeviceProperties, false, int, (void *, int))                               \
    X(wait_value, hipStreamWaitValue32, true, int,                                                 \
      (gpu_handle, gpu_address, uint32_t, unsigned, uint32_t))

/* Likewise, for those that the headers of ROCm 5.4 and earlier lack. */
#define EACH_LATER_HIP_SYMBOL(X)                                                                   \
    X(launch_cooperative, hipModuleLaunchCooperativeKernel, true, int,                             \
      (gpu_handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,           \
       gpu_handle, void **))

/* X(name, value, CUDA's name, HIP's name) */
#define EACH_STREAM_CONSTANT(X)                                                                    \
    X(STATUS_OUT_OF_MEMORY, 2, CUDA_ERROR_OUT_OF_MEMORY, hipErrorOutOfMemory)                      \
    X(STATUS_NO_DEVICE, 100, CUDA_ERROR_NO_DEVICE, hipErrorNoDevice)                               \
    X(STATUS_INVALID_DEVICE, 101, CUDA_ERROR_INVALID_DEVICE, hipErrorInvalidDevice)                \
    X(STATUS_NO_BINARY, 209, CUDA_ERROR_NO_BINARY_FOR_GPU, hipErrorNoBinaryForGpu)                 \
    X(STATUS_ILLEGAL_ADDRESS, 700, CUDA_ERROR_ILLEGAL_ADDRESS, hipErrorIllegalAddress)             \
    X(STATUS_OUT_OF_RESOURCES, 701, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES,                            \
      hipErrorLaunchOutOfResources)                                                                \
    X(STATUS_LAUNCH_TIMEOUT, 702, CUDA_ERROR_LAUNCH_TIMEOUT, hipErrorLaunchTimeOut)                \
    X(STATUS_LAUNCH_FAILED, 719, CUDA_ERROR_LAUNCH_FAILED, hipErrorLaunchFailure)                  \
    X(STATUS_GRID_NOT_RESIDENT, 720, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE,                      \
      hipErrorCooperativeLaunchTooLarge)                                                           \
    X(STATUS_NOT_SUPPORTED, 801, CUDA_ERROR_NOT_SUPPORTED, hipErrorNotSupported)                   \
    X(STREAM_NON_BLOCKING, 1, CU_STREAM_NON_BLOCKING, hipStreamNonBlocking)                        \
    X(EVENT_UNTIMED, 2, CU_EVENT_DISABLE_TIMING, hipEventDisableTiming)                            \
    X(HOST_MAPPED, 2, CU_MEMHOSTALLOC_DEVICEMAP, hipHostMallocMapped)                              \
    X(WAIT_AT_LEAST, 0, CU_STREAM_WAIT_VALUE_GEQ, hipStreamWaitValueGte)                           \
    X(FUNCTION_MAX_THREADS, 0, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,                            \
      HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)                                                    \
    X(FUNCTION_SHARED, 1, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,                                     \
      HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES)                                                        \
    X(FUNCTION_REGISTERS, 4, CU_FUNC_ATTRIBUTE_NUM_REGS, HIP_FUNC_ATTRIBUTE_NUM_REGS)

/* X(name, value, the vendor's name) */
#define EACH_CUDA_CONSTANT(X)                                                                      \
    X(CUDA_UNSUPPORTED_PTX, 222, CUDA_ERROR_UNSUPPORTED_PTX_VERSION)                               \
    X(CUDA_ARCH_MAJOR, 75, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)                           \
    X(CUDA_ARCH_MINOR, 76, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)                           \
    X(CUDA_HAS_WATCHDOG, 17, CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT)                              \
    X(CUDA_MAX_DYNAMIC_SHARED, 8, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)                 \
    X(CUDA_CAPTURE_RELAXED, 2, CU_STREAM_CAPTURE_MODE_RELAXED)                                     \
    X(CUDA_MAP_U8, 0, CU_TENSOR_MAP_DATA_TYPE_UINT8)                                               \
    X(CUDA_MAP_U16, 1, CU_TENSOR_MAP_DATA_TYPE_UINT16)                                             \
    X(CUDA_MAP_U32, 2, CU_TENSOR_MAP_DATA_TYPE_UINT32)                                             \
    X(CUDA_MAP_I32, 3, CU_TENSOR_MAP_DATA_TYPE_INT32)                                              \
    X(CUDA_MAP_U64, 4, CU_TENSOR_MAP_DATA_TYPE_UINT64)                                             \
    X(CUDA_MAP_I64, 5, CU_TENSOR_MAP_DATA_TYPE_INT64)                                              \
    X(CUDA_MAP_F16, 6, CU_TENSOR_MAP_DATA_TYPE_FLOAT16)                                            \
    X(CUDA_MAP_F32, 7, CU_TENSOR_MAP_DATA_TYPE_FLOAT32)                                            \
    X(CUDA_MAP_F64, 8, CU_TENSOR_MAP_DATA_TYPE_FLOAT64)                                            \
    X(CUDA_MAP_BF16, 9, CU_TENSOR_MAP_DATA_TYPE_BFLOAT16)                                          \
    X(CUDA_MAP_U4, 13, CU_TENSOR_MAP_DATA_TYPE_16U4_ALIGN8B)                                       \
    X(CUDA_JIT_ERROR_LOG, 5, CU_JIT_ERROR_LOG_BUFFER)                                              \
    X(CUDA_JIT_ERROR_LOG_SIZE, 6, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES)

#define EACH_HIP_CONSTANT(X) X(HIP_HOST_COHERENT, 0x40000000, hipHostMallocCoherent)

/* X(name, CUDA's value and name, HIP's value and name). */
#define EACH_DEVICE_ATTRIBUTE(X)                                                                   \
    X(MAX_THREADS, 1, CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 56,                               \
      hipDeviceAttributeMaxThreadsPerBlock)                                                        \
    X(BLOCK_X, 2, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X, 26, hipDeviceAttributeMaxBlockDimX)         \
    X(BLOCK_Y, 3, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y, 27, hipDeviceAttributeMaxBlockDimY)         \
    X(BLOCK_Z, 4, CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z, 28, hipDeviceAttributeMaxBlockDimZ)         \
    X(GRID_X, 5, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, 29, hipDeviceAttributeMaxGridDimX)            \
    X(GRID_Y, 6, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, 30, hipDeviceAttributeMaxGridDimY)            \
    X(GRID_Z, 7, CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, 31, hipDeviceAttributeMaxGridDimZ)            \
    X(MAX_SHARED, 97, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, 74,                   \
      hipDeviceAttributeMaxSharedMemoryPerBlock)                                                   \
    X(WARP_SIZE, 10, CU_DEVICE_ATTRIBUTE_WARP_SIZE, 87, hipDeviceAttributeWarpSize)                \
    X(UNITS, 16, CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 63,                                     \
      hipDeviceAttributeMultiprocessorCount)                                                       \
    X(COOPERATIVE, 95, CU_DEVICE_ATTRIBUTE_COOPERATIVE_LAUNCH, 10,                                 \
      hipDeviceAttributeCooperativeLaunch)                                                         \
    X(CACHE, 38, CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 19, hipDeviceAttributeL2CacheSize)

enum {
#define X(name, value, ...) name = value,
    EACH_STREAM_CONSTANT(X) EACH_CUDA_CONSTANT(X) EACH_HIP_CONSTANT(X)
#undef X
};

enum {
#define X(name, ...) ATTRIBUTE_##name,
    EACH_DEVICE_ATTRIBUTE(X)
#undef X
        ATTRIBUTE_COUNT
};

typedef struct {
#define X(field, cuda, hip, params) int(*field) params;
    EACH_STREAM_SYMBOL(X)
#undef X
} stream_api;
