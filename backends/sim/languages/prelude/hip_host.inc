/* Enough of the host's API for the launchers and programs that sit beside kernels. None of it is
 * ever run, so the functions take anything. */
enum hipError_t {
    hipSuccess, hipErrorInvalidValue, hipErrorOutOfMemory, hipErrorMemoryAllocation = 2,
    hipErrorNotInitialized, hipErrorInvalidConfiguration = 9, hipErrorNoDevice = 100,
    hipErrorInvalidDevice, hipErrorNotReady = 600, hipErrorLaunchFailure = 719,
    hipErrorNotSupported = 801, hipErrorUnknown = 999
};
enum hipMemcpyKind {
    hipMemcpyHostToHost, hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice,
    hipMemcpyDefault
};
enum hipDeviceAttribute_t {
    hipDeviceAttributeMultiprocessorCount, hipDeviceAttributeWarpSize,
    hipDeviceAttributeMaxThreadsPerBlock, hipDeviceAttributeMaxSharedMemoryPerBlock,
    hipDeviceAttributeMaxThreadsPerMultiProcessor, hipDeviceAttributeCooperativeLaunch
};
enum hipFuncAttribute {
    hipFuncAttributeMaxDynamicSharedMemorySize, hipFuncAttributePreferredSharedMemoryCarveout
};
enum { hipStreamDefault, hipStreamNonBlocking, hipHostMallocDefault = 0, hipEventDefault = 0, hipEventDisableTiming = 2 };
typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef void *hipDeviceptr_t;
struct hipDeviceProp_t {
    char name[256], gcnArchName[256];
    size_t totalGlobalMem, totalConstMem, sharedMemPerBlock, maxSharedMemoryPerMultiProcessor;
    int regsPerBlock, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate,
        memoryClockRate, memoryBusWidth, major, minor, multiProcessorCount, l2CacheSize,
        maxThreadsPerMultiProcessor, cooperativeLaunch, pciBusID, pciDeviceID;
};

#define __SIM_API(name) hipError_t hip##name(...);
__SIM_API(Init) __SIM_API(Malloc) __SIM_API(MallocAsync) __SIM_API(MallocManaged) __SIM_API(HostMalloc)
__SIM_API(Free) __SIM_API(FreeAsync) __SIM_API(HostFree) __SIM_API(MemGetInfo)
__SIM_API(Memcpy) __SIM_API(MemcpyAsync) __SIM_API(Memcpy2D) __SIM_API(MemcpyHtoD) __SIM_API(MemcpyDtoH)
__SIM_API(MemcpyToSymbol) __SIM_API(MemcpyFromSymbol) __SIM_API(Memset) __SIM_API(MemsetAsync)
__SIM_API(SetDevice) __SIM_API(GetDevice) __SIM_API(GetDeviceCount) __SIM_API(GetDeviceProperties)
__SIM_API(DeviceGetAttribute) __SIM_API(DeviceSynchronize) __SIM_API(DeviceReset)
__SIM_API(StreamCreate) __SIM_API(StreamCreateWithFlags) __SIM_API(StreamDestroy)
__SIM_API(StreamSynchronize) __SIM_API(StreamWaitEvent) __SIM_API(EventCreate)
__SIM_API(EventCreateWithFlags) __SIM_API(EventRecord) __SIM_API(EventSynchronize)
__SIM_API(EventElapsedTime) __SIM_API(EventDestroy) __SIM_API(GetLastError) __SIM_API(PeekAtLastError)
__SIM_API(FuncSetAttribute) __SIM_API(LaunchKernel) __SIM_API(LaunchCooperativeKernel)
__SIM_API(OccupancyMaxActiveBlocksPerMultiprocessor) __SIM_API(OccupancyMaxPotentialBlockSize)
const char *hipGetErrorString(hipError_t), *hipGetErrorName(hipError_t);

/* What the compiler makes of <<< >>>, with and without a CUDA toolkit in sight. */
extern "C" int cudaConfigureCall(dim3, dim3, size_t = 0, hipStream_t = 0);
extern "C" int __cudaPushCallConfiguration(dim3, dim3, size_t = 0, hipStream_t = 0);
#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \
    (kernel)<<<grid, block, shared, stream>>>(__VA_ARGS__)
