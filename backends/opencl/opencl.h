/* What the files of the OpenCL backend share. */
#pragma once

#include "backends/opencl/layer/queue_list.h"
#include "backends/shared/host/host.h"

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <CL/cl_ext.h>

/* All of OpenCL 1.2. */
// clang-format off
#define EACH_OPENCL_SYMBOL(X) \
    X(GetPlatformIDs) \
    X(GetPlatformInfo) \
    X(GetExtensionFunctionAddressForPlatform) \
    X(GetDeviceIDs) \
    X(GetDeviceInfo) \
    X(CreateContext) \
    X(ReleaseContext) \
    X(CreateCommandQueue) \
    X(ReleaseCommandQueue) \
    X(CreateBuffer) \
    X(CreateSubBuffer) \
    X(ReleaseMemObject) \
    X(CreateProgramWithSource) \
    X(CreateProgramWithBinary) \
    X(BuildProgram) \
    X(GetProgramInfo) \
    X(GetProgramBuildInfo) \
    X(ReleaseProgram) \
    X(CreateKernel) \
    X(GetKernelInfo) \
    X(GetKernelArgInfo) \
    X(GetKernelWorkGroupInfo) \
    X(SetKernelArg) \
    X(ReleaseKernel) \
    X(EnqueueWriteBuffer) \
    X(EnqueueReadBuffer) \
    X(EnqueueFillBuffer) \
    X(EnqueueCopyBuffer) \
    X(EnqueueNDRangeKernel) \
    X(Finish) \
    X(CreateUserEvent) \
    X(SetUserEventStatus) \
    X(GetEventInfo) \
    X(GetEventProfilingInfo) \
    X(ReleaseEvent)

/* Of cl_intel_unified_shared_memory. */
#define EACH_USM_SYMBOL(X) \
    X(DeviceMemAlloc) \
    X(MemBlockingFree) \
    X(EnqueueMemcpy) \
    X(EnqueueMemFill) \
    X(SetKernelArgMemPointer)
// clang-format on

typedef struct {
#define X(name) __typeof__(cl##name) *name;
    EACH_OPENCL_SYMBOL(X)
#undef X
} opencl_api;

typedef struct {
#define X(name) __typeof__(cl##name##INTEL) *name;
    EACH_USM_SYMBOL(X)
#undef X
} usm_api;

typedef struct {
    __typeof__(queue_list_made) *made;
    __typeof__(queue_list_finish) *finish;
} queue_list_api;

extern opencl_api cl;
/* Only in a worker that hosts SYCL. */
extern usm_api usm;
extern queue_list_api queue_list;

#define OPENCL_VENDORS "/etc/OpenCL/vendors"
#define SYCL_DRIVER "sycl/env/lib/intel-ocl-cpu/libintelocl.so" /* for path_of_installed */
#define SYCL_INSTALL "`tlbench-install sycl`"
#define OCLOC_INSTALL "`tlbench-install ocloc`"

/* Drivers that need something done their own way. */
typedef enum {
    DRIVER_OTHER,
    DRIVER_POCL,
    DRIVER_NVIDIA,
    DRIVER_INTEL,
    DRIVER_OCLGRIND
} opencl_driver;

typedef struct {
    device base;
    cl_platform_id platform;
    cl_device_id id;
    opencl_driver driver;
    int version;        /* 120 for OpenCL 1.2 */
    bool has_subgroups; /* some subgroup functions, if not all that has_subgroup_ops stands for */
    bool timed;
    bool hosts_sycl;
    cl_context context;
    cl_command_queue queue;
    cl_mem tick; /* a word whose filling marks a place in the queue; made when first needed */
    hold_record holds;
    bool leads_in;            /* held batches start with a lead-in */
    device_function *lead_in; /* built when first needed */
    double lead_in_rounds;    /* of its loop, for each command behind it */
} opencl_device;

enum {
    OPENCL_LANGUAGES = LANGUAGE_BIT(LANGUAGE_PORTABLE) | LANGUAGE_BIT(LANGUAGE_OPENCL) |
                       PLAIN_HOST_LANGUAGES | LANGUAGE_BIT(LANGUAGE_SYCL) |
                       LANGUAGE_BIT(LANGUAGE_FUTHARK),
    MAX_PLATFORMS = 32
};

typedef struct {
    cl_program program;
    cl_kernel kernel;
    size_t group_limit;  /* as the driver reports it */
    bool spare_compiles; /* each group size costs a compile, and nothing is timed */
} opencl_function;

