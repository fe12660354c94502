/* HIP's mathematical functions and intrinsics. Those that the C library has too are overloads for
 * the device, so the real <cmath> may follow. */
#include "clang_math.inc"

#define INFINITY (__builtin_inff ())
#define NAN (__builtin_nanf (""))
#define HUGE_VALF (__builtin_huge_valf ())
#define HUGE_VAL (__builtin_huge_val ())
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

/* As templates these cost nothing until they are used. T stands for each of float and double, and
 * `namef` is the first again. */
#define __SIM_LAZY template <class = void> __SIM_DEVICE
#define __SIM_FOR(S, name, params, ...) \
    template <class T = S> __SIM_DEVICE auto name params { return __VA_ARGS__; }
#define __SIM_MATH(name, params, ...) \
    __SIM_FOR(float, name##f, params(float), __VA_ARGS__) \
    __SIM_FOR(float, name, params(float), __VA_ARGS__) \
    __SIM_FOR(double, name, params(double), __VA_ARGS__)
#define __SIM_X(S) (S x)
#define __SIM_XY(S) (S x, S y)
#define __SIM_XYZ(S) (S x, S y, S z)
#define __SIM_XN(S) (S x, int n)

/* The C library's must be no templates, or a host function of the same name would win. */
#define __SIM_STANDARD(R, name, params, ...) \
    __SIM_DEVICE R(float) name##f params(float) { typedef float T; return __VA_ARGS__; } \
    __SIM_DEVICE R(double) name params(double) { typedef double T; return __VA_ARGS__; } \
    __SIM_DEVICE R(float) name params(float) { typedef float T; return __VA_ARGS__; } \
    namespace std { using ::name; using ::name##f; }
#define __SIM_SAME(S) S
#define __SIM_INT(S) int
#define __SIM_LONG(S) long
#define __SIM_LONGER(S) long long
#define __SIM_VOID(S) void
#define __SIM_X_INT(S) (S x, int *p)
#define __SIM_X_OUT(S) (S x, S *p)
#define __SIM_X_OUTS(S) (S x, S *s, S *c)
#define __SIM_XY_INT(S) (S x, S y, int *p)
/* Integers and mixed arguments are promoted. */
#define __SIM_OF_ONE(name) \
    template <class T, __sim::when<__is_integral(T)> = 0> __SIM_DEVICE double name(T x) { \
        return __sim::name<__sim::either<true, double, T>>(x); \
    } \
    __SIM_STANDARD(__SIM_SAME, name, __SIM_X, __sim::name(x))
#define __SIM_OF_TWO(name) \
    template <class A, class B, __sim::when<__is_arithmetic(A) && __is_arithmetic(B)> = 0> \
    __SIM_DEVICE auto name(A x, B y) { \
        typedef __sim::either<__is_same(decltype(x + y), float), float, double> T; \
        return __sim::name(T(x), T(y)); \
    } \
    __SIM_STANDARD(__SIM_SAME, name, __SIM_XY, __sim::name(x, y))

__SIM_EACH_UNARY(__SIM_OF_ONE) __SIM_EACH_NATIVE_UNARY(__SIM_OF_ONE)
__SIM_EACH_BINARY(__SIM_OF_TWO) __SIM_EACH_NATIVE_BINARY(__SIM_OF_TWO)
__SIM_OF_TWO(copysign) __SIM_OF_TWO(fdim) __SIM_OF_TWO(nextafter)
__SIM_STANDARD(__SIM_SAME, fma, __SIM_XYZ, __sim::fma(x, y, z))
__SIM_STANDARD(__SIM_SAME, nearbyint, __SIM_X, rint(x))
__SIM_STANDARD(__SIM_SAME, ldexp, __SIM_XN, __sim::ldexp(x, n))
__SIM_STANDARD(__SIM_SAME, scalbn, __SIM_XN, ldexp(x, n))
__SIM_STANDARD(__SIM_SAME, frexp, __SIM_X_INT, __sim::frexp(x, p))
__SIM_STANDARD(__SIM_SAME, modf, __SIM_X_OUT, __sim::modf(x, p))
__SIM_STANDARD(__SIM_SAME, remquo, __SIM_XY_INT, __sim::remquo(x, y, p))
__SIM_STANDARD(__SIM_INT, ilogb, __SIM_X, __sim::ilogb(x))
__SIM_STANDARD(__SIM_LONG, lrint, __SIM_X, rint(x))
__SIM_STANDARD(__SIM_LONG, lround, __SIM_X, round(x))
__SIM_STANDARD(__SIM_LONGER, llrint, __SIM_X, rint(x))
__SIM_STANDARD(__SIM_LONGER, llround, __SIM_X, round(x))
__SIM_STANDARD(__SIM_VOID, sincos, __SIM_X_OUTS, void((*s = sin(x), *c = cos(x))))
__SIM_DEVICE float nanf(const char *) { return NAN; }
__SIM_DEVICE double nan(const char *) { return NAN; }

#define __SIM_TEST(name, ...) \
    __SIM_DEVICE bool name(float x) { return __VA_ARGS__; } \
    __SIM_DEVICE bool name(double x) { return __VA_ARGS__; } \
    namespace std { using ::name; }
__SIM_TEST(isnan, x != x) __SIM_TEST(isinf, __builtin_isinf(x))
__SIM_TEST(isfinite, __builtin_isfinite(x)) __SIM_TEST(isnormal, __builtin_isnormal(x))
__SIM_TEST(signbit, __sim::has_sign(x))

__SIM_DEVICE int abs(int x) { return x < 0 ? -x : x; }
__SIM_DEVICE long abs(long x) { return x < 0 ? -x : x; }
__SIM_DEVICE long long abs(long long x) { return x < 0 ? -x : x; }
__SIM_DEVICE float abs(float x) { return fabs(x); }
__SIM_DEVICE double abs(double x) { return fabs(x); }
__SIM_DEVICE long labs(long x) { return abs(x); }
__SIM_DEVICE long long llabs(long long x) { return abs(x); }
namespace std { using ::abs; }

__SIM_MATH(rsqrt, __SIM_X, __sim::rsqrt<T>(x))
__SIM_MATH(rcbrt, __SIM_X, 1 / __sim::cbrt<T>(x))
__SIM_MATH(rhypot, __SIM_XY, 1 / __sim::hypot<T>(x, y))
__SIM_MATH(norm3d, __SIM_XYZ, __sim::hypot<T>(__sim::hypot<T>(x, y), z))
__SIM_MATH(rnorm3d, __SIM_XYZ, 1 / __sim::hypot<T>(__sim::hypot<T>(x, y), z))
__SIM_MATH(sinpi, __SIM_X, __sim::sinpi<T>(x))
__SIM_MATH(cospi, __SIM_X, __sim::cospi<T>(x))
__SIM_MATH(sincospi, __SIM_X_OUTS, void((*s = __sim::sinpi<T>(x), *c = __sim::cospi<T>(x))))
__SIM_MATH(normcdf, __SIM_X, T(__sim::erfc<double>(T(x) * -M_SQRT1_2) / 2))
__SIM_MATH(powi, __SIM_XN, T(__sim::pow<double>(T(x), n)))
#define __SIM_MISSING(name) \
    __SIM_LAZY double name(double, double = 0) { __SIM_LACKS(#name); return 0; } \
    __SIM_LAZY float name##f(float, float = 0) { __SIM_LACKS(#name); return 0; }
__SIM_MISSING(erfinv) __SIM_MISSING(erfcinv) __SIM_MISSING(erfcx) __SIM_MISSING(normcdfinv)
__SIM_MISSING(cyl_bessel_i0) __SIM_MISSING(cyl_bessel_i1)

#define __SIM_EXTREME(name, real, ...) \
    template <class A, class B, __sim::when<__sim::is_number<A> && __sim::is_number<B>> = 0> \
    __SIM auto name(A a, B b) { \
        typedef __sim::either<__is_same(A, B), A, decltype(a + b)> T; \
        if constexpr (__is_same(T, float) || __is_same(T, double)) return __sim::real(T(a), T(b)); \
        else return T(__VA_ARGS__); \
    } \
    template <class T, __sim::when<!__sim::is_number<T>> = 0> __SIM T name(T a, __sim::same<T> b) { \
        return __VA_ARGS__; \
    } \
    __SIM uint u##name(uint a, uint b) { return __VA_ARGS__; } \
    __SIM long long ll##name(long long a, long long b) { return __VA_ARGS__; } \
    __SIM __sim::u64 ull##name(__sim::u64 a, __sim::u64 b) { return __VA_ARGS__; }
__SIM_EXTREME(min, fmin, b < a ? b : a)
__SIM_EXTREME(max, fmax, a < b ? b : a)

/* Intrinsics */

#define __SIM_FAST(name) __SIM_DEVICE float __##name(float x) { return name(x); }
__SIM_FAST(expf) __SIM_FAST(exp10f) __SIM_FAST(logf) __SIM_FAST(log2f) __SIM_FAST(log10f)
__SIM_FAST(sinf) __SIM_FAST(cosf) __SIM_FAST(tanf)
__SIM_DEVICE float __powf(float x, float y) { return powf(x, y); }
__SIM_DEVICE void __sincosf(float x, float *s, float *c) { sincosf(x, s, c); }
__SIM_DEVICE float __fdividef(float x, float y) { return x / y; }
__SIM_DEVICE float fdividef(float x, float y) { return x / y; }
__SIM_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }
__SIM_DEVICE float __frsqrt_rn(float x) { return 1 / sqrt(double(x)); }

#define __SIM_ROUNDED_IN(S, letter, fused, mode, ptx) \
    __SIM_LAZY S __##letter##add_##mode(S x, S y) { return __nvvm_add_##ptx##_##letter(x, y); } \
    __SIM_LAZY S __##letter##sub_##mode(S x, S y) { return __nvvm_add_##ptx##_##letter(x, -y); } \
    __SIM_LAZY S __##letter##mul_##mode(S x, S y) { return __nvvm_mul_##ptx##_##letter(x, y); } \
    __SIM_LAZY S __##letter##div_##mode(S x, S y) { return __nvvm_div_##ptx##_##letter(x, y); } \
    __SIM_LAZY S __##letter##rcp_##mode(S x) { return __nvvm_rcp_##ptx##_##letter(x); } \
    __SIM_LAZY S __##letter##sqrt_##mode(S x) { return __nvvm_sqrt_##ptx##_##letter(x); } \
    __SIM_LAZY S fused##_##mode(S x, S y, S z) { return __nvvm_fma_##ptx##_##letter(x, y, z); }
#define __SIM_CONVERSION(name, From, To, how, MODE) \
    template <class T = From> __SIM To name(__sim::same<T> x) { \
        return __sim::how<To, __sim::MODE>(x); \
    }
#define __SIM_WITH_INTEGER(S, name, I, mode, MODE) \
    __SIM_CONVERSION(__##S##2##name##_##mode, S, I, to_integer, MODE) \
    __SIM_CONVERSION(__##name##2##S##_##mode, I, S, to_real, MODE)
#define __SIM_WITH_INTEGERS(S, ...) \
    __SIM_WITH_INTEGER(S, int, int, __VA_ARGS__) __SIM_WITH_INTEGER(S, uint, uint, __VA_ARGS__) \
    __SIM_WITH_INTEGER(S, ll, __sim::s64, __VA_ARGS__) __SIM_WITH_INTEGER(S, ull, __sim::u64, __VA_ARGS__)
#define __SIM_EACH_MODE(X) \
    X(rn, rn, NEAREST) X(rz, rz, TOWARDS_ZERO) X(ru, rp, UPWARDS) X(rd, rm, DOWNWARDS)
#define __SIM_ROUNDED(mode, ptx, MODE) \
    __SIM_ROUNDED_IN(float, f, __fmaf, mode, ptx) __SIM_ROUNDED_IN(double, d, __fma, mode, ptx) \
    __SIM_WITH_INTEGERS(float, mode, MODE) __SIM_WITH_INTEGERS(double, mode, MODE) \
    __SIM_CONVERSION(__double2float_##mode, double, float, to_real, MODE)
__SIM_EACH_MODE(__SIM_ROUNDED)

#define __SIM_BITS(name, From, To) __SIM To name(From x) { return __builtin_bit_cast(To, x); }
__SIM_BITS(__float_as_int, float, int) __SIM_BITS(__float_as_uint, float, uint)
__SIM_BITS(__int_as_float, int, float) __SIM_BITS(__uint_as_float, uint, float)
__SIM_BITS(__double_as_longlong, double, long long) __SIM_BITS(__longlong_as_double, long long, double)
__SIM int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
__SIM int __double2loint(double x) { return __double_as_longlong(x); }
__SIM double __hiloint2double(int high, int low) {
    return __longlong_as_double(__sim::u64(high) << 32 | uint(low));
}

__SIM uint __popc(uint x) { return __builtin_popcount(x); }
__SIM uint __popcll(__sim::u64 x) { return __builtin_popcountll(x); }
__SIM int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__SIM int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__SIM uint __ffs(uint x) { return __builtin_ffs(x); }
__SIM uint __ffsll(__sim::u64 x) { return __builtin_ffsll(x); }
__SIM uint __brev(uint x) { return __builtin_bitreverse32(x); }
__SIM __sim::u64 __brevll(__sim::u64 x) { return __builtin_bitreverse64(x); }
__SIM int __mul24(int x, int y) { return (x << 8 >> 8) * (y << 8 >> 8); }
__SIM uint __umul24(uint x, uint y) { return (x & 0xffffff) * (y & 0xffffff); }
__SIM int __mulhi(int x, int y) { return __sim::s64(x) * y >> 32; }
__SIM uint __umulhi(uint x, uint y) { return __sim::u64(x) * y >> 32; }
__SIM long long __mul64hi(long long x, long long y) { return __int128(x) * y >> 64; }
__SIM __sim::u64 __umul64hi(__sim::u64 x, __sim::u64 y) { return (unsigned __int128)x * y >> 64; }
__SIM int __hadd(int x, int y) { return (__sim::s64(x) + y) >> 1; }
__SIM int __rhadd(int x, int y) { return (__sim::s64(x) + y + 1) >> 1; }
__SIM uint __uhadd(uint x, uint y) { return (__sim::u64(x) + y) >> 1; }
__SIM uint __urhadd(uint x, uint y) { return (__sim::u64(x) + y + 1) >> 1; }
__SIM uint __sad(int x, int y, uint z) { return (x < y ? y - x : x - y) + z; }
__SIM uint __usad(uint x, uint y, uint z) { return (x < y ? y - x : x - y) + z; }
__SIM_DEVICE uint __byte_perm(uint x, uint y, uint s) { return __nvvm_prmt(x, y, s & 0x7777); }
__SIM uint __bitextract_u32(uint x, uint at, uint n) { return x >> (at & 31) & ((1u << (n & 31)) - 1); }
__SIM uint __funnelshift_l(uint low, uint high, uint n) { return (__sim::u64(high) << 32 | low) << (n & 31) >> 32; }
__SIM uint __funnelshift_r(uint low, uint high, uint n) { return (__sim::u64(high) << 32 | low) >> (n & 31); }
__SIM uint __funnelshift_lc(uint low, uint high, uint n) { return n < 32 ? __funnelshift_l(low, high, n) : low; }
__SIM uint __funnelshift_rc(uint low, uint high, uint n) { return n < 32 ? __funnelshift_r(low, high, n) : high; }

template <class T> __SIM T __ldg(const T *p) { return *p; }
template <class T> __SIM T __ldcg(const T *p) { return *p; }
template <class T> __SIM T __ldca(const T *p) { return *p; }
template <class T> __SIM T __ldcs(const T *p) { return *p; }
