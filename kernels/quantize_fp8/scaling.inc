/* The scale of a group, and its codes. The macros use the kernel's y and options by name. */
#pragma once

#include "../shared/vectors.inc"

#define SCALE_FOR(largest) scale_for(largest, eps, scale_ub, ue8m0, fixed_scale, fp8_max)
float scale_for(float largest, float eps, float scale_ub, int ue8m0, float fixed_scale, float fp8_max) {
    float scale = exact_div(max(scale_ub > 0.0f ? min(largest, scale_ub) : largest, eps), fp8_max);
    float power_of_two = float_from_bits((float_bits(scale) + 0x7fffffu) & 0x7f800000u);
    return fixed_scale > 0.0f ? fixed_scale : ue8m0 != 0 ? power_of_two : scale;
}
float inverse_of(float scale) { return scale > 0.0f ? 1.0f / scale : 0.0f; }

/* A NaN counts for nothing. */
float with_size(float largest, float v) { return fabs(v) > largest ? fabs(v) : largest; }
float with_sizes(float largest, float4 v) {
    return with_size(with_size(with_size(with_size(largest, v.x), v.y), v.z), v.w);
}

/* Beside a power of two that is 2^20 times larger, an f32 sum rounds the value to three bits, and
 * leaves them in its last. That takes half the steps of `store`, which would set the pace. */
uint code_of(float v, float most) {
    float size = fabs(v) > most ? most : fabs(v);
    uint octave = max(float_bits(size) & 0x7f800000u, 121u << 23);
    uint steps = float_bits(size + float_from_bits(octave + (20u << 23))) & 31u;
    return min((octave >> 20) - 8u * 121u + steps, 127u) | ((float_bits(v) >> 24) & 128u);
}
uint codes_of(float4 v, float most) {
    return code_of(v.x, most) | code_of(v.y, most) << 8 | code_of(v.z, most) << 16 |
           code_of(v.w, most) << 24;
}

#define STORE_CODES(at, count, v) \
    { \
        float4 scaled = v; \
        if (IS_VECTOR(at, count)) \
            store_u32(y, at, codes_of(scaled, fp8_max)); \
        else if (ALIGNED == 0) \
            for (int lane = 0; lane < min(count, 4); lane++) \
                store(y, (at) + lane, saturated(lane_of(scaled, lane), fp8_max)); \
    }
float saturated(float v, float most) { return v > most ? most : v < -most ? -most : v; }
