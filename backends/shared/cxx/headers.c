/* Small headers that let ordinary kernels compile at run time, where there is no C library. What
 * they lack sends a CUDA source to nvcc. */
#include "backends/shared/cxx/cxx.h"
#include "base/file.h"

#include <string.h>

#define DEFAULT(name, value) "#ifndef " #name "\n#define " #name " " value "\n#endif\n"

// clang-format off
const char RTC_PRELUDE[] =
    "typedef unsigned int uint;\n"
    "typedef unsigned short ushort;\n"
    "#ifdef __HIPCC_RTC__\n"
    DEFAULT(NULL, "__null")
    DEFAULT(INFINITY, "__builtin_huge_valf()")
    DEFAULT(NAN, "__builtin_nanf(\"\")")
    "#elif __CUDACC_VER_MAJOR__ >= 13\n" /* these are constant expressions */
    DEFAULT(INFINITY, "__builtin_bit_cast(float, 0x7f800000)")
    DEFAULT(NAN, "__builtin_bit_cast(float, 0x7fc00000)")
    "#else\n"
    DEFAULT(INFINITY, "__int_as_float(0x7f800000)")
    DEFAULT(NAN, "__int_as_float(0x7fc00000)")
    "#endif\n";

static const char MATH[] =
    DEFAULT(HUGE_VALF, "INFINITY")
    DEFAULT(HUGE_VAL, "((double)INFINITY)")
    DEFAULT(M_E, "2.7182818284590452354")
    DEFAULT(M_LOG2E, "1.4426950408889634074")
    DEFAULT(M_LN2, "0.69314718055994530942")
    DEFAULT(M_LN10, "2.30258509299404568402")
    DEFAULT(M_PI, "3.14159265358979323846")
    DEFAULT(M_PI_2, "1.57079632679489661923")
    DEFAULT(M_1_PI, "0.31830988618379067154")
    DEFAULT(M_2_PI, "0.63661977236758134308")
    DEFAULT(M_2_SQRTPI, "1.12837916709551257390")
    DEFAULT(M_SQRT2, "1.41421356237309504880")
    DEFAULT(M_SQRT1_2, "0.70710678118654752440");

static const char CMATH[] =
    "#include <math.h>\n"
    "namespace std {\n"
    "using ::sqrt; using ::exp; using ::exp2; using ::log; using ::log2; using ::pow;\n"
    "using ::sin; using ::cos; using ::tanh; using ::erf; using ::fabs; using ::abs; using ::fma;\n"
    "using ::fmax; using ::fmin; using ::floor; using ::ceil; using ::round; using ::isnan;\n"
    "using ::isinf; using ::isfinite;\n"
    "}\n";

static const char FLOAT[] =
    DEFAULT(FLT_MAX, "3.40282346638528859812e+38F")
    DEFAULT(FLT_MIN, "1.17549435082228750797e-38F")
    DEFAULT(FLT_EPSILON, "1.1920928955078125e-7F")
    DEFAULT(DBL_MAX, "1.79769313486231570815e+308")
    DEFAULT(DBL_MIN, "2.22507385850720138309e-308")
    DEFAULT(DBL_EPSILON, "2.22044604925031308085e-16");

/* Spelled as in libcu++, whose own definitions would otherwise draw warnings. */
static const char LIMITS[] =
    DEFAULT(CHAR_BIT, "8")
    DEFAULT(SCHAR_MAX, "127")
    DEFAULT(SCHAR_MIN, "(-128)")
    DEFAULT(INT_MAX, "0x7fffffff")
    DEFAULT(INT_MIN, "(-INT_MAX - 1)")
    DEFAULT(UINT_MAX, "0xffffffff")
    DEFAULT(LLONG_MAX, "0x7fffffffffffffffLL");

