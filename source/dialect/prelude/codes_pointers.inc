/* Buffers of the types in codes.inc, and of 64-bit integers, in CUDA, HIP and OpenCL. */
#define TL_STORED_f8e4m3 unsigned char
#define TL_STORED_f8e5m2 unsigned char
#define TL_STORED_f4e2m1 unsigned char
#define TL_STORED_e8m0 unsigned char
#define TL_STORED_i4 unsigned char
#define TL_STORED_u4 unsigned char
#define TL_STORED_i16 short
#define TL_STORED_u16 unsigned short
#define TL_STORED_bool unsigned char
#define TL_STORED_i64 tl_uint2
#define TL_STORED_u64 tl_uint2

#define TL_BYTE_FLOAT(type) \
    TL_ACCESS(type, unsigned char, float, tl_from_##type(b[i]), b[i] = (unsigned char)tl_to_##type(v)) \
    TL_ACCESS4(type, unsigned char, float4, TL_UNPACK4(tl_from_##type, load_u32(b, i), 8), \
               store_u32(b, i, TL_PACK4(tl_to_##type, v, 8)))
TL_BYTE_FLOAT(f8e4m3)
TL_BYTE_FLOAT(f8e5m2)
TL_BYTE_FLOAT(e8m0)
TL_ACCESS(i16, short, int, b[i], b[i] = (short)v)
TL_ACCESS(u16, unsigned short, int, b[i], b[i] = (unsigned short)v)
TL_FUNCTION bool tl_load_tl_bool(TL_GLOBAL const unsigned char *b, int i) { return b[i] != 0; }
TL_FUNCTION void tl_store_tl_bool(TL_GLOBAL unsigned char *b, int i, bool v) { b[i] = v ? 1 : 0; }

/* Another thread may be storing the other half of the byte. */
TL_FUNCTION void tl_put_nibble(TL_GLOBAL unsigned char *b, int i, uint code) {
    TL_GLOBAL uint *word = (TL_GLOBAL uint *)b + (i >> 3);
    int shift = 4 * (i & 7);
#ifdef TL_OPENCL
    atomic_and(word, ~(15u << shift));
    atomic_or(word, (code & 15u) << shift);
#else
    atomicAnd(word, ~(15u << shift));
    atomicOr(word, (code & 15u) << shift);
#endif
}
#define TL_NIBBLE(b, i) (uint(b[i >> 1]) >> (4 * (i & 1)))
TL_ACCESS(f4e2m1, unsigned char, float, tl_from_f4e2m1(TL_NIBBLE(b, i)),
          tl_put_nibble(b, i, tl_to_f4e2m1(v)))
TL_ACCESS4(f4e2m1, unsigned char, float4, TL_UNPACK4(tl_from_f4e2m1, load_u16(b, i >> 1), 4),
           store_u16(b, i >> 1, TL_PACK4(tl_to_f4e2m1, v, 4)))
TL_ACCESS(i4, unsigned char, int, tl_from_i4(TL_NIBBLE(b, i)), tl_put_nibble(b, i, uint(v)))
TL_ACCESS(u4, unsigned char, int, tl_from_u4(TL_NIBBLE(b, i)), tl_put_nibble(b, i, uint(v)))

TL_FUNCTION void tl_store_halves(TL_GLOBAL tl_uint2 *b, int i, uint low, uint high) {
    tl_uint2 both;
    both.x = low;
    both.y = high;
    b[i] = both;
}
#define load_high(b, i) uint((b)[i].y)
#define store_halves(b, i, low, high) tl_store_halves(b, i, uint(low), uint(high))
TL_ACCESS(i64, tl_uint2, int, int(b[i].x), store_halves(b, i, v, v >> 31))
TL_ACCESS(u64, tl_uint2, uint, b[i].x, store_halves(b, i, v, 0))
