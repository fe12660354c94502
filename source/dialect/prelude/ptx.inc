/* What NVIDIA's cards do in one instruction, in CUDA and in OpenCL. */
#if TL_PTX
#ifdef TL_OPENCL
#define TL_ASM __asm__
#else
#define TL_ASM asm
#endif

/* The libraries' versions add three instructions for subnormals, which the dialect may flush. */
#define TL_APPROXIMATE(name, instruction) \
    TL_FUNCTION float name(float x) { \
        TL_ASM(instruction ".approx.ftz.f32 %0, %0;" : "+f"(x)); \
        return x; \
    }
TL_APPROXIMATE(tl_exp2, "ex2")
TL_APPROXIMATE(tl_rsqrt, "rsqrt")
#undef exp2
#undef rsqrt
#define exp2(x) tl_exp2(x)
#define rsqrt(x) tl_rsqrt(x)
#endif

#if TL_MATRIX_UNITS
#define TL_PACKS_F16
#define TL_PACKS_BF16
#define TL_PAIR(type) \
    TL_FUNCTION uint tl_pair_##type(float low, float high) { \
        uint both; \
        TL_ASM("cvt.rn." #type "x2.f32 %0, %2, %1;" : "=r"(both) : "f"(low), "f"(high)); \
        return both; \
    }
TL_PAIR(f16)
TL_PAIR(bf16)
#endif
