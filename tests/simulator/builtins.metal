/* tlbench
op: add
args: a, b, y, n
groups: 1
local: 96
require: n <= 96
*/
// Each entry tests part of Metal against values that its specification gives, and adds its inputs
// only if all hold. `zero` keeps the compiler from working them out.
#include <metal_stdlib>
using namespace metal;

#define HOLDS(...) failed = all_of(__VA_ARGS__) ? failed : __LINE__
#define NEAR(x, expected) HOLDS(fabs(x - expected) <= 1e-6 * fabs(expected))
#define LAID_OUT(T, size, align) static_assert(sizeof(T) == size && alignof(T) == align, #T)
#define BEGIN(name) \
    kernel void name(device const float *a, device const float *b, device float *y, constant int &n, \
                     uint id [[thread_position_in_grid]], uint lane [[thread_index_in_simdgroup]]) { \
        const int zero = n >> 31; \
        const float one = 1 + zero; \
        int failed = 0;
#define END \
    if (id < n) \
        y[id] = failed ? failed : a[id] + b[id]; \
    }

LAID_OUT(bool3, 4, 4); LAID_OUT(half3, 8, 8); LAID_OUT(float3, 16, 16); LAID_OUT(long4, 32, 32);
LAID_OUT(bfloat2, 4, 4); LAID_OUT(packed_char3, 3, 1); LAID_OUT(packed_float3, 12, 4);
LAID_OUT(packed_half4, 8, 2); LAID_OUT(half3x3, 24, 8); LAID_OUT(float4x2, 32, 8);
static_assert(is_same_v<decltype(1.0), float> && is_same_v<decltype(1.h * 2), half>, "literals");
static_assert(is_same_v<decltype(1.bf + 1), bfloat> && is_same_v<decltype(1.bf + 1.f), float>, "bfloat");
static_assert(is_same_v<decltype(precise::exp(1.h)), float> && 0xbf == 191, "precise");

template <class... B> bool all_of(B... terms) { return (all(terms) && ...); }

constant float4 STEPS = float4(1, 2, 3, 4);

struct Box {
    float value;
    float get() const thread { return value; }
    float get() const threadgroup { return value; }
    float doubled() constant { return 2 * value; }
};
constant Box BOX = {4};
int space_of(thread const float *) { return 0; }
int space_of(device const float *) { return 1; }
int space_of(threadgroup const float values[1]) { return 2; }
int space_of(constant float *) { return 3; }

BEGIN(types)
    float4 v = STEPS * one, w = {one};
    HOLDS(w == float4(1, 0, 0, 0), float4(v.wz, 7, v.r) == float4(4, 3, 7, 1), v[3 + zero] == 4);
    w.zx = v.xy;
    w.yw += 5;
    HOLDS(w == float4(2, 5, 1, 5), int4(v * 1.5) == int4(1, 3, 4, 6), (v > 2) == bool4(0, 0, 1, 1));
    HOLDS(select(v, -v, v > 2) == float4(1, 2, -3, -4), (zero ? STEPS : v + 1) == STEPS + 1);
    HOLDS(packed_float3(v.xyz) * 2 == float3(2, 4, 6), cross(v.xyz, v.yzw) == float3(-1, 2, -1));
    HOLDS(dot(v, v) == 30, length(v.zw) == 5, as_type<uint>(half2(v.xy)) == 0x40003c00);
    float2x2 m(v.xy, v.zw), listed = {one, 2, 3, 4};
    HOLDS(m * v.xy == float2(7, 10), v.xy * m == float2(5, 11), (m * listed)[1] == float2(15, 22));
    HOLDS(transpose(m)[0] == v.xz, half2x2(m)[1] == half2(3, 4), float2x2(one)[1] == float2(0, 1));
    HOLDS(half(one) + 0x1p-11h == 1, bfloat(one + 0x3p-8) == 1 + 0x1p-6, bfloat(one) + 0x1p-8bf == 1);
    HOLDS(bfloat2(v.xy) * bfloat(3) == bfloat2(3, 6), numeric_limits<bfloat>::lowest() == -MAXBFLOAT);
    HOLDS(1u << (33 + zero) == 2, uchar2(129) << (9 + zero) == uchar2(2));
#define TWICE 2
#pragma unroll (TWICE)
    for (int i = 0; i < 4; i++)
        HOLDS(v[i] == i + 1);
    threadgroup Box boxes[96];
    boxes[id].value = one;
    HOLDS(boxes[id].get() + Box{2}.get() + BOX.doubled() == 11);
    HOLDS(int4(space_of(&one), space_of(a), space_of(&boxes[0].value), space_of(&BOX.value)) == int4(0, 1, 2, 3));
