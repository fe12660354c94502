/* AMD's matrix instructions, MFMA and WMMA, made of shuffles. All lanes must take part. */
namespace __sim {

/* How the k-th element is read from what a lane holds of A or B. */
template <class T> struct stored_as {
    static constexpr int BITS = width<T>;
    template <class V> static __SIM auto at(V held, int k) {
        if constexpr (sizeof(V) == sizeof(T)) return as<T>(held);
        else return T(as<vec<T, sizeof(V) / sizeof(T)>>(held)[k]);
    }
};
struct stored_as_bf16 : stored_as<u16> {
    template <class V> static __SIM float at(V held, int k) {
        return __uint_as_float(u32(stored_as<u16>::at(held, k)) << 16);
    }
};
template <bool IS_E5M2> struct stored_as_fp8 : stored_as<u8> {
    template <class V> static __SIM float at(V held, int k) {
        return fp8_format{IS_E5M2, true}.decode(stored_as<u8>::at(held, k));
    }
};
struct stored_as_bytes : stored_as<u8> {
    bool is_signed;
    template <class V> __SIM int at(V held, int k) const {
        u8 byte = stored_as<u8>::at(held, k);
        return is_signed ? (signed char)byte : byte;
    }
};
typedef stored_as<float> stored_f32;
typedef stored_as<double> stored_f64;
typedef stored_as<_Float16> stored_f16;
typedef stored_as<signed char> stored_i8;
typedef stored_as_bf16 stored_bf16;
typedef stored_as_fp8<false> stored_fp8;
typedef stored_as_fp8<true> stored_bf8;

template <class Sum, class A, class B, class V, class W>
__SIM Sum add_products(Sum sum, A from_a, V a, B from_b, W b) {
    __SIM_UNROLL for (int k = 0; k < width<V> / A::BITS; k++)
        sum += Sum(from_a.at(a, k)) * Sum(from_b.at(b, k));
    return sum;
}

/* The lane whose B stands in for that of `lane`, by the instruction's last argument. */
__SIM u32 lane_of_b(u32 lane, int pattern) {
    return pattern == 0 ? lane : pattern < 3 ? lane % 32 + 32 * (pattern - 1)
         : pattern == 3 ? (lane + 16) % 64 : lane % 16 + 16 * (pattern - 4);
}

/* BLOCKS products of SIDE x SIDE. Lanes come in groups of SIDE, with a row of A and a column of B
 * each. The groups hold either a block each or a share of k. */
template <int SIDE, int BLOCKS, class A, class B, class V, class W, class C>
__SIM C mfma(V a, W b, C c, int sharing, int shared_block, int pattern) {
    if (__sim::wavefront() != 64)
        __SIM_LACKS("MFMA instructions in wavefronts of 32 lanes");
    constexpr int GROUPS = 64 / SIDE, ITEMS = SIDE * SIDE * BLOCKS / 64, EACH = ITEMS / BLOCKS;
    u32 group = lane() / SIDE, column = lane() % SIDE;
    meet();
    _Pragma("nounroll") for (int share = 0; share < GROUPS / BLOCKS; share++) {
        __SIM_UNROLL for (int i = 0; i < ITEMS; i++) {
            constexpr int PER_BLOCK = SIDE == 4 ? 4 : EACH;
            u32 block = SIDE == 4 ? group : i / PER_BLOCK, item = i % PER_BLOCK;
            u32 row = SIDE == 4 ? i : sizeof(c[0]) == 8 ? 4 * i + group : item % 4 + 4 * (group + GROUPS * (item / 4));
            u32 block_of_a = (block & -(1 << sharing)) + shared_block;
            c[i] = add_products(+c[i], A(), shuffle(a, row + SIDE * (block_of_a + share)), B(),
                                shuffle(b, lane_of_b(column + SIDE * (block + share), pattern)));
        }
    }
    return c;
}

/* On RDNA 3 a lane holds a whole row of A and column of B, and the rows of the result alternate
 * between the groups of 16 lanes. On RDNA 4 each half of the wavefront has half of k, and 8 rows. */
template <int LANES, bool IS_RDNA4, class Sum, class A, class V, class W>
__SIM Sum wmma_item(int i, Sum sum, A from_a, V a, A from_b, W b) {
    if (__sim::wavefront() != LANES)
        __SIM_LACKS("WMMA instructions for wavefronts of another width");
    u32 group = lane() / 16;
    meet();
    if constexpr (!IS_RDNA4)
        return add_products(sum, from_a, shuffle(a, LANES / 16 * i + group + 16 * group), from_b, b);
    __SIM_UNROLL for (int half = 0; half < 32; half += 16)
        sum = add_products(sum, from_a, shuffle(a, half + 8 * group + i), from_b, shuffle(b, half + lane() % 16));
    return sum;
}
} // namespace __sim