/* The 64-bit types are long long, as in libcu++ and hiprtc, which declare them too. */
static const char STDINT[] =
    "typedef signed char int8_t; typedef unsigned char uint8_t;\n"
    "typedef short int16_t; typedef unsigned short uint16_t;\n"
    "typedef int int32_t; typedef unsigned int uint32_t;\n"
    "typedef long long int64_t; typedef unsigned long long uint64_t;\n"
    "#ifdef __HIPCC_RTC__\n"
    "typedef __INTPTR_TYPE__ intptr_t; typedef __UINTPTR_TYPE__ uintptr_t;\n"
    "#else\n"
    "typedef int64_t intptr_t; typedef uint64_t uintptr_t;\n"
    "#endif\n"
    "#include <limits.h>\n"
    DEFAULT(INT8_MAX, "SCHAR_MAX")
    DEFAULT(INT8_MIN, "SCHAR_MIN")
    DEFAULT(INT32_MAX, "INT_MAX")
    DEFAULT(INT32_MIN, "INT_MIN")
    DEFAULT(UINT32_MAX, "UINT_MAX")
    DEFAULT(INT64_MAX, "LLONG_MAX");

static const char CSTDINT[] =
    "#include <stdint.h>\n"
    "namespace std {\n"
    "using ::int8_t; using ::int16_t; using ::int32_t; using ::int64_t; using ::size_t;\n"
    "using ::uint8_t; using ::uint16_t; using ::uint32_t; using ::uint64_t; using ::uintptr_t;\n"
    "}\n";

static const char ASSERT[] = DEFAULT(assert, "(void)");

const header_file STANDARD_HEADERS[] = {
    {"math.h", MATH},     {"cmath", CMATH},
    {"float.h", FLOAT},   {"cfloat", FLOAT},
    {"limits.h", LIMITS}, {"climits", LIMITS},
    {"stdint.h", STDINT}, {"cstdint", CSTDINT},
    {"assert.h", ASSERT}, {"cassert", ASSERT},
    {"stddef.h", ""},     {"cstddef", "namespace std { using ::size_t; }\n"},
    {"stdio.h", ""},      {"cstdio", ""},
    {"stdlib.h", ""},     {"cstdlib", ""},
    {"string.h", ""},     {"cstring", ""},
    {"stdbool.h", ""},    {NULL, NULL},
};

static const char RUNTIME[] = "#include <math.h>\n#include <limits.h>\n";

const header_file NVRTC_HEADERS[] = {
    {"cuda_runtime.h", RUNTIME},
    {"cuda_runtime_api.h", ""},
    {"cuda.h", "#include <stdint.h>\n#define CUDA_VERSION "
               "(__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)\n"},
    {"device_launch_parameters.h", ""},
    {NULL, NULL},
};

