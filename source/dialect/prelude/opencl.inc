/* The dialect in OpenCL C 1.2. */
#if TL_USES_F64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef double4 tl_double4;
#define tl_double4(x, y, z, w) ((double4)((double)(x), (double)(y), (double)(z), (double)(w)))
#define double(x) ((double)(x))
#endif
#if TL_REAL_IS_F64
typedef double real;
#define real4 tl_double4
#else
typedef float real;
#define real4 float4
#endif
typedef uint2 tl_uint2;
typedef uint4 __attribute__((may_alias)) tl_piece;
#define float(x) ((float)(x))
#define real(x) ((real)(x))
#define int(x) ((int)(x))
#define uint(x) ((uint)(x))
#define float4(x, y, z, w) ((float4)((float)(x), (float)(y), (float)(z), (float)(w)))

#define TL_OPENCL
#define TL_KERNEL \
    __kernel __attribute__((reqd_work_group_size(TL_LOCAL_X, TL_LOCAL_Y, TL_LOCAL_Z))) void
#if TL_USES_REDUCTION
#define TL_DECLARE_PARTIALS __local real tl_partials[TL_PARTIALS];
#else
#define TL_DECLARE_PARTIALS
#endif
#if TL_USES_TILES && TL_USES_LEFT_OF && !TL_MATRIX_UNITS
#define TL_KERNEL_START TL_DECLARE_PARTIALS __local tl_piece tl_exchanged[TL_GROUP_SIZE];
#else
#define TL_KERNEL_START TL_DECLARE_PARTIALS
#endif
#define TL_FUNCTION static inline
#define TL_CONSTANT __constant
#define TL_GLOBAL __global
#define TL_SHARED __local __attribute__((aligned(TL_USES_F64 ? 32 : 16))) /* reads can merge */
#define TL_MAY_ALIAS __attribute__((may_alias))
#if TL_EMULATED
#define TL_UNROLL /* a CPU gains less than the compile costs */
#else
#define TL_UNROLL _Pragma("unroll")
#endif

#define local_id(d) ((int)get_local_id(d))
#define group_id(d) ((int)get_group_id(d))
#define group_count(d) ((int)get_num_groups(d))
TL_FUNCTION __attribute__((always_inline)) void tl_barrier(void) {
    barrier(CLK_LOCAL_MEM_FENCE | (TL_USES_INOUT ? CLK_GLOBAL_MEM_FENCE : 0));
}
#undef barrier
#define barrier() tl_barrier()

#define float_bits(x) as_uint((float)(x))
#define float_from_bits(x) as_float((uint)(x))
typedef ushort TL_MAY_ALIAS tl_half_bits;
TL_FUNCTION float tl_from_f16(uint bits) {
    tl_half_bits stored = (ushort)bits;
    return vload_half(0, (const __private half *)&stored);
}
TL_FUNCTION uint tl_to_f16(float value) {
    tl_half_bits stored;
    vstore_half_rte(value, 0, (__private half *)&stored);
    return stored;
}

TL_FUNCTION int tl_atomic_add_tl_i32(__global int *b, int i, int v) { return atomic_add(b + i, v); }
TL_FUNCTION uint tl_atomic_add_tl_u32(__global uint *b, int i, uint v) {
    return atomic_add(b + i, v);
}
TL_FUNCTION float tl_atomic_add_tl_f32(__global float *b, int i, float v) {
    volatile __global uint *word = (volatile __global uint *)(b + i);
    uint seen = *word, expected;
    do {
        expected = seen;
        seen = atomic_cmpxchg(word, expected, as_uint(as_float(expected) + v));
    } while (seen != expected);
    return as_float(seen);
}
#undef atomic_add

/* OpenCL's abs takes integers only, and returns them unsigned. */
#undef abs
#define abs(x) ({ __typeof__((x) + 0) tl_value = (x); max(tl_value, -tl_value); })

#if defined(TLBENCH_SUBGROUPS) && !TL_PTX /* the simulator, where all lanes must come too */
#define subgroup_shuffle(v, lane) (sub_group_barrier(0), sub_group_shuffle((v) + 0, lane))
#define subgroup_shuffle_xor(v, mask) (sub_group_barrier(0), sub_group_shuffle_xor((v) + 0, mask))
#elif defined(TLBENCH_SUBGROUPS) /* NVIDIA's compiler has no subgroup functions, but takes PTX */
#define TL_SHUFFLE(mode, v, with) \
    ({ \
        union { __typeof__((v) + 0) tl_value; uint tl_words[2]; } tl_bits = {v}; \
        TL_UNROLL for (int tl_i = 0; tl_i < sizeof(tl_bits.tl_value) / 4; tl_i++) \
            tl_bits.tl_words[tl_i] = tl_shuffle_##mode(tl_bits.tl_words[tl_i], with); \
        tl_bits.tl_value; \
    })
#define TL_SHUFFLE_WORD(mode) \
    TL_FUNCTION __attribute__((always_inline)) uint tl_shuffle_##mode(uint word, int with) { \
        __asm__ volatile("shfl.sync." #mode ".b32 %0, %0, %1, 31, -1;" : "+r"(word) : "r"(with)); \
        return word; \
    }
TL_SHUFFLE_WORD(idx)
TL_SHUFFLE_WORD(bfly)
#define subgroup_shuffle(v, lane) TL_SHUFFLE(idx, v, lane)
#define subgroup_shuffle_xor(v, mask) TL_SHUFFLE(bfly, v, mask)
#endif
