/* The floats of 8 and 4 bits, in any language. They saturate, as NVIDIA's conversions do. */
TL_FUNCTION float tl_from_code(uint code, int bits, int mantissa, int bias) {
    uint size = code & ((1u << (bits - 1)) - 1u), sign_bit = ((code >> (bits - 1)) & 1u) << 31;
    float subnormal = float(size) * float_from_bits(uint(128 - bias - mantissa) << 23);
    uint normal = (size << (23 - mantissa)) + (uint(127 - bias) << 23);
    return float_from_bits(sign_bit | (size < (1u << mantissa) ? float_bits(subnormal) : normal));
}
TL_FUNCTION uint tl_to_code(float value, int bits, int mantissa, int bias, uint largest) {
    uint word = float_bits(value), digits = (word & 0x7fffffu) | 0x800000u;
    int octaves = int((word >> 23) & 255u) - (128 - bias);
    int dropped = min(23 - mantissa + max(-octaves, 0), 30);
    uint rounded = (digits + (1u << (dropped - 1)) - 1u + ((digits >> dropped) & 1u)) >> dropped;
    return ((word >> 31) << (bits - 1)) | min((uint(max(octaves, 0)) << mantissa) + rounded, largest);
}
#define tl_is_nan(value) ((float_bits(value) & 0x7fffffffu) > 0x7f800000u)

TL_FUNCTION float tl_from_f8e4m3(uint code) {
    return (code & 0x7fu) == 0x7fu ? float_from_bits(0x7fc00000u) : tl_from_code(code, 8, 3, 7);
}
TL_FUNCTION uint tl_to_f8e4m3(float value) {
    return tl_is_nan(value) ? 0x7fu : tl_to_code(value, 8, 3, 7, 0x7eu);
}

TL_FUNCTION float tl_from_f8e5m2(uint code) {
    uint special = ((code & 0x80u) << 24) | ((code & 3u) == 0u ? 0x7f800000u : 0x7fc00000u);
    return (code & 0x7cu) == 0x7cu ? float_from_bits(special) : tl_from_code(code, 8, 2, 15);
}
TL_FUNCTION uint tl_to_f8e5m2(float value) {
    bool infinite = (float_bits(value) & 0x7fffffffu) == 0x7f800000u;
    return tl_is_nan(value) ? 0x7fu : tl_to_code(value, 8, 2, 15, infinite ? 0x7cu : 0x7bu);
}

TL_FUNCTION float tl_from_f4e2m1(uint code) { return tl_from_code(code, 4, 1, 1); }
TL_FUNCTION uint tl_to_f4e2m1(float value) {
    return tl_is_nan(value) ? 0u : tl_to_code(value, 4, 1, 1, 7u);
}

/* Its least value, 2^-127, is a subnormal float. */
TL_FUNCTION float tl_from_e8m0(uint code) {
    uint exponent = code & 255u;
    return float_from_bits(exponent == 255u ? 0x7fc00000u : max(exponent << 23, 0x400000u));
}
TL_FUNCTION uint tl_to_e8m0(float value) {
    uint word = float_bits(value);
    return word == 0u || word > 0x7f800000u ? 255u : word < 0x600000u ? 0u : (word + 0x400000u) >> 23;
}

#define f8e4m3_bits(x) tl_to_f8e4m3(float(x))
#define f8e5m2_bits(x) tl_to_f8e5m2(float(x))
#define f4e2m1_bits(x) tl_to_f4e2m1(float(x))
#define e8m0_bits(x) tl_to_e8m0(float(x))
#define f8e4m3_from_bits(u) tl_from_f8e4m3(uint(u))
#define f8e5m2_from_bits(u) tl_from_f8e5m2(uint(u))
#define f4e2m1_from_bits(u) tl_from_f4e2m1(uint(u))
#define e8m0_from_bits(u) tl_from_e8m0(uint(u))

/* Small integers and bool, from and to the low bits of a word. */
#define tl_from_i4(code) (int(((code) & 15u) ^ 8u) - 8)
#define tl_from_u4(code) int((code) & 15u)
#define tl_from_i16(code) (int(((code) & 0xffffu) ^ 0x8000u) - 0x8000)
#define tl_from_u16(code) int((code) & 0xffffu)
#define tl_from_bool(code) (((code) & 255u) != 0u)
#define tl_to_bool(value) ((value) ? 1u : 0u)

/* Four elements of `bits` each, the first in a word's lowest. */
#define TL_UNPACK4(from, word, bits) \
    float4(from(word), from((word) >> bits), from((word) >> (2 * bits)), from((word) >> (3 * bits)))
#define TL_PACK4(to, v, bits) \
    (to((v).x) | (to((v).y) << bits) | (to((v).z) << (2 * bits)) | (to((v).w) << (3 * bits)))
