/* tlbench
op: add
args: a, b, y, n
groups: 1
local: 96
require: n <= 96
*/
// Each entry tests built-in functions against values that the specification gives, and adds its
// inputs only if all hold. `zero` keeps the compiler from working them out.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

#define HOLDS(...) failed = (__VA_ARGS__) ? failed : __LINE__
#define NEAR(x, expected) HOLDS(fabs((double)(x) - (expected)) <= 1e-6 * fabs(expected))
#define ALL(x, ...) HOLDS(all((x) == __VA_ARGS__))
#define BEGIN(name) \
    kernel void name(global const float *a, global const float *b, global float *y, int n) { \
        const int id = get_local_id(0), zero = n >> 31; \
        const float one = 1 + zero; \
        int failed = 0;
#define END \
    if (id < n) \
        y[id] = failed ? failed : a[id] + b[id]; \
    }

constant float TABLE[] = {1, 2, 3, 4, 5};

BEGIN(mathematics)
    NEAR(exp(one), 2.718281828459045);
    NEAR(native_exp2((float4)(3 * one)).w, 8.0);
    NEAR(exp10((double)one * 2), 100.0);
    NEAR(log1p(one), 0.6931471805599453);
    NEAR(pow((float2)(2 * one), (float2)(3, 0.5f)).y, 1.4142135623730951);
    NEAR(pown(-2 * one, 3), -8.0);
    NEAR(rootn(-8 * one, 3), -2.0);
    NEAR(atan2pi(one, -one), 0.75);
    NEAR(rsqrt(4 * one), 0.5);
    NEAR(erf(one), 0.8427007929497149);
    NEAR(tgamma(5 * one), 24.0);
    HOLDS(sinpi(3 * one) == 0 && cospi(one) == -1 && isnan(powr(-one, 2.0f)));
    HOLDS(fmod(1e10f * one, 3.0f) == 1 && remainder(5 * one, 3.0f) == -1);
    HOLDS(round(2.5f * one) == 3 && rint(2.5f * one) == 2 && round(0.49999997f * one) == 0);
    HOLDS(ldexp(one, -149) > 0 && ilogb(1000 * one) == 9 && nextafter(one, 2.0f) == 1 + FLT_EPSILON);
    HOLDS(maxmag(-3 * one, 2.0f) == -3 && fdim(one, 2.0f) == 0 && copysign(one, -0.0f) == -1);
    float2 whole, part = fract((float2)(-0.25f, 2.5f) * one, &whole);
    ALL((float4)(whole, part), (float4)(-1, 2, 0.75f, 0.5f));
    int exponent, quotient;
    HOLDS(frexp(12 * one, &exponent) == 0.75f && exponent == 4);
    HOLDS(remquo(-7 * one, 2.0f, &quotient) == 1 && quotient == -4);
    ALL(clamp((float3)(-1, 0.5f, 2) * one, 0.0f, 1.0f), (float3)(0, 0.5f, 1));
    ALL(step(0.5f, (float2)(0, one)), (float2)(0, 1));
    HOLDS(mix(one, 3.0f, 0.25f) == 1.5f && smoothstep(0.0f, 2.0f, one) == 0.5f && sign(-3 * one) == -1);
    NEAR(length((float2)(3e30f, 4e30f) * one), 5e30);
    NEAR(normalize((float3)(0, 3, 4) * one).z, 0.8);
    HOLDS(dot((float3)(1, 2, 3) * one, (float3)(4, 5, 6)) == 32);
    ALL(cross((float4)(one, 0, 0, 9), (float4)(0, 1, 0, 9)), (float4)(0, 0, 1, 0));
    ALL(isnan((float2)(NAN, 1) * one), (int2)(-1, 0));
    HOLDS(isnan(NAN * one) == 1 && signbit(-0.0f * one) == 1);
    ALL(select((int2)(1), (int2)(2), (int2)(1 + zero, -1)), (int2)(1, 2));
    HOLDS(select(1, 2, 1 + zero) == 2 && !any((char4)((char)(1 + zero))));
END

BEGIN(integers)
    HOLDS(abs(INT_MIN + zero) == 0x80000000u && abs_diff(-5 + zero, 7) == 12);
    ALL(add_sat((uchar2)(200, 1), (uchar2)((uchar)(100 + zero))), (uchar2)(255, 101));
    HOLDS(sub_sat(LONG_MIN + zero, 1L) == LONG_MIN && sub_sat(1u + zero, 2u) == 0);
    HOLDS(mad_sat(65536 + zero, 65536, -1) == INT_MAX && mad24(3 + zero, -4, 1) == -11);
    HOLDS(hadd(INT_MAX + zero, INT_MAX) == INT_MAX && rhadd(1 + zero, 2) == 2);
    HOLDS(mul_hi(ULONG_MAX + zero, 4UL) == 3 && mul_hi(-1 + zero, 4) == -1);
    HOLDS(clz((short)(1 + zero)) == 15 && clz((long)zero) == 64 && popcount((char)(zero - 1)) == 8);
    HOLDS(rotate((uchar)(0x81 + zero), (uchar)9) == 3 && upsample((char)(zero - 1), (uchar)2) == -254);
    ALL(max((short2)(-1, 7), (short)zero), (short2)(0, 7));
    HOLDS(min(0xffffffffu + zero, 1u) == 1);