#define AXIS(a) \
    DEFAULT(hipThreadIdx_##a, "threadIdx." #a) DEFAULT(hipBlockIdx_##a, "blockIdx." #a) \
    DEFAULT(hipBlockDim_##a, "blockDim." #a) DEFAULT(hipGridDim_##a, "gridDim." #a)

/* Before ROCm 5.7 the real header pulls in <ostream>, which hiprtc cannot compile. */
static const char EARLY_BFLOAT16[] =
    "#pragma once\n"
    "#if __clang_major__ >= 17\n"
    "#include_next <hip/hip_bfloat16.h>\n"
    "#else\n"
    "struct hip_bfloat16 {\n"
    "    unsigned short data;\n"
    "    hip_bfloat16() = default;\n"
    "    __device__ explicit hip_bfloat16(float value) {\n"
    "        unsigned bits = __float_as_uint(value);\n"
    "        data = value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;\n"
    "    }\n"
    "    __device__ operator float() const { return __uint_as_float(unsigned(data) << 16); }\n"
    "    __device__ hip_bfloat16 &operator=(float value) { return *this = hip_bfloat16(value); }\n"
    "};\n"
    "#endif\n";

/* The real header takes these for granted under hiprtc. */
static const char HIP_FP8[] =
    "#include <limits.h>\n"
    DEFAULT(CHAR_MIN, "SCHAR_MIN")
    DEFAULT(CHAR_MAX, "SCHAR_MAX")
    DEFAULT(UCHAR_MAX, "255")
    DEFAULT(SHRT_MIN, "(-32768)")
    DEFAULT(SHRT_MAX, "32767")
    DEFAULT(USHRT_MAX, "65535")
    "#include <hip/hip_bf16.h>\n"
    "#include_next <hip/hip_fp8.h>\n";

const header_file HIPRTC_HEADERS[] = {
    {"hip/hip_bfloat16.h", EARLY_BFLOAT16},
    {"hip/hip_runtime.h", "#include <math.h>\n#include <stdint.h>\n" AXIS(x) AXIS(y) AXIS(z)},
    {"hip/hip_runtime_api.h", "#include <hip/hip_runtime.h>\n"},
    {"hip/hip_fp16.h", ""},
    {"hip/hip_fp8.h", HIP_FP8},
    {"hip/amd_detail/amd_hip_atomic.h", ""},
    {"hip/amd_detail/amd_hip_vector_types.h", ""},
    {"hip/amd_detail/device_library_decls.h", ""},
    {"hip/amd_detail/math_fwd.h", ""},
    {NULL, NULL},
};

#define WHOLE_WARP(name) "#define " #name "(...) " #name "_sync(0xffffffffu, __VA_ARGS__)\n"

static const char HIP_RUNTIME[] =
    "#pragma once\n"
    "#include <cuda_runtime.h>\n"
    "#include <stdint.h>\n"
    "#define __HIP_PLATFORM_NVIDIA__ 1\n"
    WHOLE_WARP(__shfl) WHOLE_WARP(__shfl_up) WHOLE_WARP(__shfl_down) WHOLE_WARP(__shfl_xor)
    WHOLE_WARP(__ballot) WHOLE_WARP(__any) WHOLE_WARP(__all)
    "#define __lane_id() ((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32)\n"
    "#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];\n"
    "#define HIP_KERNEL_NAME(...) __VA_ARGS__\n"
    "#define hipLaunchKernelGGL(kernel, grid, block, shared, stream, ...) \\\n"
    "    kernel<<<grid, block, shared, stream>>>(__VA_ARGS__)\n"
    AXIS(x) AXIS(y) AXIS(z)
    /* Enough of the host API for the launchers that sit beside kernels. */
#define SAME(name) "#define hip" #name " cuda" #name "\n"
    SAME(Error_t) SAME(Success) SAME(Stream_t) SAME(Event_t) SAME(Malloc) SAME(Free) SAME(Memcpy)
    SAME(MemcpyAsync) SAME(MemcpyHostToDevice) SAME(MemcpyDeviceToHost) SAME(MemcpyDeviceToDevice)
    SAME(Memset) SAME(MemsetAsync) SAME(DeviceSynchronize) SAME(StreamCreate) SAME(StreamDestroy)
    SAME(StreamSynchronize) SAME(GetLastError) SAME(GetErrorString) SAME(SetDevice) SAME(GetDevice)
    SAME(EventCreate) SAME(EventRecord) SAME(EventSynchronize) SAME(EventElapsedTime)
    SAME(EventDestroy) SAME(GetDeviceProperties)
    "#define hipDeviceProp_t cudaDeviceProp\n";

static const char HIP_BF16[] =
    "#include <cuda_bf16.h>\n"
    "typedef __nv_bfloat16 hip_bfloat16;\n"
    "typedef __nv_bfloat16 __hip_bfloat16;\n"
    "typedef __nv_bfloat162 __hip_bfloat162;\n";

const header_file HIP_ON_CUDA_HEADERS[] = {
    {"hip/hip_runtime.h", HIP_RUNTIME},
    {"hip/hip_runtime_api.h", "#include <hip/hip_runtime.h>\n"},
    {"hip/hip_fp16.h", "#include <cuda_fp16.h>\n"},
    {"hip/hip_bf16.h", HIP_BF16},
    {"hip/hip_bfloat16.h", HIP_BF16},
    {"hip/hip_cooperative_groups.h", "#include <cooperative_groups.h>\n"},
    {NULL, NULL},
};
// clang-format on

void headers_add_to_key(const header_file *headers, digest *key) {
    for (; headers->name; headers++) {
        digest_add_string(key, headers->name);
        digest_add_string(key, headers->text);
    }
}

bool headers_write(const header_file *headers, const char *folder, tl_error *err) {
    arena pool = {0};
    bool ok = true;
    for (; ok && headers->name; headers++) {
        const char *path = path_join(&pool, folder, headers->name);
        ok = folder_create(path_folder(&pool, path), 0700, err) &&
             file_write_atomic(path, headers->text, strlen(headers->text), 0600, err);
    }
    arena_free(&pool);
    return ok;
}
