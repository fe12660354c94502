/* Buffer access in CUDA, HIP and OpenCL. The translator defines tl_type_of_NAME for each buffer. */
#define TL_STORED_f32 float
#define TL_STORED_f64 double
#define TL_STORED_f16 unsigned short
#define TL_STORED_bf16 unsigned short
#define TL_STORED_i8 signed char
#define TL_STORED_u8 unsigned char
#define TL_STORED_i32 int
#define TL_STORED_u32 uint

#define TL_BY_TYPE(action, b) TL_JOIN(action, TL_JOIN(tl_type_of_, b))
#define load(b, i) TL_BY_TYPE(tl_load_, b)(b, i)
#define store(b, i, v) TL_BY_TYPE(tl_store_, b)(b, i, v)
#define load4(b, i) TL_BY_TYPE(tl_load4_, b)(b, i)
#define store4(b, i, v) TL_BY_TYPE(tl_store4_, b)(b, i, v)
#define atomic_add(b, i, v) TL_BY_TYPE(tl_atomic_add_, b)(b, i, v)

#define TL_ACCESS(type, stored, value, loading, storing) \
    TL_FUNCTION value tl_load_tl_##type(TL_GLOBAL const stored *b, int i) { return loading; } \
    TL_FUNCTION void tl_store_tl_##type(TL_GLOBAL stored *b, int i, value v) { storing; }
#define TL_ACCESS4(type, stored, vector, loading, storing) \
    TL_FUNCTION vector tl_load4_tl_##type(TL_GLOBAL const stored *b, int i) { return loading; } \
    TL_FUNCTION void tl_store4_tl_##type(TL_GLOBAL stored *b, int i, vector v) { storing; }
#define TL_READ_AS(type, b, i) (*(TL_GLOBAL const type *)((b) + (i)))
#define TL_WRITE_AS(type, b, i) (*(TL_GLOBAL type *)((b) + (i)))

#define load_piece(b, i) TL_READ_AS(tl_piece, b, i)
#define load_words(b, i) TL_READ_AS(tl_piece, b, i)
#define store_piece(b, i, p) ((void)(TL_WRITE_AS(tl_piece, b, i) = (p)))

#define TL_HALF_VECTORS(type, from) \
    TL_FUNCTION float4 tl_unpack_##type(tl_uint2 w) { \
        return float4(from(w.x), from(w.x >> 16), from(w.y), from(w.y >> 16)); \
    } \
    TL_FUNCTION tl_uint2 tl_pack_##type(float4 v) { \
        tl_uint2 w; \
        w.x = tl_pair_##type(v.x, v.y); \
        w.y = tl_pair_##type(v.z, v.w); \
        return w; \
    } \
    TL_ACCESS4(type, unsigned short, float4, tl_unpack_##type(TL_READ_AS(tl_uint2, b, i)), \
               TL_WRITE_AS(tl_uint2, b, i) = tl_pack_##type(v))

TL_ACCESS(f32, float, float, b[i], b[i] = v)
TL_ACCESS(bf16, unsigned short, float, tl_from_bf16(b[i]), b[i] = (unsigned short)tl_to_bf16(v))
TL_ACCESS(i8, signed char, int, b[i], b[i] = (signed char)v)
TL_ACCESS(u8, unsigned char, int, b[i], b[i] = (unsigned char)v)
TL_ACCESS(i32, int, int, b[i], b[i] = v)
TL_ACCESS(u32, uint, uint, b[i], b[i] = v)
TL_ACCESS4(f32, float, float4, TL_READ_AS(float4, b, i), TL_WRITE_AS(float4, b, i) = v)
TL_HALF_VECTORS(bf16, tl_from_bf16)

#ifdef TL_OPENCL
TL_ACCESS(f16, ushort, float, vload_half(0, (__global const half *)(b + i)),
          vstore_half_rte(v, 0, (__global half *)(b + i)))
#else
TL_ACCESS(f16, unsigned short, float, tl_from_f16(b[i]), b[i] = (unsigned short)tl_to_f16(v))
#endif
#if defined(TL_OPENCL) && TL_EMULATED /* on NVIDIA's cards these are slower than two words */
TL_ACCESS4(f16, ushort, float4, vloada_half4(0, (__global const half *)(b + i)),
           vstorea_half4_rte(v, 0, (__global half *)(b + i)))
#else
TL_HALF_VECTORS(f16, tl_from_f16)
#endif

#if TL_USES_F64
TL_ACCESS(f64, double, double, b[i], b[i] = v)
TL_ACCESS4(f64, double, tl_double4, TL_READ_AS(tl_double4, b, i), TL_WRITE_AS(tl_double4, b, i) = v)
#endif

typedef unsigned short TL_MAY_ALIAS tl_packed16;
typedef uint TL_MAY_ALIAS tl_packed32;
#define load_u16(b, i) uint(TL_READ_AS(tl_packed16, b, i))
#define load_u32(b, i) uint(TL_READ_AS(tl_packed32, b, i))
#define store_u16(b, i, v) ((void)(TL_WRITE_AS(tl_packed16, b, i) = (unsigned short)(v)))
#define store_u32(b, i, v) ((void)(TL_WRITE_AS(tl_packed32, b, i) = uint(v)))
