/* tlbench
op: add
args: a, b, y, n
groups: 1
local: 128
require: n <= 128
*/
// Each entry tests part of HIP against values that its documents give, and adds its inputs only if
// all hold. `zero` keeps the compiler from working them out.
#include <hip/hip_bf16.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#include <hip/hip_fp8.h>
#include <hip/hip_runtime.h>

#define HOLDS(...) failed = (__VA_ARGS__) ? failed : __LINE__
#define NEAR(x, expected) HOLDS(fabs(double(x) - (expected)) <= 1e-6 * fabs(expected))
#define BEGIN(name) \
    __global__ void name(const float *a, const float *b, float *y, int n) { \
        const int id = threadIdx.x, lane = id % warpSize, first = id - lane, zero = n >> 31; \
        const float one = 1 + zero; \
        int failed = 0;
#define END \
    if (id < n) \
        y[id] = failed ? failed : a[id] + b[id]; \
    }

template <class T, int N> using vector = T __attribute__((ext_vector_type(N)));

BEGIN(mathematics)
    NEAR(expf(one) + __expf(one) + std::exp(one) + __builtin_expf(one), 4 * 2.718281828459045);
    NEAR(pow(2 * one, 3) + rsqrtf(4 * one) + sqrt(4 + zero), 10.5);
    HOLDS(fmodf(1e10f * one, 3) == 1 && __builtin_fmodf(1e10f * one, 3) == 1);
    HOLDS(__float2int_rn(2.5f * one) == 2 && __float2uint_rd(-one) == 0 && lroundf(2.5f * one) == 3);
    HOLDS(__fadd_ru(one, 1e-10f) > 1 && __int2float_rz(16777219 + zero) == 16777218);
    HOLDS(min(zero - 1, 2) == -1 && max(one, NAN) == 1 && isinf(one / zero));
    HOLDS(__clz(zero) == 32 && __ffsll(1ULL << (40 + zero)) == 41 && __brev(1 + zero) == 1u << 31);
    HOLDS(__byte_perm(0x33221100 + zero, 0x77665544, 0x7150) == 0x77115500);
    float4 v = make_float4(1, 2, 3, 4) * one + float4(1.0f);
    v -= float4(0, 0, 0, 1);
    HOLDS(v == make_float4(2, 3, 4, 4) && sizeof(float3) == 12 && alignof(half2) == 4);
    assert(n >= 0);
    if (n < 0)
        printf("%d\n", n);
END

BEGIN(narrow_types)
    half h = 1.5f * one;
    h += __float2half(1);
    HOLDS(__half_as_ushort(h) == 0x4100 && h > half(2) && float(-h * h) == -6.25f);
    half2 pair = __hfma2(__floats2half2_rn(one, 2), __half2half2(h), __float2half2_rn(1));
    HOLDS(__half22float2(pair) == make_float2(3.5f, 6) && __hbeq2(pair + pair, __hadd2(pair, pair)));
    HOLDS(__half2float(__float2half_rz(2051.9f * one)) == 2050 && __half2int_ru(h) == 3);
    HOLDS(float(hexp(half(one))) == 2.71875f && float(_Float16(h) * _Float16(2)) == 5);
    __hip_bfloat16 tie = __float2bfloat16(257 * one);
    HOLDS(__bfloat162float(tie) == 256 && float(hip_bfloat16(259 * one)) == 260);
    HOLDS(__high2float(__hmul2(__hip_bfloat162(tie, 3), __bfloat162bfloat162(2))) == 6);
    HOLDS(__hip_fp8_e4m3(1e3f * one).__x == 0x7e && __hip_fp8_e4m3_fnuz(one).__x == 0x40);
    HOLDS(float(__hip_fp8_e4m3(0x1.8p-9f * one)) == 0x1p-8f && float(__hip_fp8_e5m2(-5.5f * one)) == -6);
    HOLDS(__hip_cvt_float_to_fp8(1e6f * one, __HIP_NOSAT, __HIP_E5M2) == 0x7c);
    HOLDS(float4(__hip_fp8x4_e5m2_fnuz(float4(one, 2, 3, 4))) == float4(1, 2, 3, 4));
END

