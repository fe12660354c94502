/* Both of HIP's bfloat16 types: <hip/hip_bf16.h> and the older <hip/hip_bfloat16.h>. */
#pragma once

#define __SIM_BFLOAT_CODING \
    static __SIM unsigned short __from(float x) { \
        uint bits = __float_as_uint(x); \
        return x != x ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16; \
    } \
    static __SIM float __value(unsigned short bits) { return __uint_as_float(uint(bits) << 16); }

struct __hip_bfloat16_raw { unsigned short x; };
struct __hip_bfloat16 {
    unsigned short data;
    __SIM_BFLOAT_CODING
    __SIM_NARROW_MEMBERS(__hip_bfloat16, data)
    __SIM __hip_bfloat16(__hip_bfloat16_raw raw) : data(raw.x) {}
    __SIM operator __hip_bfloat16_raw() const { return {data}; }
};
__SIM_NARROW_TYPES(__hip_bfloat16, __hip_bfloat162, bfloat16, bfloat162)
__SIM __hip_bfloat16 __float2bfloat16_rn(float x) { return x; }

struct hip_bfloat16 {
    unsigned short data;
    enum truncate_t { truncate };
    __SIM_BFLOAT_CODING
    __SIM_NARROW_MEMBERS(hip_bfloat16, data)
    __SIM hip_bfloat16(float x, truncate_t) : data(x != x ? __from(x) : __float_as_uint(x) >> 16) {}
    static __SIM hip_bfloat16 round_to_bfloat16(float x) { return x; }
    static __SIM hip_bfloat16 round_to_bfloat16(float x, truncate_t) { return {x, truncate}; }
};
template <> constexpr int __sim::narrow_lanes<hip_bfloat16> = 1;
