/* The part of the dialect that is the same in every language. */
#define TL_PASTE(a, b) a##b
#define TL_JOIN(a, b) TL_PASTE(a, b)

#ifndef INFINITY
#define INFINITY float_from_bits(0x7f800000u)
#endif
#ifndef NAN
#define NAN float_from_bits(0x7fc00000u)
#endif
#ifndef FLT_MAX
#define FLT_MAX 3.402823466e38f
#endif
#ifndef FLT_MIN
#define FLT_MIN 1.175494351e-38f
#endif

#define local_size(d) ((d) == 0 ? TL_LOCAL_X : (d) == 1 ? TL_LOCAL_Y : TL_LOCAL_Z)
#define global_id(d) int(uint(group_id(d)) * uint(local_size(d)) + uint(local_id(d)))
#define global_size(d) int(uint(group_count(d)) * uint(local_size(d)))
#define tl_thread() \
    (TL_GROUP_SIZE == TL_LOCAL_X \
         ? local_id(0) \
         : local_id(0) + TL_LOCAL_X * (local_id(1) + TL_LOCAL_Y * local_id(2)))

TL_FUNCTION int tl_cdiv(int a, int b) { return int((uint(a) + uint(b) - 1u) / uint(b)); }
#define cdiv(a, b) tl_cdiv(a, b)

TL_FUNCTION float tl_from_bf16(uint bits) { return float_from_bits(bits << 16); }
TL_FUNCTION uint tl_to_bf16(float value) {
    uint bits = float_bits(value);
    if ((bits & 0x7fffffffu) > 0x7f800000u)
        return (bits >> 16) | 0x40u;
    return (bits + 0x7fffu + ((bits >> 16) & 1u)) >> 16;
}
#define f16_bits(x) tl_to_f16(x)
#define f16_from_bits(x) tl_from_f16(uint(x))
#define bf16_bits(x) tl_to_bf16(x)
#define bf16_from_bits(x) tl_from_bf16(uint(x))

/* OpenCL and GLSL divide to 2.5 ulp. The integer remainder of the significands corrects that. */
TL_FUNCTION float tl_exact_div(float a, float b) {
    uint top = float_bits(a), bottom = float_bits(b);
    int top_exponent = int((top >> 23) & 255u), bottom_exponent = int((bottom >> 23) & 255u);
    uint n = (top & 0x7fffffu) | 0x800000u, d = (bottom & 0x7fffffu) | 0x800000u;
    int exponent = top_exponent - bottom_exponent + (n < d ? 126 : 127);
    if (min(min(top_exponent, bottom_exponent), exponent) < 1 ||
        max(max(top_exponent, bottom_exponent), exponent) > 254)
        return a / b;
    n = n < d ? 2u * n : n;
    uint q = uint(float(n) / float(d) * 8388608.0f);
    q += uint(int(floor(float(int((n << 23) - q * d)) / float(d))));
    q += 2 * int((n << 23) - q * d) > int(d) ? 1u : 0u;
    return float_from_bits(((top ^ bottom) & 0x80000000u) | ((uint(exponent - 1) << 23) + q));
}
#define exact_div(a, b) tl_exact_div(a, b)

#if defined(TLBENCH_SUBGROUPS) && !defined(subgroup_sum) /* the language has only shuffles */
#define subgroup_size() TL_SUBGROUP_SIZE
#define subgroup_count() (TL_GROUP_SIZE / TL_SUBGROUP_SIZE)
#define subgroup_id() (int(uint(tl_thread()) / TL_SUBGROUP_SIZE))
#define subgroup_lane() (tl_thread() & (TL_SUBGROUP_SIZE - 1))
#define TL_BUTTERFLY(name, combined) \
    TL_FUNCTION real name(real a) { \
        TL_UNROLL for (int mask = TL_SUBGROUP_SIZE / 2; mask > 0; mask /= 2) { \
            real b = subgroup_shuffle_xor(a, mask); \
            a = combined; \
        } \
        return a; \
    }
TL_BUTTERFLY(tl_subgroup_sum, a + b)
TL_BUTTERFLY(tl_subgroup_max, max(a, b))
#define subgroup_sum(v) tl_subgroup_sum(v)
#define subgroup_max(v) tl_subgroup_max(v)
#endif

#if TL_USES_REDUCTION
#define TL_LEADERS (TL_GROUP_SIZE < 16 ? TL_GROUP_SIZE : 16)
#define TL_PARTIALS (TL_GROUP_SIZE + TL_LEADERS)
#define TL_COMBINE(a, b) (summing ? (a) + (b) : max(a, b))

#ifdef TL_OPENCL /* only a kernel can declare local memory */
#define TL_REDUCE(v, summing) tl_reduce(v, summing, tl_partials)
TL_FUNCTION __attribute__((always_inline)) real tl_reduce(real v, bool summing,
                                                          __local real *tl_partials) {
#else
TL_SHARED real tl_partials[TL_PARTIALS];
#define TL_REDUCE(v, summing) tl_reduce(v, summing)
TL_FUNCTION real tl_reduce(real v, bool summing) {
#endif
#ifdef TLBENCH_SUBGROUPS
    v = summing ? subgroup_sum(v) : subgroup_max(v);
    barrier();
    if (subgroup_lane() == 0)
        tl_partials[subgroup_id()] = v;
    barrier();
    v = tl_partials[0];
    for (int i = 1; i < subgroup_count(); i++)
        v = TL_COMBINE(v, tl_partials[i]);
#else
    /* The two steps use separate parts of the array, so the next call needs no third barrier. */
    int thread = tl_thread();
    tl_partials[thread] = v;
    barrier();
    if (thread < TL_LEADERS) {
        for (int i = thread + TL_LEADERS; i < TL_GROUP_SIZE; i += TL_LEADERS)
            v = TL_COMBINE(v, tl_partials[i]);
        tl_partials[TL_GROUP_SIZE + thread] = v;
    }
    barrier();
    v = tl_partials[TL_GROUP_SIZE];
    TL_UNROLL for (int i = 1; i < TL_LEADERS; i++)
        v = TL_COMBINE(v, tl_partials[TL_GROUP_SIZE + i]);
#endif
    return v;
}
#define group_sum(v) TL_REDUCE(real(v), true)
#define group_max(v) TL_REDUCE(real(v), false)
#define group_min(v) (-TL_REDUCE(-real(v), false))
#endif
