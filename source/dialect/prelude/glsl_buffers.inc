/* Buffer access in GLSL, whose functions cannot take a buffer. For each one the translator writes
 * TL_READ_type(name, qualifiers), and TL_WRITE_type if it is written. These declare views of its
 * binding and functions of its own. Narrow elements are always read from 32-bit words. */
#define load(b, i) TL_JOIN(tl_load_, b)(int(i))
#define store(b, i, v) TL_JOIN(tl_store_, b)(int(i), v)
#define load4(b, i) TL_JOIN(tl_load4_, b)(int(i))
#define store4(b, i, v) TL_JOIN(tl_store4_, b)(int(i), v)
#define load_piece(b, i) TL_JOIN(tl_pieces_, b)[int(i) >> 3]
#define store_piece(b, i, p) (load_piece(b, i) = (p))
#define load_words(b, i) TL_JOIN(tl_load128_, b)(int(i))
#define load_u16(b, i) TL_JOIN(tl_load16_, b)(int(i))
#define load_u32(b, i) TL_JOIN(tl_load32_, b)(int(i))
#define store_u16(b, i, v) TL_JOIN(tl_store16_, b)(int(i), uint(v))
#define store_u32(b, i, v) TL_JOIN(tl_store32_, b)(int(i), uint(v))
#define atomic_add(b, i, v) TL_JOIN(tl_atomic_add_, b)(int(i), v)

#define TL_WORDS(b, q, type) q buffer tl_words_of_##b { type tl_words_##b[]; };

#if TL_USES_VECTORS
#define TL_READ4(b, q, stored, vector, convert) \
    q buffer tl_vectors_of_##b { stored tl_vectors_##b[]; }; \
    vector tl_load4_##b(int tl_i) { return convert(tl_vectors_##b[tl_i >> 2]); }
#define TL_WRITE4(b, vector, convert) \
    void tl_store4_##b(int tl_i, vector tl_v) { tl_vectors_##b[tl_i >> 2] = convert(tl_v); }

vec4 tl_unpack_f16(uvec2 w) { return vec4(unpackHalf2x16(w.x), unpackHalf2x16(w.y)); }
vec4 tl_unpack_bf16(uvec2 w) {
    return uintBitsToFloat(uvec4(w.x << 16, w.x & 0xffff0000u, w.y << 16, w.y & 0xffff0000u));
}
uvec2 tl_pack_f16(vec4 v) { return uvec2(tl_pair_f16(v.x, v.y), tl_pair_f16(v.z, v.w)); }
uvec2 tl_pack_bf16(vec4 v) { return uvec2(tl_pair_bf16(v.x, v.y), tl_pair_bf16(v.z, v.w)); }
#else
#define TL_READ4(b, q, stored, vector, convert)
#define TL_WRITE4(b, vector, convert)
#endif

#if TL_USES_PIECES
#define TL_PIECES(b, q) q buffer tl_pieces_of_##b { uvec4 tl_pieces_##b[]; };
#else
#define TL_PIECES(b, q)
#endif

#if TL_USES_WORDS
#define TL_READ_WORDS(b, q, bits) \
    q buffer tl_fours_of_##b { uvec4 tl_fours_##b[]; }; \
    uvec4 tl_load128_##b(int tl_i) { return tl_fours_##b[uint(tl_i) / (128u / bits)]; }
#else
#define TL_READ_WORDS(b, q, bits)
#endif

