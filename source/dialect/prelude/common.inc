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
/* Two values in a word, the first in its low half. */
#ifndef TL_PACKS_F16
TL_FUNCTION uint tl_pair_f16(float low, float high) {
    return tl_to_f16(low) | (tl_to_f16(high) << 16);
}
#endif
#ifndef TL_PACKS_BF16
TL_FUNCTION uint tl_pair_bf16(float low, float high) {
    return tl_to_bf16(low) | (tl_to_bf16(high) << 16);
}
#endif
#define f16_bits(x) tl_to_f16(x)
#define f16_from_bits(x) tl_from_f16(uint(x))
#define bf16_bits(x) tl_to_bf16(x)
#define bf16_from_bits(x) tl_from_bf16(uint(x))

#if TL_USES_PIECES
#define piece tl_piece
#if TL_IS_BF16
#define tl_pair(low, high) tl_pair_bf16(low, high)
#define tl_low(word) float_from_bits((word) << 16)
#define tl_high(word) float_from_bits((word) & 0xffff0000u)
#else
#define tl_pair(low, high) tl_pair_f16(low, high)
#define tl_low(word) tl_from_f16(word)
#define tl_high(word) tl_from_f16((word) >> 16)
#endif
TL_FUNCTION float4 tl_unpack_words(uint a, uint b) {
    return float4(tl_low(a), tl_high(a), tl_low(b), tl_high(b));
}
TL_FUNCTION float4 tl_unpack_low(piece p) { return tl_unpack_words(p.x, p.y); }
TL_FUNCTION float4 tl_unpack_high(piece p) { return tl_unpack_words(p.z, p.w); }
TL_FUNCTION piece tl_piece_of(uint x, uint y, uint z, uint w) {
    piece p;
    p.x = x;
    p.y = y;
    p.z = z;
    p.w = w;
    return p;
}
TL_FUNCTION piece tl_pack_piece(float4 a, float4 b) {
    return tl_piece_of(tl_pair(a.x, a.y), tl_pair(a.z, a.w), tl_pair(b.x, b.y), tl_pair(b.z, b.w));
}
TL_FUNCTION piece tl_piece_or_zeros(bool keep, piece p) {
    return tl_piece_of(keep ? p.x : 0u, keep ? p.y : 0u, keep ? p.z : 0u, keep ? p.w : 0u);
}
#define unpack_low(p) tl_unpack_low(p)
#define unpack_high(p) tl_unpack_high(p)
#define pack_piece(low, high) tl_pack_piece(low, high)
#define piece_or_zeros(keep, p) tl_piece_or_zeros(keep, p)
#endif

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
#define TL_REDUCTION(name) \
    TL_FUNCTION __attribute__((always_inline)) real name(real v, int size, bool summing, \
                                                         __local real *tl_partials)
#define TL_REDUCE(name, v, size, summing) name(real(v), size, summing, tl_partials)
#else
TL_SHARED real tl_partials[TL_PARTIALS];
#define TL_REDUCTION(name) TL_FUNCTION real name(real v, int size, bool summing)
#define TL_REDUCE(name, v, size, summing) name(real(v), size, summing)
#endif

TL_REDUCTION(tl_reduce_group) {
#ifdef TLBENCH_SUBGROUPS
    v = summing ? subgroup_sum(v) : subgroup_max(v);
    barrier();
    if (subgroup_lane() == 0)
        tl_partials[subgroup_id()] = v;
    barrier();
    v = tl_partials[0];
    if (TL_GROUP_SIZE > 256) { /* too many parts for each thread to read them all */
        v = summing ? real(0) : v;
        for (int i = subgroup_lane(); i < subgroup_count(); i += subgroup_size())
            v = TL_COMBINE(v, tl_partials[i]);
        return summing ? subgroup_sum(v) : subgroup_max(v);
    }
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
#define group_sum(v) TL_REDUCE(tl_reduce_group, v, TL_GROUP_SIZE, true)
#define group_max(v) TL_REDUCE(tl_reduce_group, v, TL_GROUP_SIZE, false)
#define group_min(v) (-group_max(-real(v)))

TL_REDUCTION(tl_reduce_team) {
#ifdef TLBENCH_SUBGROUPS
    TL_UNROLL for (int mask = 1; mask < TL_SUBGROUP_SIZE; mask *= 2) {
        if (mask < size) {
            real other = subgroup_shuffle_xor(v, mask);
            v = TL_COMBINE(v, other);
        }
    }
    if (size <= TL_SUBGROUP_SIZE)
        return v;
    int mine = subgroup_id(), count = size / TL_SUBGROUP_SIZE;
    barrier();
    if (subgroup_lane() == 0)
        tl_partials[mine] = v;
#else
    int mine = tl_thread(), count = size;
    tl_partials[mine] = v;
#endif
    barrier();
    v = tl_partials[mine & -count];
    for (int i = 1; i < count; i++)
        v = TL_COMBINE(v, tl_partials[(mine & -count) + i]);
#ifndef TLBENCH_SUBGROUPS
    barrier();
#endif
    return v;
}
#define team_sum(v, size) \
    ((size) == TL_GROUP_SIZE ? group_sum(v) : TL_REDUCE(tl_reduce_team, v, size, true))
#define team_max(v, size) \
    ((size) == TL_GROUP_SIZE ? group_max(v) : TL_REDUCE(tl_reduce_team, v, size, false))
#endif