#define __SIM_MFMA_OF(name, SIDE, BLOCKS, A, B, ...) \
    template <class V, class W, class C> \
    __SIM C __SIM_GCN(mfma_##name)(V a, W b, C c, int sharing, int block, int pattern) { \
        return __sim::mfma<SIDE, BLOCKS, __sim::stored_##A, __sim::stored_##B>( \
            __VA_ARGS__(a), __VA_ARGS__(b), c, sharing, block, pattern); \
    }
#define __SIM_MFMA(name, SIDE, BLOCKS, A, ...) __SIM_MFMA_OF(name, SIDE, BLOCKS, A, A, __VA_ARGS__)
#define __SIM_MFMA_FP8(A, B) \
    __SIM_MFMA_OF(f32_16x16x32_##A##_##B, 16, 1, A, B, long) __SIM_MFMA_OF(f32_32x32x16_##A##_##B, 32, 1, A, B, long)
/* The shapes for a type of which a lane holds K elements. */
#define __SIM_MFMA_SHAPES(result, K, K2, K4, suffix, ...) \
    __SIM_MFMA(result##_4x4x##K##suffix, 4, 16, __VA_ARGS__) \
    __SIM_MFMA(result##_16x16x##K##suffix, 16, 4, __VA_ARGS__) \
    __SIM_MFMA(result##_32x32x##K##suffix, 32, 2, __VA_ARGS__) \
    __SIM_MFMA(result##_32x32x##K2##suffix, 32, 1, __VA_ARGS__) \
    __SIM_MFMA(result##_16x16x##K4##suffix, 16, 1, __VA_ARGS__)
__SIM_MFMA_SHAPES(f32, 1, 2, 4, f32, f32, float)
__SIM_MFMA_SHAPES(f32, 4, 8, 16, f16, f16, )
__SIM_MFMA_SHAPES(f32, 2, 4, 8, bf16, bf16, )
__SIM_MFMA_SHAPES(f32, 4, 8, 16, bf16_1k, bf16, )
__SIM_MFMA_SHAPES(i32, 4, 8, 16, i8, i8, int)
__SIM_MFMA(f64_16x16x4f64, 16, 1, f64, double)
__SIM_MFMA(i32_16x16x32_i8, 16, 1, i8, long) __SIM_MFMA(i32_32x32x16_i8, 32, 1, i8, long)
__SIM_MFMA(f32_16x16x32_f16, 16, 1, f16, ) __SIM_MFMA(f32_32x32x16_f16, 32, 1, f16, )
__SIM_MFMA(f32_16x16x32_bf16, 16, 1, bf16, ) __SIM_MFMA(f32_32x32x16_bf16, 32, 1, bf16, )
__SIM_MFMA_FP8(fp8, fp8) __SIM_MFMA_FP8(fp8, bf8) __SIM_MFMA_FP8(bf8, fp8) __SIM_MFMA_FP8(bf8, bf8)

#define __SIM_WMMA_F32(A, suffix, LANES, IS_RDNA4) \
    template <class V, class W, class C> __SIM C __SIM_GCN(wmma_f32_16x16x16_##A##_##suffix)(V a, W b, C c) { \
        __sim::stored_##A from; \
        __SIM_UNROLL for (int i = 0; i < 256 / LANES; i++) \
            c[i] = __sim::wmma_item<LANES, IS_RDNA4, float>(i, c[i], from, a, from, b); \
        return c; \
    }
#define __SIM_WMMA(suffix, LANES, IS_RDNA4) \
    __SIM_WMMA_F32(f16, suffix, LANES, IS_RDNA4) __SIM_WMMA_F32(bf16, suffix, LANES, IS_RDNA4) \
    template <class V, class W, class C> \
    __SIM C __SIM_GCN(wmma_f16_16x16x16_f16_##suffix)(V a, W b, C c, bool high = false) { \
        __sim::stored_f16 from; \
        __SIM_UNROLL for (int i = 0; i < 256 / LANES; i++) { \
            int at = IS_RDNA4 ? i : 2 * i + high; \
            c[at] = __sim::wmma_item<LANES, IS_RDNA4, float>(i, c[at], from, a, from, b); \
        } \
        return c; \
    } \
    template <class V, class W, class C> \
    __SIM C __SIM_GCN(wmma_i32_16x16x16_iu8_##suffix)(bool a_signed, V a, bool b_signed, W b, C c, bool clamps) { \
        __sim::stored_as_bytes from_a{{}, a_signed}, from_b{{}, b_signed}; \
        __SIM_UNROLL for (int i = 0; i < 256 / LANES; i++) { \
            __sim::s64 exact = __sim::wmma_item<LANES, IS_RDNA4, int>(i, 0, from_a, a, from_b, b); \
            c[i] = clamps ? __sim::saturate<int>(exact + c[i]) : int(exact + c[i]); \
        } \
        return c; \
    }
__SIM_WMMA(w32, 32, false) __SIM_WMMA(w64, 64, false) __SIM_WMMA(w32_gfx12, 32, true)