extern const backend opencl_backend;
extern const backend_sanitizer opencl_sanitizer;

bool opencl_load(tl_error *err);
/* True for CL_SUCCESS. Running out of device memory is ERROR_UNSUPPORTED, short of ERROR_LOST. */
bool opencl_check(cl_int status, error_kind kind, const char *action, tl_error *err);

/* Lists at most MAX_PLATFORMS, and at least one. The first call's options hold for the process. */
bool opencl_list_platforms(const open_options *options, cl_platform_id *platforms, cl_uint *count,
                           tl_error *err);
/* Whether Intel's CPU runtime is among them only because tlbench-install has installed it. */
extern bool opencl_has_added_driver;
/* Appends the contents of a folder's ICD files. */
void opencl_read_registrations(arena *pool, const char *folder, text *all);

bool opencl_enumerate(const open_options *options, device_info *devices, size_t *count,
                      tl_error *err);
device *opencl_open(int index, const open_options *options, tl_error *err);
void opencl_close(device *handle);

/* The sub-buffer for a range, which lasts as long as its buffer. */
bool opencl_view(buffer_range range, cl_mem *memory, tl_error *err);
void opencl_release(device *dev, device_buffer *handle);
device_buffer *opencl_allocate(device *dev, size_t bytes, tl_error *err);
bool opencl_write(device *dev, buffer_range to, const void *from, tl_error *err);
bool opencl_read(device *dev, buffer_range from, void *to, tl_error *err);
cl_mem opencl_memory(buffer_range range);
/* In a worker that hosts SYCL, where a range has no cl_mem. Else NULL. */
char *opencl_address(buffer_range range);
bool opencl_run(device *handle, const batch *work, batch_result *result, tl_error *err);

/* Builds the lead-in, the first time. False if the device needs one and cannot have it. */
bool lead_in_prepare(opencl_device *dev);
/* Queues it behind `gate`, long enough for the driver to pass on this many commands. */
bool lead_in_enqueue(const opencl_device *dev, size_t commands, cl_event gate, cl_event *event,
                     tl_error *err);
/* Learns the driver's pace from the events of a finished batch. False if the card waited for the
 * driver although the lead-in can grow no more. */
bool lead_in_adjust(opencl_device *dev, cl_event lead_in, cl_event last);

device_function *opencl_build(device *dev, const kernel_source *source, function_info *info,
                              text *log, tl_error *err);
void opencl_unload(device *dev, device_function *function);
/* No call tells the size of a struct parameter, and PoCL takes an argument of any size for one. So
 * the first appends a kernel for each, whose group size is that size, and the second reads them
 * from a program that was built with those. */
void opencl_write_size_probes(cl_kernel kernel, const function_info *info, text *code);
void opencl_read_size_probes(const opencl_device *dev, cl_program program, function_info *info);
/* Fills in the parameters and limits of a kernel that was built from source. */
bool opencl_describe_kernel(const opencl_device *dev, const opencl_function *function,
                            function_info *info, tl_error *err);

/* Makes a device whose queue exists ready for SYCL functions. */
bool sycl_open(opencl_device *dev, tl_error *err);
const char *sycl_find_compiler(arena *pool); /* or NULL */
device_function *sycl_build(opencl_device *dev, const kernel_source *source, function_info *info,
                            text *log, tl_error *err);
/* Whether a SYCL function has ever made a queue, whose work no hold would keep back. */
bool sycl_has_other_queues(const opencl_device *dev);
/* Waits for all that a SYCL function has started, in any queue. Other functions are left alone. */
bool sycl_wait(const opencl_device *dev, const batch *work, tl_error *err);

/* The program, or NULL; and the folder of its libraries, unless the system finds them. */
const char *ocloc_find(arena *pool, const char **libraries);
bool ocloc_describe_arch(const char *arch, device_info *info);
bool ocloc_compile(const device_info *target, const kernel_source *source, function_info *info,
                   text *log, tl_error *err);
/* Describes the kernel `entry`, or the only one, from the section .ze_info of ocloc's binary. */
bool ze_info_read(const unsigned char *yaml, size_t size, const char *entry, function_info *info,
                  tl_error *err);

/* Puts PoCL's cache inside ours, so that TLBENCH_CACHE governs it too. The user's setting stands.
 */
void pocl_cache_adopt(void);
bool pocl_cache_mend(void);

void opencl_advise(const tl_error *problem, text *advice);
