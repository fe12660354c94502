#pragma once

/* Keys compare as their floats do. NaN is the largest, and the two zeros are equal. */
uint order_key(float v) {
    uint bits = float_bits(v), size = bits & 0x7FFFFFFFu;
    return size > 0x7F800000u ? 0xFFFFFFFFu : bits > 0x80000000u ? ~bits : size | 0x80000000u;
}

/* The leading bits of a key that tell all values of T apart, in whole digits of 4. */
#if defined(TLBENCH_BF16)
#define KEY_BITS 16
#elif defined(TLBENCH_F16)
#define KEY_BITS 20
#else
#define KEY_BITS 32
#endif
uint short_key(float v) { return order_key(v) >> (32 - KEY_BITS); }
