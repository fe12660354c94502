/* Buffers of the types in codes.inc, and of 64-bit integers, as glsl_buffers.inc describes them. */
#define TL_READ_CODES(b, q, bits, value, from) \
    TL_WORDS(b, q, uint) \
    uint tl_load32_##b(int tl_i) { return tl_words_##b[tl_i >> 2]; } \
    uint tl_load16_##b(int tl_i) { return (tl_load32_##b(tl_i) >> (8 * (tl_i & 2))) & 0xffffu; } \
    uint tl_codes_##b(int tl_i) { \
        return tl_words_##b[uint(tl_i) / (32u / bits)] >> ((uint(tl_i) * bits) & 31u); \
    } \
    value tl_load_##b(int tl_i) { return from(tl_codes_##b(tl_i)); }
#define TL_READ_FLOATS(b, q, bits, from) \
    TL_READ_CODES(b, q, bits, float, from) \
    vec4 tl_load4_##b(int tl_i) { \
        uint tl_word = tl_codes_##b(tl_i); \
        return TL_UNPACK4(from, tl_word, bits); \
    }

#define TL_WRITE_CODES(b, value, to) \
    void tl_store_##b(int tl_i, value tl_v) { tl_put_##b(tl_i, to(tl_v)); } \
    void tl_store32_##b(int tl_i, uint tl_v) { tl_words_##b[tl_i >> 2] = tl_v; }
#define TL_WRITE_BYTE_CODES(b, q, value, to) \
    TL_PUT(b, q, uint8_t, 8u) \
    TL_WRITE_CODES(b, value, to) \
    void tl_store16_##b(int tl_i, uint tl_v) { \
        tl_put_##b(tl_i, tl_v); \
        tl_put_##b(tl_i + 1, tl_v >> 8); \
    }
#define TL_WRITE_BYTE_FLOATS(b, q, narrow, to) \
    TL_WRITE_BYTE_CODES(b, q, real, narrow) \
    void tl_store4_##b(int tl_i, vec4 tl_v) { tl_store32_##b(tl_i, TL_PACK4(to, tl_v, 8)); }
#define TL_WRITE_NIBBLES(b, value, to) \
    TL_PUT_IN_WORD(b, 4u) \
    TL_WRITE_CODES(b, value, to) \
    void tl_store16_##b(int tl_i, uint tl_v) { \
        atomicAnd(tl_words_##b[tl_i >> 2], ~(0xffffu << (8 * (tl_i & 2)))); \
        atomicOr(tl_words_##b[tl_i >> 2], (tl_v & 0xffffu) << (8 * (tl_i & 2))); \
    }

#define TL_READ_f8e4m3(b, q) TL_READ_FLOATS(b, q, 8u, tl_from_f8e4m3) TL_READ_WORDS(b, q, 8u)
#define TL_READ_f8e5m2(b, q) TL_READ_FLOATS(b, q, 8u, tl_from_f8e5m2) TL_READ_WORDS(b, q, 8u)
#define TL_READ_e8m0(b, q) TL_READ_FLOATS(b, q, 8u, tl_from_e8m0) TL_READ_WORDS(b, q, 8u)
#define TL_READ_f4e2m1(b, q) TL_READ_FLOATS(b, q, 4u, tl_from_f4e2m1)
#define TL_READ_i4(b, q) TL_READ_CODES(b, q, 4u, int, tl_from_i4)
#define TL_READ_u4(b, q) TL_READ_CODES(b, q, 4u, int, tl_from_u4)
#define TL_READ_i16(b, q) TL_READ_CODES(b, q, 16u, int, tl_from_i16)
#define TL_READ_u16(b, q) TL_READ_CODES(b, q, 16u, int, tl_from_u16)
#define TL_READ_bool(b, q) TL_READ_CODES(b, q, 8u, bool, tl_from_bool)

#define TL_WRITE_f8e4m3(b, q) TL_WRITE_BYTE_FLOATS(b, q, f8e4m3_bits, tl_to_f8e4m3)
#define TL_WRITE_f8e5m2(b, q) TL_WRITE_BYTE_FLOATS(b, q, f8e5m2_bits, tl_to_f8e5m2)
#define TL_WRITE_e8m0(b, q) TL_WRITE_BYTE_FLOATS(b, q, e8m0_bits, tl_to_e8m0)
#define TL_WRITE_f4e2m1(b, q) \
    TL_WRITE_NIBBLES(b, real, f4e2m1_bits) \
    void tl_store4_##b(int tl_i, vec4 tl_v) { \
        tl_store16_##b(tl_i >> 1, TL_PACK4(tl_to_f4e2m1, tl_v, 4)); \
    }
#define TL_WRITE_i4(b, q) TL_WRITE_NIBBLES(b, uint, uint)
#define TL_WRITE_u4(b, q) TL_WRITE_NIBBLES(b, uint, uint)
#define TL_WRITE_i16(b, q) TL_PUT16(b, q, false) TL_WRITE_CODES(b, uint, uint)
#define TL_WRITE_u16(b, q) TL_WRITE_i16(b, q)
#define TL_WRITE_bool(b, q) TL_WRITE_BYTE_CODES(b, q, bool, tl_to_bool)

#define load_high(b, i) TL_JOIN(tl_words_, b)[int(i)].y
#define store_halves(b, i, low, high) (TL_JOIN(tl_words_, b)[int(i)] = uvec2(low, high))
#define TL_READ_HALVES(b, q, value) \
    TL_WORDS(b, q, uvec2) \
    value tl_load_##b(int tl_i) { return value(tl_words_##b[tl_i].x); }
#define TL_READ_i64(b, q) TL_READ_HALVES(b, q, int)
#define TL_READ_u64(b, q) TL_READ_HALVES(b, q, uint)
#define TL_WRITE_i64(b, q) \
    void tl_store_##b(int tl_i, int tl_v) { tl_words_##b[tl_i] = uvec2(tl_v, tl_v >> 31); }
#define TL_WRITE_u64(b, q) \
    void tl_store_##b(int tl_i, uint tl_v) { tl_words_##b[tl_i] = uvec2(tl_v, 0); }
