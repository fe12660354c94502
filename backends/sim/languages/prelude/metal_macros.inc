/* The macros that a Metal source sees while it is preprocessed. The library's declarations come
 * later, from metal.inc, so all of Metal's own headers are empty files. */
#undef __NVPTX__
#undef __PTX__
#undef __CUDA_ARCH__
#define __METAL__ 1
#define __METAL_MACOS__ 1
#define __METAL_FAST_MATH__ 1
#define __METAL_PRECISE_MATH__ 0
#define __METAL_MAYBE_FAST_MATH__ 1
#if __METAL_VERSION__ >= 310
#define __HAVE_BFLOAT__ 1
#endif
#define METAL_FUNC inline
#define NULL nullptr
#define assert(...) ((void)0)
#define is_function_constant_defined(name) (::metal::bool_constant<__builtin_constant_p(name)>::value)

#define CHAR_BIT 8
#define SCHAR_MAX 127
#define SCHAR_MIN (-128)
#define CHAR_MAX SCHAR_MAX
#define CHAR_MIN SCHAR_MIN
#define UCHAR_MAX 255
#define SHRT_MAX 32767
#define SHRT_MIN (-32768)
#define USHRT_MAX 65535
#define INT_MAX 2147483647
#define INT_MIN (-INT_MAX - 1)
#define UINT_MAX 4294967295U
#define LONG_MAX 9223372036854775807L
#define LONG_MIN (-LONG_MAX - 1)
#define ULONG_MAX 18446744073709551615UL

#define INFINITY __builtin_inff()
#define NAN __builtin_nanf("")
#define FP_ILOGB0 INT_MIN
#define FP_ILOGBNAN INT_MAX

#define FLT_DIG 6
#define FLT_MANT_DIG 24
#define FLT_MAX_10_EXP 38
#define FLT_MAX_EXP 128
#define FLT_MIN_10_EXP (-37)
#define FLT_MIN_EXP (-125)
#define FLT_RADIX 2
#define FLT_MAX 0x1.fffffep127f
#define FLT_MIN 0x1p-126f
#define FLT_EPSILON 0x1p-23f
#define MAXFLOAT FLT_MAX
#define HUGE_VALF INFINITY

#define HALF_DIG 3
#define HALF_MANT_DIG 11
#define HALF_MAX_10_EXP 4
#define HALF_MAX_EXP 16
#define HALF_MIN_10_EXP (-4)
#define HALF_MIN_EXP (-13)
#define HALF_RADIX 2
#define HALF_MAX 0x1.ffcp15h
#define HALF_MIN 0x1p-14h
#define HALF_EPSILON 0x1p-10h
#define MAXHALF HALF_MAX
#define HUGE_VALH half(INFINITY)

#define BFLT_MAX 0x1.fep127bf
#define BFLT_MIN 0x1p-126bf
#define BFLT_EPSILON 0x1p-7bf
#define MAXBFLOAT BFLT_MAX
#define HUGE_VALBF bfloat(INFINITY)

#define M_E_F 2.718281828459f
#define M_E_H half(M_E_F)
#define M_E_BF bfloat(M_E_F)
#define M_LOG2E_F 1.442695040889f
#define M_LOG2E_H half(M_LOG2E_F)
#define M_LOG2E_BF bfloat(M_LOG2E_F)
#define M_LOG10E_F 0.434294481903f
#define M_LOG10E_H half(M_LOG10E_F)
#define M_LOG10E_BF bfloat(M_LOG10E_F)
#define M_LN2_F 0.693147180560f
#define M_LN2_H half(M_LN2_F)
#define M_LN2_BF bfloat(M_LN2_F)
#define M_LN10_F 2.302585092994f
#define M_LN10_H half(M_LN10_F)
#define M_LN10_BF bfloat(M_LN10_F)
#define M_PI_F 3.141592653590f
#define M_PI_H half(M_PI_F)
#define M_PI_BF bfloat(M_PI_F)
#define M_PI_2_F 1.570796326795f
#define M_PI_2_H half(M_PI_2_F)
#define M_PI_2_BF bfloat(M_PI_2_F)
#define M_PI_4_F 0.785398163397f
#define M_PI_4_H half(M_PI_4_F)
#define M_PI_4_BF bfloat(M_PI_4_F)
#define M_1_PI_F 0.318309886184f
#define M_1_PI_H half(M_1_PI_F)
#define M_1_PI_BF bfloat(M_1_PI_F)
#define M_2_PI_F 0.636619772368f
#define M_2_PI_H half(M_2_PI_F)
#define M_2_PI_BF bfloat(M_2_PI_F)
#define M_2_SQRTPI_F 1.128379167096f
#define M_2_SQRTPI_H half(M_2_SQRTPI_F)
#define M_2_SQRTPI_BF bfloat(M_2_SQRTPI_F)
#define M_SQRT2_F 1.414213562373f
#define M_SQRT2_H half(M_SQRT2_F)
#define M_SQRT2_BF bfloat(M_SQRT2_F)
#define M_SQRT1_2_F 0.707106781187f
#define M_SQRT1_2_H half(M_SQRT1_2_F)
#define M_SQRT1_2_BF bfloat(M_SQRT1_2_F)