BEGIN(wavefronts)
    HOLDS(warpSize == __AMDGCN_WAVEFRONT_SIZE && __lane_id() == lane);
    HOLDS(__ballot(lane == warpSize - 1) == 1ULL << (warpSize - 1));
    HOLDS(__shfl(double(id), warpSize + 3) == first + 3);
    HOLDS(__shfl_down(id, 3, 8) == (id % 8 < 5 ? id + 3 : id));
    HOLDS(__shfl_up_sync(~0ULL, id, 1) == (lane ? id - 1 : id));
    HOLDS(float(__shfl_xor(half(id), 1)) == (id ^ 1));
    HOLDS(__reduce_max_sync(~0ULL, id) == first + warpSize - 1);
    HOLDS(__popcll(__match_any(id % 4)) == warpSize / 4);
    HOLDS(__syncthreads_count(id % 4 == 0) == 32);
    HOLDS(__builtin_amdgcn_mbcnt_hi(~0u, __builtin_amdgcn_mbcnt_lo(~0u, 0)) == lane);
    HOLDS(__builtin_amdgcn_readlane(id, 5) == first + 5);
    if (lane > 2)
        HOLDS(__builtin_amdgcn_readfirstlane(id) + __builtin_amdgcn_ds_bpermute(4, id) == first + 3);
    HOLDS(__builtin_amdgcn_ds_permute(4 * (lane + 1), lane) == (lane + warpSize - 1) % warpSize);
    HOLDS(__builtin_amdgcn_ds_swizzle(id, 0x401f) == (id ^ 16));
    HOLDS(__builtin_amdgcn_mov_dpp(id, 0xb1, 15, 15, false) == (id ^ 1));
    HOLDS(__builtin_amdgcn_update_dpp(-1, id, 0x142, 0xa, 15, false) == (lane & 16 ? id / 16 * 16 - 1 : -1));
    __builtin_amdgcn_sched_barrier(0);
    HOLDS(__builtin_amdgcn_sdot4(0xff02 + zero, 0x0304, 1, false) == 6);
    HOLDS(__builtin_amdgcn_perm(0x77665544 + zero, 0x83221100, 0x0c090500) == 0x00ff5500);
    HOLDS(__builtin_amdgcn_fdot2(vector<_Float16, 2>{1, 2}, vector<_Float16, 2>{3, 4}, one, false) == 12);
    HOLDS(__builtin_nontemporal_load(a) == a[0] || a[0] != a[0]);
END

BEGIN(atomics)
    __shared__ int counts[3];
    __shared__ float top;
    __shared__ half sum;
    if (id == 0)
        counts[0] = counts[1] = counts[2] = 0, top = -1, sum = 0;
    __syncthreads();
    atomicSub(counts, id);
    atomicInc(reinterpret_cast<unsigned *>(counts + 1), 99);
    __atomic_fetch_add(counts + 2, 2, __ATOMIC_SEQ_CST);
    atomicMax(&top, id);
    unsafeAtomicAdd(&sum, half(one));
    __syncthreads();
    HOLDS(counts[0] == -8128 && counts[1] == 28 && counts[2] == 256 && top == 127 && sum == half(128));
END

BEGIN(groups)
    namespace cg = cooperative_groups;
    cg::thread_block block = cg::this_thread_block();
    cg::thread_block_tile<16> tile = cg::tiled_partition<16>(block);
    block.sync();
    HOLDS(tile.meta_group_rank() == id / 16 && tile.meta_group_size() == 8);
    HOLDS(cg::reduce(tile, id, cg::plus<int>()) == id / 16 * 256 + 120);
    if (id / 16 % 2)
        HOLDS(tile.ballot(id % 16 == 1) == 2);
    if (id % 2)
        HOLDS(cg::coalesced_threads().shfl(id, 1) == first + 3);
END

// A[i][k] is i + k and B[k][j] is j + 1, so D[i][j] is (K i + K (K - 1) / 2) (j + 1).
BEGIN(matrices)
#if __AMDGCN_WAVEFRONT_SIZE == 64
    auto d = __builtin_amdgcn_mfma_f32_32x32x2f32(lane % 32 + lane / 32, lane % 32 + one, vector<float, 16>{}, 0, 0, 0);
    for (int i = 0; i < 16; i++)
        HOLDS(d[i] == (2 * (i / 4 * 8 + lane / 32 * 4 + i % 4) + 1) * (lane % 32 + 1));
    auto e = __builtin_amdgcn_mfma_f64_16x16x4f64(lane % 16 + lane / 16, lane % 16 + one, vector<double, 4>{}, 0, 0, 0);
    for (int i = 0; i < 4; i++)
        HOLDS(e[i] == (4 * (4 * i + lane / 16) + 6) * (lane % 16 + 1));
    auto blocks = __builtin_amdgcn_mfma_f32_4x4x1f32(lane, lane + one, vector<float, 4>{}, 0, 0, 0);
    HOLDS(blocks[2] == (lane / 4 * 4 + 2) * (lane + 1));
#else
    vector<int, 4> rows = 0x01010101 * (lane % 16), columns = 0x01010101 * (lane % 16 + 1 + zero);
    auto d = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(true, rows, true, columns, vector<int, 8>{}, false);
    for (int i = 0; i < 8; i++)
        HOLDS(d[i] == 16 * (2 * i + lane / 16) * (lane % 16 + 1));
#endif
END