END

BEGIN(mathematics)
    NEAR(exp(one), M_E_F);
    NEAR(fast::log2(8 * one) + powr(2 * one, 3) + precise::rsqrt(4 * one) + cospi(one), 10.5);
    float cosine, whole;
    int exponent;
    NEAR(sincos(one, cosine) / cosine, tan(one));
    HOLDS(modf(-2.5 * one, whole) == -0.5, whole == -2, frexp(12 * one, exponent) == 0.75, exponent == 4);
    HOLDS(round(2.5 * one) == 3, rint(2.5 * one) == 2, fract(-0.25 * one) == 0.75, fract(-1e-20 * one) < 1);
    HOLDS(fmax(NAN * one, 2) == 2, median3(one, 3.0, 2.0) == 2, mix(one, 3.0, 0.25) == 1.5, sign(-2 * one) == -1);
    HOLDS(smoothstep(0.0, 4.0, one) == 0.15625, step(2.0, one) == 0, ldexp(float2(one), int2(1, 3)) == float2(2, 8));
    HOLDS(isinf(half(1e5 * one)), !isnormal(half(1e-5 * one)), signbit(-0.0 * one), isnan(powr(-one, 2)));
    HOLDS(clamp(int2(-4, 9) + zero, 0, 5) == int2(0, 5), absdiff(zero - 3, 4) == 7, addsat(uchar(200 + zero), uchar(99)) == 255);
    HOLDS(clz(ushort(1 + zero)) == 15, ctz(zero) == 32, popcount(zero - 1) == 32, reverse_bits(1u + zero) == 1u << 31);
    HOLDS(extract_bits(0xf00 + zero, 8, 4) == -1, insert_bits(0xffffu + zero, 0x12u, 4, 4) == 0xff2f);
    HOLDS(rotate(uchar(0x81 + zero), uchar(1)) == 3, mulhi(zero - 2, 1 << 30) == -1, rhadd(zero + 1, 2) == 2);
END

BEGIN(groups)
    HOLDS(simd_sum(lane) == 496, simd_max(half2(lane, -one)) == half2(31, -1), simd_xor(lane) == 0);
    HOLDS(simd_prefix_exclusive_sum(one) == lane, simd_prefix_inclusive_sum(short(1)) == lane + 1);
    HOLDS(simd_shuffle_down(lane, 2) == (lane < 30 ? lane + 2 : lane), simd_shuffle_up(lane, 2) == (lane < 2 ? lane : lane - 2));
    HOLDS(simd_shuffle_rotate_up(lane, 1) == (lane + 31) % 32, simd_shuffle(float2(lane), 31 - lane).y == 31 - lane);
    HOLDS(simd_shuffle_and_fill_up(lane, lane + 100, 2, 8) == (lane % 8 < 2 ? lane + 106 : lane - 2));
    HOLDS(simd_shuffle_and_fill_down(lane, lane + 100, 3) == (lane < 29 ? lane + 3 : lane + 71));
    HOLDS(quad_sum(lane) == lane / 4 * 16 + 6, quad_broadcast(lane, 1) == lane / 4 * 4 + 1, quad_any(lane == 5) == (lane / 4 == 1));
    HOLDS(simd_vote::vote_t(simd_ballot(lane < 3)) == 7, simd_active_threads_mask().all(), !simd_all(lane));
    if (lane >= 5) {
        uint first = simd_broadcast_first(lane), count = simd_sum(1);
        bool is_first = simd_is_first();
        HOLDS(first == 5, count == 27, is_first == (lane == 5));
    }
    threadgroup atomic_int most;
    threadgroup atomic_uint count;
    if (id == 0) {
        atomic_store_explicit(&most, -200, memory_order_relaxed);
        atomic_store_explicit(&count, 0, memory_order_relaxed);
    }
    threadgroup_barrier(mem_flags::mem_threadgroup | mem_flags::mem_device);
    atomic_fetch_max_explicit(&most, int(id) - 90, memory_order_relaxed);
    uint seen = 0;
    while (!atomic_compare_exchange_weak_explicit(&count, &seen, seen + 2, memory_order_relaxed, memory_order_relaxed)) {}
    threadgroup_barrier(mem_flags::mem_threadgroup);
    HOLDS(atomic_load_explicit(&most, memory_order_relaxed) == 5, atomic_load_explicit(&count, memory_order_relaxed) == 192);
END
