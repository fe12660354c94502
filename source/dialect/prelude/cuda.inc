/* The dialect in CUDA and HIP. It includes nothing, for headers are most of a compile's time. */
typedef unsigned int uint;
#if TL_REAL_IS_F64
typedef double real;
#else
typedef float real;
#endif

#define TL_KERNEL extern "C" __global__ void __launch_bounds__(TL_GROUP_SIZE)
#define TL_KERNEL_START
#define TL_FUNCTION __device__ inline __attribute__((always_inline))
#define TL_CONSTANT __device__
#define TL_GLOBAL
#define TL_SHARED __shared__ __attribute__((aligned(16))) /* so that reads can merge */
#define TL_UNROLL _Pragma("unroll")

#define TL_AXIS(name, vector) \
    TL_FUNCTION int name(int d) { \
        return d == 0 ? (int)vector.x : d == 1 ? (int)vector.y : (int)vector.z; \
    }
TL_AXIS(tl_local_id, threadIdx)
TL_AXIS(tl_group_id, blockIdx)
TL_AXIS(tl_group_count, gridDim)
#define local_id(d) tl_local_id(d)
#define group_id(d) tl_group_id(d)
#define group_count(d) tl_group_count(d)
#define barrier() __syncthreads()

/* Vectors */

#define TL_OPERATOR(V, S, op, assign) \
    TL_FUNCTION V operator op(V a, V b) { \
        return V{a.x op b.x, a.y op b.y, a.z op b.z, a.w op b.w}; \
    } \
    TL_FUNCTION V operator op(V a, S b) { return a op V{b, b, b, b}; } \
    TL_FUNCTION V operator op(S a, V b) { return V{a, a, a, a} op b; } \
    TL_FUNCTION V &operator assign(V &a, V b) { return a = a op b; } \
    TL_FUNCTION V &operator assign(V &a, S b) { return a = a op b; }
#define TL_VECTOR(V, S) \
    struct __attribute__((aligned(16))) V { S x, y, z, w; }; \
    TL_FUNCTION V V##_of(S x, S y, S z, S w) { return V{x, y, z, w}; } \
    TL_FUNCTION V operator-(V a) { return V{-a.x, -a.y, -a.z, -a.w}; } \
    TL_OPERATOR(V, S, +, +=) TL_OPERATOR(V, S, -, -=) \
    TL_OPERATOR(V, S, *, *=) TL_OPERATOR(V, S, /, /=)
TL_VECTOR(tl_float4, float)
/* float4 is a type, and before a parenthesis it becomes the function that makes one. */
#define float4 tl_float4
#define tl_float4(x, y, z, w) tl_float4_of(x, y, z, w)
#if TL_USES_F64
TL_VECTOR(tl_double4, double)
#define tl_double4(x, y, z, w) tl_double4_of(x, y, z, w)
#endif
#if TL_REAL_IS_F64
#define real4 tl_double4
#else
#define real4 tl_float4
#endif

/* Bits */

#define float_bits(x) __float_as_uint(x)
#define float_from_bits(x) __uint_as_float(x)
#if TL_HIP
#define TL_MAY_ALIAS __attribute__((may_alias))
TL_FUNCTION float tl_from_f16(uint bits) {
    return (float)__builtin_bit_cast(_Float16, (unsigned short)bits);
}
TL_FUNCTION uint tl_to_f16(float value) {
    return __builtin_bit_cast(unsigned short, (_Float16)value);
}
#else
#define TL_MAY_ALIAS
TL_FUNCTION float tl_from_f16(uint bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"((unsigned short)bits));
    return value;
}
TL_FUNCTION uint tl_to_f16(float value) {
    unsigned short bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}
#endif
struct __attribute__((aligned(8))) TL_MAY_ALIAS tl_uint2 { uint x, y; };
struct __attribute__((aligned(16))) TL_MAY_ALIAS tl_piece { uint x, y, z, w; };

#define tl_atomic_add_tl_f32(b, i, v) atomicAdd((b) + (i), (float)(v))
#define tl_atomic_add_tl_i32(b, i, v) atomicAdd((b) + (i), (int)(v))
#define tl_atomic_add_tl_u32(b, i, v) atomicAdd((b) + (i), (uint)(v))

/* Maths */

#define TL_EXTREMES(S, least, most) \
    TL_FUNCTION S tl_min(S a, S b) { return least; } \
    TL_FUNCTION S tl_max(S a, S b) { return most; }
TL_EXTREMES(int, a < b ? a : b, a < b ? b : a)
TL_EXTREMES(uint, a < b ? a : b, a < b ? b : a)
TL_EXTREMES(float, fminf(a, b), fmaxf(a, b))
TL_EXTREMES(double, fmin(a, b), fmax(a, b))
#define min(a, b) tl_min(a, b)
#define max(a, b) tl_max(a, b)
#define clamp(x, low, high) tl_min(tl_max(x, low), high)
#if TL_HIP
#define rsqrt(x) rsqrtf(x)
#define exp2(x) exp2f(x)
#endif
#define exp(x) expf(x)
#define log(x) logf(x)
#define log2(x) log2f(x)
#define pow(x, y) powf(x, y)
#define sin(x) sinf(x)
#define cos(x) cosf(x)
#define tanh(x) tanhf(x)

/* Subgroups */

#ifdef TLBENCH_SUBGROUPS
#if TL_HIP
#define subgroup_shuffle(v, lane) __shfl(v, lane, TL_SUBGROUP_SIZE)
#define subgroup_shuffle_xor(v, mask) __shfl_xor(v, mask, TL_SUBGROUP_SIZE)
#else
#define subgroup_shuffle(v, lane) __shfl_sync(0xffffffffu, v, lane)
#define subgroup_shuffle_xor(v, mask) __shfl_xor_sync(0xffffffffu, v, mask)
#endif
#endif
