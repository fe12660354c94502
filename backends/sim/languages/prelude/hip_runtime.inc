/* HIP as on AMD's cards. Every source starts with this, and the compiler takes it as CUDA. */
#pragma once
#pragma clang system_header

#undef __CUDA__
#undef __CUDA_ARCH__
#undef __NVPTX__
#undef __PTX__
#undef __FLOAT128__
#undef __SIZEOF_FLOAT128__
#define __HIP__ 1
#define __HIPCC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#define __HIP_PLATFORM_AMD__ 1
#define __HIP_PLATFORM_HCC__ 1
#define __AMDGCN__ 1
#define __AMDGPU__ 1
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 4
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 60400000

#define __host__ __attribute__((host))
#define __device__ __attribute__((device))
#define __global__ __attribute__((global))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __device__
#define __forceinline__ inline __attribute__((always_inline))
#if __clang_major__ < 15
#define __noinline__
#endif
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __SIM_FIRST(first, ...) first
#define __launch_bounds__(...) __attribute__((launch_bounds(__SIM_FIRST(__VA_ARGS__, 0))))
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIP_SYMBOL(name) name

#include <assert.h>
#include <float.h>
#include <limits.h>
#include <stddef.h>
#include <stdint.h>

#include "clang_base.inc"

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

/* The C library */

extern "C" {
__device__ int printf(const char *, ...);
__device__ void __assertfail(const char *, const char *, unsigned, const char *, size_t);
}
__SIM_DEVICE void __assert_fail(const char *what, const char *file, unsigned line, const char *in) {
    __assertfail(what, file, line, in, 1);
}
__SIM_DEVICE void abort() { __builtin_trap(); }
__SIM_DEVICE void __trap() { __builtin_trap(); }
__SIM_DEVICE void *memcpy(void *to, const void *from, size_t n) { return __builtin_memcpy(to, from, n); }
__SIM_DEVICE void *memset(void *to, int byte, size_t n) { return __builtin_memset(to, byte, n); }
__SIM_DEVICE void *malloc(size_t) { __SIM_LACKS("malloc in a kernel"); return 0; }
__SIM_DEVICE void free(void *) { __SIM_LACKS("free in a kernel"); }
__SIM_DEVICE long long clock64() { return __nvvm_read_ptx_sreg_clock64(); }
__SIM_DEVICE long long clock() { return clock64(); }
__SIM_DEVICE long long wall_clock64() { return clock64(); }

#include "hip_vectors.inc"

/* Positions */

struct dim3 {
    uint32_t x, y, z;
    __SIM constexpr dim3(uint32_t x = 1, uint32_t y = 1, uint32_t z = 1) : x(x), y(y), z(z) {}
};

#define __SIM_AXIS(source, axis) \
    __declspec(property(get = __get_##axis)) uint32_t axis; \
    static __SIM uint32_t __get_##axis() { return __sim::source##_##axis(); }
#define __SIM_POSITION(name, source) \
    struct __sim_##name { \
        __SIM_AXIS(source, x) __SIM_AXIS(source, y) __SIM_AXIS(source, z) \
        __SIM operator dim3() const { return dim3(x, y, z); } \
    }; \
    static constexpr __device__ __sim_##name name{};
__SIM_POSITION(threadIdx, tid) __SIM_POSITION(blockDim, ntid)
__SIM_POSITION(blockIdx, ctaid) __SIM_POSITION(gridDim, nctaid)
#define hipThreadIdx_x threadIdx.x
#define hipThreadIdx_y threadIdx.y
#define hipThreadIdx_z threadIdx.z
#define hipBlockIdx_x blockIdx.x
#define hipBlockIdx_y blockIdx.y
#define hipBlockIdx_z blockIdx.z
#define hipBlockDim_x blockDim.x
#define hipBlockDim_y blockDim.y
#define hipBlockDim_z blockDim.z
#define hipGridDim_x gridDim.x
#define hipGridDim_y gridDim.y
#define hipGridDim_z gridDim.z

#include "hip_math.inc"
#include "hip_sync.inc"
#include "hip_narrow.inc"
#include "hip_amdgcn.inc"
#include "hip_matrices.inc"
#include "hip_host.inc"
