// The rate of the tensor cores for f16 with f32 sums: 1024 operations a thread and round. The
// operands are zeros, which draw the least power, so that no real kernel runs at a higher clock.
#define FOUR(d, i) "+f"(d[i]), "+f"(d[i + 1]), "+f"(d[i + 2]), "+f"(d[i + 3])
#define SIXTEEN(d, i) FOUR(d, i), FOUR(d, i + 4), FOUR(d, i + 8), FOUR(d, i + 12)

extern "C" __global__ void matrix(const float *seed, float *never, int rounds) {
    float d[64] = {};
    unsigned zero = seed[0] < 0;
#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
    __shared__ __align__(128) unsigned b[128 * 16 / 2];
    for (int i = threadIdx.x; i < 128 * 16 / 2; i += blockDim.x)
        b[i] = zero;
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    // Core matrices of 128 bytes, two along k, without swizzling.
    unsigned long long tile = (__cvta_generic_to_shared(b) & 0x3FFFF) >> 4 | 8ULL << 16 | 16ULL << 32;
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll 8
    for (int i = 0; i < rounds; i += 2)
        asm volatile("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                     "%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,%16,%17,%18,%19,%20,%21,"
                     "%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,%32,%33,%34,%35,%36,%37,%38,%39,%40,"
                     "%41,%42,%43,%44,%45,%46,%47,%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,"
                     "%60,%61,%62,%63}, {%64,%64,%64,%64}, %65, 1, 1, 1, 0;"
                     : SIXTEEN(d, 0), SIXTEEN(d, 16), SIXTEEN(d, 32), SIXTEEN(d, 48)
                     : "r"(zero), "l"(tile));
    asm volatile("wgmma.commit_group.sync.aligned;\nwgmma.wait_group.sync.aligned 0;"
                 : SIXTEEN(d, 0), SIXTEEN(d, 16), SIXTEEN(d, 32), SIXTEEN(d, 48)::"memory");
#elif __CUDA_ARCH__ >= 800 && __CUDA_ARCH__ < 900
    for (int i = 0; i < rounds; i++)
#pragma unroll
        for (int j = 0; j < 32; j += 4)
            asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, "
                         "{%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};"
                         : FOUR(d, j)
                         : "r"(zero));
#else
#error "other cards reach their peak with other instructions, so theirs stays unknown"
#endif
    float sum = 0;
#pragma unroll
    for (int i = 0; i < 64; i++)
        sum += d[i];
    if (sum < 0)
        never[0] = sum;
}
