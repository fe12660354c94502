/* <hip/hip_fp8.h>: the OCP formats, and AMD's FNUZ ones. */
#pragma once
#include "hip_bfloat16.inc"

typedef unsigned char __hip_fp8_storage_t;
typedef unsigned short __hip_fp8x2_storage_t;
typedef unsigned int __hip_fp8x4_storage_t;
enum __hip_fp8_interpretation_t { __HIP_E4M3, __HIP_E5M2, __HIP_E4M3_FNUZ, __HIP_E5M2_FNUZ };
enum __hip_saturation_t { __HIP_NOSAT, __HIP_SATFINITE };
#define HIP_FP8_TYPE_OCP 1
#define HIP_FP8_TYPE_FNUZ 1

#define __SIM_CODING __hip_saturation_t saturation, __hip_fp8_interpretation_t kind
__SIM __hip_fp8_storage_t __hip_cvt_double_to_fp8(double x, __SIM_CODING) {
    return __sim::fp8_format{bool(kind & 1), kind > 1}.encode(x, saturation);
}
__SIM __hip_fp8_storage_t __hip_cvt_float_to_fp8(float x, __SIM_CODING) {
    return __hip_cvt_double_to_fp8(x, saturation, kind);
}
__SIM __hip_fp8_storage_t __hip_cvt_halfraw_to_fp8(__half_raw x, __SIM_CODING) {
    return __hip_cvt_float_to_fp8(__half(x), saturation, kind);
}
__SIM __hip_fp8_storage_t __hip_cvt_bfloat16raw_to_fp8(__hip_bfloat16_raw x, __SIM_CODING) {
    return __hip_cvt_float_to_fp8(__hip_bfloat16(x), saturation, kind);
}
__SIM __hip_fp8x2_storage_t __hip_cvt_float2_to_fp8x2(float2 v, __SIM_CODING) {
    return __hip_cvt_float_to_fp8(v.x, saturation, kind) | __hip_cvt_float_to_fp8(v.y, saturation, kind) << 8;
}
__SIM __hip_fp8x2_storage_t __hip_cvt_halfraw2_to_fp8x2(__half2_raw v, __SIM_CODING) {
    return __hip_cvt_float2_to_fp8x2(__half22float2(v), saturation, kind);
}
__SIM __hip_fp8x2_storage_t __hip_cvt_bfloat16raw2_to_fp8x2(__hip_bfloat162_raw v, __SIM_CODING) {
    return __hip_cvt_float2_to_fp8x2(__bfloat1622float2(v), saturation, kind);
}
__SIM float __sim_fp8_value(unsigned char code, __hip_fp8_interpretation_t kind) {
    return __sim::fp8_format{bool(kind & 1), kind > 1}.decode(code);
}
__SIM __half_raw __hip_cvt_fp8_to_halfraw(__hip_fp8_storage_t code, __hip_fp8_interpretation_t kind) {
    return __half(__sim_fp8_value(code, kind));
}
__SIM __half2_raw __hip_cvt_fp8x2_to_halfraw2(__hip_fp8x2_storage_t codes, __hip_fp8_interpretation_t kind) {
    return __half2(__sim_fp8_value(codes, kind), __sim_fp8_value(codes >> 8, kind));
}

#define __SIM_FP8_MEMBERS(Type, Storage, KIND) \
    Storage __x; \
    static constexpr __hip_saturation_t __default_saturation = __HIP_SATFINITE; \
    static constexpr __hip_fp8_interpretation_t __default_interpret = KIND; \
    Type() = default; \
    static __SIM uint __code(double x) { return __hip_cvt_double_to_fp8(x, __HIP_SATFINITE, KIND); } \
    __SIM float __value(int i) const { return __sim_fp8_value(__x >> 8 * i, KIND); }
#define __SIM_FP8(name, KIND) \
    struct __hip_fp8_##name { \
        __SIM_FP8_MEMBERS(__hip_fp8_##name, __hip_fp8_storage_t, KIND) \
        template <class T, __sim::when<__sim::is_number<T> || __sim::narrow_lanes<T> == 1> = 0> \
        __SIM __hip_fp8_##name(T x) : __x(__code(x)) {} \
        __SIM operator float() const { return __value(0); } \
        __SIM_ONE explicit operator T() const { return __value(0); } \
    }; \
    struct __hip_fp8x2_##name { \
        __SIM_FP8_MEMBERS(__hip_fp8x2_##name, __hip_fp8x2_storage_t, KIND) \
        template <class V, class = decltype(V::y)> \
        __SIM __hip_fp8x2_##name(V v) : __x(__code(v.x) | __code(v.y) << 8) {} \
        __SIM operator float2() const { return {__value(0), __value(1)}; } \
        __SIM operator __half2() const { return {__value(0), __value(1)}; } \
    }; \
    struct __hip_fp8x4_##name { \
        __SIM_FP8_MEMBERS(__hip_fp8x4_##name, __hip_fp8x4_storage_t, KIND) \
        template <class V, class = decltype(V::w)> __SIM __hip_fp8x4_##name(V v) \
            : __x(__code(v.x) | __code(v.y) << 8 | __code(v.z) << 16 | __code(v.w) << 24) {} \
        __SIM_PAIR __hip_fp8x4_##name(T low, T high) \
            : __hip_fp8x4_##name(float4(low.x, low.y, high.x, high.y)) {} \
        __SIM operator float4() const { return {__value(0), __value(1), __value(2), __value(3)}; } \
    };
__SIM_FP8(e4m3, __HIP_E4M3) __SIM_FP8(e5m2, __HIP_E5M2)
__SIM_FP8(e4m3_fnuz, __HIP_E4M3_FNUZ) __SIM_FP8(e5m2_fnuz, __HIP_E5M2_FNUZ)
