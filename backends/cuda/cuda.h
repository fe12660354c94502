/* What the files of the CUDA backend share. */
#pragma once

#include "backends/shared/stream/stream.h"

/* X(field, symbol, whether it may be missing, result, parameters) */
#define EACH_NVRTC_SYMBOL(X)                                                                       \
    X(ptx_size, nvrtcGetPTXSize, false, int, (rtc_program *, size_t *))                            \
    X(ptx, nvrtcGetPTX, false, int, (rtc_program *, char *))                                       \
    X(arch_count, nvrtcGetNumSupportedArchs, false, int, (int *))                                  \
    X(archs, nvrtcGetSupportedArchs, false, int, (int *))

typedef struct {
#define X(field, symbol, optional, result, params) result(*field) params;
    EACH_NVRTC_SYMBOL(X)
#undef X
} nvrtc_extras;

typedef struct {
    int version; /* NVRTC's, 13000 for 13.0; 0 if it was not found */
    rtc_api rtc;
    nvrtc_extras extras;
    const char *library; /* its path */
    tl_error problem;    /* why it was not found */
    string_list includes;
    const char *nvcc; /* or NULL */
} cuda_toolkit;

typedef struct {
    stream_api common;
#define X(field, symbol, optional, result, params) result(*field) params;
    EACH_CUDA_SYMBOL(X)
#undef X
} cuda_api;

extern cuda_api cuda; /* the driver, once it is loaded */
extern const backend cuda_backend;
extern const cxx_compiler cuda_compiler;
extern const backend_sanitizer cuda_sanitizer;
extern const backend_profiler cuda_profiler;

bool cuda_load_driver(tl_error *err);
/* 13000 for a driver of CUDA 13.0; 0 if none has been loaded. */
int cuda_driver_version(void);

/* 90 for "sm_90" and "sm_90a". */
long cuda_arch_number(const char *arch);

/* Makes the toolkit in use one that compiles for this architecture and that the loaded driver can
 * run, if one is installed. */
void cuda_toolkit_choose(long arch);
/* The one in use; before any choice, the first that the driver can run. */
const cuda_toolkit *cuda_toolkit_find(void);
void cuda_toolkit_name(char *out, size_t size);
/* NVRTC's, or without it nvcc's: 12030 for 12.3, and 0 if there is neither. */
int cuda_toolkit_version(void);

/* The newest architecture that the compiler knows, up to `wanted`, and 0 if there is none. A
 * compiler that does not tell is taken to know it. */
long nvrtc_nearest_arch(const nvrtc_extras *nvrtc, long wanted);
long nvcc_nearest_arch(const char *nvcc, long wanted);
int nvcc_version(const char *nvcc); /* 0 if it does not tell */

/* If a failed compile lacked a part of the toolkit's headers, makes `err` ERROR_UNAVAILABLE and
 * names the wheel that has it. */
void cuda_blame_missing_headers(const cuda_toolkit *kit, const char *log, tl_error *err);
/* Appends a line for each part that nearly every use of the toolkit's headers needs. */
void cuda_list_missing_headers(const cuda_toolkit *kit, text *advice);
/* A program of any toolkit, or NULL. Loads nothing. */
char *cuda_find_program(arena *pool, const char *name);

/* As stream_vendor's member describes it. */
void cuda_find_host_tools(arena *pool, const device_info *target, language source,
                          host_tools *tools);

typedef struct {
    const char *program; /* ptxas, or nvcc */
    string_list options;
    const char *ptx, *name; /* the latter is what messages call it */
    bool cacheable;
} assembly;

/* Appends the program's messages to `log`, and drops the cubin. A refusal is ERROR_BUILD. */
bool cuda_assemble(const assembly *job, text *log, tl_error *err);

/* extension.c: the source of a PyTorch extension, made ready for each compiler. NVRTC must read the
 * prelude first. The last is false without PyTorch's headers. */
const char *extension_prelude(void);
kernel_source extension_for_nvrtc(arena *pool, kernel_source source);
bool extension_for_nvcc(arena *pool, kernel_source *source);

bool cubin_list_kernels(arena *pool, const text *cubin, kernel_list *kernels, tl_error *err);
void ptx_list_kernels(arena *pool, const char *ptx, kernel_list *kernels);
/* Moves what `ptxas -v` says about each kernel from the log into its record. */
void ptxas_take_figures(text *log, kernel_list *kernels);

/* As stream_vendor's members describe them. */
gpu_handle cuda_graph_of(stream_device *dev, const batch *work);
int cuda_graph_launch(gpu_handle graph, gpu_handle stream);
void cuda_graphs_forget(void);
bool cuda_encode_tensor_map(const tensor_map *map, void *address, void *descriptor, tl_error *err);

void cuda_advise(const tl_error *problem, text *advice);