/* tl_put_NAME stores the low bits of a value as element i. */
#define TL_PUT_IN_WORD(b, bits) TL_MERGE(tl_put_##b, b, bits)
#define TL_MERGE(name, b, bits) \
    void name(int tl_i, uint tl_v) { \
        uint tl_word = uint(tl_i) / (32u / bits), tl_shift = (uint(tl_i) * bits) & 31u; \
        uint tl_mask = ((1u << bits) - 1u) << tl_shift; \
        atomicAnd(tl_words_##b[tl_word], ~tl_mask); \
        atomicOr(tl_words_##b[tl_word], (tl_v << tl_shift) & tl_mask); \
    }
#if TL_NARROW_STORES
#define TL_PUT(b, q, type, bits) \
    q buffer tl_narrow_of_##b { type tl_narrow_##b[]; }; \
    void tl_put_##b(int tl_i, uint tl_v) { tl_narrow_##b[tl_i] = type(tl_v); }
#else
#define TL_PUT(b, q, type, bits) TL_PUT_IN_WORD(b, bits)
#endif
#if TL_WEBGPU_F16
/* WebGPU's only narrow type is f16, which no cast gives given bits. A conversion does, unless they
 * are those of a negative zero, a subnormal number, an infinity or a NaN. With `any`
 * it serves for those too. */
#define TL_PUT16(b, q, any) \
    TL_MERGE(tl_merge_##b, b, 16u) \
    q buffer tl_narrow_of_##b { float16_t tl_narrow_##b[]; }; \
    void tl_put_##b(int tl_i, uint tl_v) { \
        if (any || (tl_v & 0x7fffu) - 0x400u < 0x7800u || (tl_v & 0xffffu) == 0u) \
            tl_narrow_##b[tl_i] = float16_t(tl_from_f16(tl_v)); \
        else \
            tl_merge_##b(tl_i, tl_v); \
    }
#else
#define TL_PUT16(b, q, any) TL_PUT(b, q, uint16_t, 16u)
#endif

#define TL_READ_PLAIN(b, q, stored, value, convert) \
    TL_WORDS(b, q, stored) \
    value tl_load_##b(int tl_i) { return convert(tl_words_##b[tl_i]); }
#define TL_WRITE_PLAIN(b, value, convert) \
    void tl_store_##b(int tl_i, value tl_v) { tl_words_##b[tl_i] = convert(tl_v); }
#define TL_WRITE_INTEGER(b, type) \
    TL_WRITE_PLAIN(b, type, type) \
    type tl_atomic_add_##b(int tl_i, type tl_v) { return atomicAdd(tl_words_##b[tl_i], tl_v); }

#define TL_READ_i32(b, q) TL_READ_PLAIN(b, q, int, int, int) TL_READ_WORDS(b, q, 32u)
#define TL_WRITE_i32(b, q) TL_WRITE_INTEGER(b, int)
#define TL_READ_u32(b, q) TL_READ_PLAIN(b, q, uint, uint, uint) TL_READ_WORDS(b, q, 32u)
#define TL_WRITE_u32(b, q) TL_WRITE_INTEGER(b, uint)
#define TL_READ_f64(b, q) \
    TL_READ_PLAIN(b, q, double, double, double) TL_READ4(b, q, dvec4, dvec4, dvec4)
#define TL_WRITE_f64(b, q) TL_WRITE_PLAIN(b, double, double) TL_WRITE4(b, dvec4, dvec4)

/* Floats lie in a view of uints, the only type that can be compared and swapped. */
#define TL_READ_f32(b, q) \
    TL_READ_PLAIN(b, q, uint, float, uintBitsToFloat) TL_READ4(b, q, vec4, vec4, vec4)
#define TL_WRITE_f32(b, q) \
    TL_WRITE_PLAIN(b, real, float_bits) TL_WRITE4(b, vec4, vec4) TL_ADD_f32(b, q)
#ifdef TL_WEBGPU /* wgpu-native cannot read the result of a swap from SPIR-V */
#define TL_ADD_f32(b, q) \
    q buffer tl_floats_of_##b { float tl_floats_##b[]; }; \
    float tl_atomic_add_##b(int tl_i, float tl_v) { return atomicAdd(tl_floats_##b[tl_i], tl_v); }
#else
#define TL_ADD_f32(b, q) \
    float tl_atomic_add_##b(int tl_i, float tl_v) { \
        uint tl_seen = tl_words_##b[tl_i], tl_expected; \
        do { \
            tl_expected = tl_seen; \
            tl_seen = atomicCompSwap(tl_words_##b[tl_i], tl_expected, \
                                     floatBitsToUint(uintBitsToFloat(tl_expected) + tl_v)); \
        } while (tl_seen != tl_expected); \
        return uintBitsToFloat(tl_seen); \
    }
#endif

#define TL_READ_HALF(b, q, convert, unpack) \
    TL_WORDS(b, q, uint) \
    TL_READ4(b, q, uvec2, vec4, unpack) \
    TL_PIECES(b, q) \
    float tl_load_##b(int tl_i) { return convert(tl_words_##b[tl_i >> 1] >> (16 * (tl_i & 1))); }
#define TL_WRITE_HALF(b, convert, pack) \
    TL_WRITE4(b, vec4, pack) \
    void tl_store_##b(int tl_i, real tl_v) { tl_put_##b(tl_i, convert(float(tl_v))); }
#define TL_READ_f16(b, q) TL_READ_HALF(b, q, tl_from_f16, tl_unpack_f16)
#define TL_WRITE_f16(b, q) \
    TL_PUT16(b, q, bool(TL_WEBGPU_KEEPS_HALVES)) TL_WRITE_HALF(b, tl_to_f16, tl_pack_f16)
#define TL_READ_bf16(b, q) TL_READ_HALF(b, q, tl_from_bf16, tl_unpack_bf16)
#define TL_WRITE_bf16(b, q) TL_PUT16(b, q, false) TL_WRITE_HALF(b, tl_to_bf16, tl_pack_bf16)

#define TL_READ_BYTES(b, q, word) \
    TL_WORDS(b, q, uint) \
    TL_READ_WORDS(b, q, 8u) \
    uint tl_load32_##b(int tl_i) { return tl_words_##b[tl_i >> 2]; } \
    uint tl_load16_##b(int tl_i) { return (tl_load32_##b(tl_i) >> (8 * (tl_i & 2))) & 0xffffu; } \
    int tl_load_##b(int tl_i) { \
        return int(bitfieldExtract(word(tl_load32_##b(tl_i)), 8 * (tl_i & 3), 8)); \
    }
#define TL_WRITE_BYTES(b, q) \
    TL_PUT(b, q, uint8_t, 8u) \
    void tl_store_##b(int tl_i, uint tl_v) { tl_put_##b(tl_i, tl_v); } \
    void tl_store16_##b(int tl_i, uint tl_v) { \
        tl_put_##b(tl_i, tl_v); \
        tl_put_##b(tl_i + 1, tl_v >> 8); \
    } \
    void tl_store32_##b(int tl_i, uint tl_v) { tl_words_##b[tl_i >> 2] = tl_v; }
#define TL_READ_i8(b, q) TL_READ_BYTES(b, q, int)
#define TL_WRITE_i8(b, q) TL_WRITE_BYTES(b, q)
#define TL_READ_u8(b, q) TL_READ_BYTES(b, q, uint)
#define TL_WRITE_u8(b, q) TL_WRITE_BYTES(b, q)