END

BEGIN(conversions)
    ALL(convert_uchar4_sat((int4)(-1, 300, 7, 255) + zero), (uchar4)(0, 255, 7, 255));
    ALL(convert_int4_sat_rte((float4)(2.5f, -1e20f, 1e20f, NAN) * one), (int4)(2, INT_MIN, INT_MAX, 0));
    HOLDS(convert_int(-1.5f * one) == -1 && convert_int_rtn(-1.5f * one) == -2);
    HOLDS(convert_long_sat(ULONG_MAX + zero) == LONG_MAX);
    HOLDS(convert_float_rtp(16777217 + zero) == 16777218 && convert_float_rtz(-16777219 + zero) == -16777218);
    HOLDS(convert_float_rtz(ULONG_MAX + zero) < 0x1p64f && convert_float_rtz(1e300 * one) == FLT_MAX);
    ushort halves[8] __attribute__((aligned(16))) = {0};
    vstore_half_rtp(1.0001f * one, 0, (half *)halves);
    vstore_half_rtz(1e6f * one, 1, (half *)halves);
    vstorea_half4((float4)(1, 2, 3, 4) * one, 1, (half *)halves);
    HOLDS(halves[0] == 0x3c01 && halves[1] == 0x7bff);
    ALL(vloada_half3(1, (half *)halves), (float3)(1, 2, 3));
    ALL(vload_half2(0, (half *)halves + 5), (float2)(2, 3));
    ALL(vload3(zero, TABLE + 1), (float3)(2, 3, 4));
    ALL(shuffle((int4)(5, 6, 7, 8), (uint2)(3, 5) + zero), (int2)(8, 6));
    ALL(shuffle2((float2)(1, 2), (float2)(3, 4), (uint4)(3, 0, 2, 5) + zero), (float4)(4, 1, 3, 2));
END

BEGIN(atomics)
    local int counts[4];
    if (id < 4)
        counts[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(counts);
    atomic_sub(counts + 1, id);
    atomic_min(counts + 2, -id);
    atomic_cmpxchg(counts + 3, id == 5 ? 0 : -1, 9);
    barrier(CLK_LOCAL_MEM_FENCE);
    ALL(vload4(0, counts), (int4)(96, -4560, -95, 9));
END

#ifdef cl_khr_subgroup_ballot
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

BEGIN(halves)
    half h = one;
    ALL(fma((half2)(h, 2), (half2)(3), (half2)(1)), (half2)(4, 7));
    HOLDS(exp(h) == 2.718h && convert_half_rtz(2049.9f * one) == 2048 && fmax(h, 2.0h) == 2);
    ALL(isless((half2)(h, 3), (half2)(2)), (short2)(-1, 0));
    HOLDS(dot_acc_sat_4x8packed_ss_int(0xff02u + zero, 0x0304u, 1) == 6);
    if (n < 0)
        printf("%d %v2hlf %s\n", id, (float2)(one), "never");
END

BEGIN(ordered_atomics)
    local atomic_int count;
    if (id == 0)
        atomic_init(&count, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    int seen = atomic_load_explicit(&count, memory_order_relaxed, memory_scope_work_group);
    while (!atomic_compare_exchange_weak_explicit(&count, &seen, seen + 2, memory_order_acq_rel,
                                                  memory_order_relaxed, memory_scope_work_group))
        continue;
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    HOLDS(atomic_load(&count) == 192);
END

BEGIN(groups)
    int lane = get_sub_group_local_id(), lanes = get_sub_group_size(), first = id - lane;
    HOLDS(get_num_sub_groups() == 95 / get_max_sub_group_size() + 1);
    HOLDS(first == get_sub_group_id() * get_max_sub_group_size());
    HOLDS(sub_group_reduce_add(one) == lanes);
    HOLDS(sub_group_reduce_max((long)-id) == -first);
    HOLDS(sub_group_scan_exclusive_add(2) == 2 * lane);
    HOLDS(sub_group_scan_exclusive_min((uchar)7) == (lane ? 7 : 255));
    HOLDS(sub_group_broadcast((double)id, 3) == first + 3);
    HOLDS(sub_group_shuffle_xor(id, 1) == (id ^ 1));
    HOLDS(sub_group_clustered_reduce_add(id, 4) == id / 4 * 16 + 6);
    HOLDS(sub_group_ballot_bit_count(sub_group_ballot(id % 2)) == lanes / 2);
    HOLDS(sub_group_any(lane == 3) + 2 * sub_group_all(lane != 3) == 1);
    if (id % 2)
        HOLDS(sub_group_non_uniform_reduce_add(1) + sub_group_elect() == lanes / 2 + (lane == 1));
    ALL(intel_sub_group_shuffle((int2)(id, -id), 2), (int2)(first + 2, -first - 2));
    HOLDS(work_group_reduce_add(id) == 4560);
    HOLDS(work_group_scan_exclusive_add(one) == id);
    HOLDS(work_group_scan_inclusive_max(id % 40) == min(id, 39));
    HOLDS(work_group_broadcast(id, 70) == 70);
    HOLDS(work_group_any(id == 95) + 2 * work_group_all(id != 95) == 1);
END
#endif
