/* Metal's functions in which each thread computes alone. Those that sources overload or call with
 * mixed types are plain overloads, so that a call picks what it would pick in Metal. */
#pragma once
#include "metal_vectors.inc"

namespace __metal {
inline float median(float a, float b, float c) { return __sim::fmax(__sim::fmin(a, b), __sim::fmin(__sim::fmax(a, b), c)); }
template <class T> T fraction(T x) {
    T part = T(float(x) - __sim::floor(float(x)));
    return part == T(1) ? __sim::nextafter(part, T(0)) : part;
}
} // namespace __metal

/* F(name, parameters, arguments, value) for each function of reals. It computes in float. */
#define __METAL_1(F, name, ...) F(name, (T x), (x), __VA_ARGS__)
#define __METAL_2(F, name, ...) F(name, (T x, T y), (x, y), __VA_ARGS__)
#define __METAL_3(F, name, ...) F(name, (T x, T y, T z), (x, y, z), __VA_ARGS__)
#define __METAL_C1(F, name) __METAL_1(F, name, __sim::name<float>(x))
#define __METAL_C2(F, name) __METAL_2(F, name, __sim::name(float(x), float(y)))
#define __METAL_EACH_REAL(F) \
    __METAL_C1(F, acos) __METAL_C1(F, acosh) __METAL_C1(F, asin) __METAL_C1(F, asinh) \
    __METAL_C1(F, atan) __METAL_C1(F, atanh) __METAL_C1(F, ceil) __METAL_C1(F, cos) \
    __METAL_C1(F, cosh) __METAL_C1(F, cospi) __METAL_C1(F, exp) __METAL_C1(F, exp2) \
    __METAL_C1(F, exp10) __METAL_C1(F, fabs) __METAL_C1(F, floor) __METAL_C1(F, log) \
    __METAL_C1(F, log2) __METAL_C1(F, log10) __METAL_C1(F, rint) __METAL_C1(F, round) \
    __METAL_C1(F, rsqrt) __METAL_C1(F, sin) __METAL_C1(F, sinh) __METAL_C1(F, sinpi) \
    __METAL_C1(F, sqrt) __METAL_C1(F, tan) __METAL_C1(F, tanh) __METAL_C1(F, trunc) \
    __METAL_C2(F, atan2) __METAL_C2(F, copysign) __METAL_C2(F, fdim) __METAL_C2(F, fmax) \
    __METAL_C2(F, fmin) __METAL_C2(F, fmod) __METAL_C2(F, pow) \
    __METAL_1(F, abs, fabs(x)) __METAL_1(F, fract, __metal::fraction(x)) \
    __METAL_1(F, tanpi, __sim::sinpi<float>(x) / __sim::cospi<float>(x)) \
    __METAL_1(F, sign, x > 0 ? 1 : x < 0 ? -1 : x == 0 ? x : 0) \
    __METAL_1(F, saturate, fmin(fmax(x, T(0)), T(1))) \
    __METAL_2(F, divide, x / y) __METAL_2(F, max, fmax(x, y)) __METAL_2(F, min, fmin(x, y)) \
    __METAL_2(F, nextafter, __sim::nextafter(x, y)) __METAL_2(F, step, y < x ? 0 : 1) \
    __METAL_2(F, powr, x < 0 ? __builtin_nanf("") : __sim::pow<float>(x, y)) \
    __METAL_3(F, fma, __metal::fused(x, y, z)) __METAL_3(F, clamp, fmin(fmax(x, y), z)) \
    __METAL_3(F, mix, x + (y - x) * z) \
    __METAL_3(F, fmax3, fmax(x, fmax(y, z))) __METAL_3(F, max3, fmax3(x, y, z)) \
    __METAL_3(F, fmin3, fmin(x, fmin(y, z))) __METAL_3(F, min3, fmin3(x, y, z)) \
    __METAL_3(F, fmedian3, __metal::median(x, y, z)) __METAL_3(F, median3, fmedian3(x, y, z)) \
    __METAL_3(F, smoothstep, __metal::hermite(saturate((z - x) / (y - x)))) \
    F(ldexp, (T x, int k), (x, k), __sim::ldexp<float>(x, k))

namespace __metal {
inline float fused(float x, float y, float z) { return __builtin_fmaf(x, y, z); }
inline half fused(half x, half y, half z) { return half(double(x) * double(y) + double(z)); }
template <class T> T hermite(T t) { return t * t * (3 - 2 * t); }

#define __METAL_SCALAR(name, params, args, ...) inline T name params { return T(__VA_ARGS__); }
namespace of_float { typedef float T; __METAL_EACH_REAL(__METAL_SCALAR) }
namespace of_half { typedef half T; __METAL_EACH_REAL(__METAL_SCALAR) }
} // namespace __metal

/* The functions that give two results, and geometry. */
#define __METAL_COMPOSED \
    template <class T> T sincos(T x, T &cosine) { cosine = cos(x); return sin(x); } \
    template <class T> T modf(T x, T &whole) { whole = trunc(x); return copysign(select(x - whole, T(0), isinf(x)), x); } \
    template <class V, __metal::when<__metal::is_vector<V>> = 0> auto length(V v) { return sqrt(dot(v, v)); } \
    template <class A, class B, __metal::when<__metal::is_vector<A>> = 0> auto distance(A a, B b) { return length(a - b); } \
    template <class V, __metal::when<__metal::is_vector<V>> = 0> auto normalize(V v) { return v * rsqrt(dot(v, v)); }

namespace metal {

/* Relations */

#define __METAL_PREDICATE(name, params, ...) \
    template <class T, __metal::when<__metal::is_real<T>> = 0> constexpr bool name params { return __VA_ARGS__; } \
    __METAL_LANEWISE(name)
__METAL_PREDICATE(isnan, (T x), x != x)
__METAL_PREDICATE(isinf, (T x), __builtin_isinf(float(x)))
__METAL_PREDICATE(isfinite, (T x), __builtin_isfinite(float(x)))
__METAL_PREDICATE(isnormal, (T x), isfinite(x) && (x < 0 ? -x : x) >= numeric_limits<T>::min())
__METAL_PREDICATE(signbit, (T x), as_type<__sim::word<T>>(x) >> (8 * sizeof(T) - 1))
__METAL_PREDICATE(isordered, (T x, T y), x == x && y == y)
__METAL_PREDICATE(isunordered, (T x, T y), x != x || y != y)

constexpr bool all(bool x) { return x; }
constexpr bool any(bool x) { return x; }
template <int N> constexpr bool any(vec<bool, N> v) { return __metal::total(v); }
template <int N> constexpr bool all(vec<bool, N> v) { return !any(!v); }
template <class T, __metal::when<__metal::is_number<T>> = 0> constexpr T select(T a, T b, bool c) { return c ? b : a; }
__METAL_LANEWISE(select)

/* Integers */

#define __METAL_ORDERED(T) \
    constexpr T abs(T x) { return x < 0 ? -x : x; } \
    constexpr T max(T x, T y) { return x < y ? y : x; } \
    constexpr T min(T x, T y) { return y < x ? y : x; } \
    constexpr T clamp(T x, T least, T most) { return min(max(x, least), most); } \
    constexpr T max3(T x, T y, T z) { return max(x, max(y, z)); } \
    constexpr T min3(T x, T y, T z) { return min(x, min(y, z)); } \
    constexpr T median3(T x, T y, T z) { return max(min(x, y), min(max(x, y), z)); }
__METAL_ORDERED(char) __METAL_ORDERED(int8_t) __METAL_ORDERED(uchar) __METAL_ORDERED(short)
__METAL_ORDERED(ushort) __METAL_ORDERED(int) __METAL_ORDERED(uint) __METAL_ORDERED(long)
__METAL_ORDERED(ulong)

#define __METAL_INTEGER(R, name, params, ...) \
    template <class T, class U = make_unsigned_t<T>, int BITS = 8 * sizeof(T), __metal::when<__is_integral(T)> = 0> \
    constexpr R name params { return R(__VA_ARGS__); } \
    __METAL_LANEWISE(name)
__METAL_INTEGER(U, absdiff, (T x, T y), U(max(x, y)) - U(min(x, y)))
__METAL_INTEGER(T, addsat, (T x, T y), __sim::saturate<T>(__int128(x) + y))
__METAL_INTEGER(T, subsat, (T x, T y), __sim::saturate<T>(__int128(x) - y))
__METAL_INTEGER(T, madsat, (T x, T y, T z),
                __sim::saturate<T>(__sim::either<__is_signed(T), __int128, unsigned __int128>(x) * y + z))
__METAL_INTEGER(T, clz, (T x), __sim::leading_zeros(x))
__METAL_INTEGER(T, popcount, (T x), BITS > 32 ? __builtin_popcountl(U(x)) : __builtin_popcount(U(x)))
__METAL_INTEGER(T, ctz, (T x), popcount(U(~x & (x - 1))))
__METAL_INTEGER(T, reverse_bits, (T x), __builtin_bitreverse64(U(x)) >> (64 - BITS))
__METAL_INTEGER(T, hadd, (T x, T y), (x >> 1) + (y >> 1) + (x & y & 1))
__METAL_INTEGER(T, rhadd, (T x, T y), (x >> 1) + (y >> 1) + ((x | y) & 1))
__METAL_INTEGER(T, mulhi, (T x, T y), __sim::multiply_high(x, y))
__METAL_INTEGER(T, madhi, (T x, T y, T z), mulhi(x, y) + z)
__METAL_INTEGER(T, mul24, (T x, T y), x * y)
__METAL_INTEGER(T, mad24, (T x, T y, T z), x * y + z)
__METAL_INTEGER(T, rotate, (T x, T by), U(x) << (by & (BITS - 1)) | U(x) >> (-by & (BITS - 1)))
__METAL_INTEGER(T, extract_bits, (T x, uint offset, uint bits),
                bits ? T(U(x) << (BITS - offset - bits)) >> (BITS - bits) : 0)
__METAL_INTEGER(T, insert_bits, (T base, T field, uint offset, uint bits),
                bits ? base ^ ((base ^ U(field) << offset) & U(U(~U()) >> (BITS - bits)) << offset) : base)

/* Reals */

template <class A, class B, __metal::when<__metal::is_vector<A> || __metal::is_vector<B>> = 0>
constexpr auto dot(A a, B b) { return __metal::total(a * b); }
template <class V, __metal::when<__metal::is_vector<V>> = 0> constexpr auto length_squared(V v) { return dot(v, v); }
template <class A, class B, __metal::when<__metal::is_vector<A>> = 0>
constexpr auto distance_squared(A a, B b) { return length_squared(a - b); }
template <class T, bool P, bool Q> constexpr vec<T, 3> cross(__metal::vector<T, 3, P> a, __metal::vector<T, 3, Q> b) {
    return vec<T, 3>(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}
template <class T, int C, int R> constexpr matrix<T, R, C> transpose(matrix<T, C, R> m) {
    matrix<T, R, C> turned{};
    __SIM_UNROLL for (int i = 0; i < C * R; i++)
        turned[i % R][i / R] = m[i / R][i % R];
    return turned;
}

template <class T, __metal::when<__sim::is_real<T>> = 0> int ilogb(T x) { return __sim::ilogb<float>(x); }
__METAL_LANEWISE(ilogb)
template <class T, __metal::when<__sim::is_real<T>> = 0> T frexp(T x, int &exponent) {
    return T(__sim::frexp<float>(x, &exponent));
}
template <class T, int N> vec<T, N> frexp(vec<T, N> v, vec<int, N> &exponents) {
    __SIM_UNROLL for (int i = 0; i < N; i++)
        v[i] = frexp(v[i], exponents[i]);
    return v;
}

#define __METAL_FOR_FLOAT(name, ...) using __metal::of_float::name; __METAL_LANEWISE(name)
#define __METAL_FOR_BOTH(name, ...) using __metal::of_half::name; __METAL_FOR_FLOAT(name)
__METAL_EACH_REAL(__METAL_FOR_BOTH)
__METAL_COMPOSED

/* Both are as exact as the C library. They are for floats alone, so a half comes back as a float. */
namespace precise {
__METAL_EACH_REAL(__METAL_FOR_FLOAT)
__METAL_COMPOSED
using metal::frexp, metal::ilogb;
} // namespace precise
namespace fast {
#define __METAL_AS_PRECISE(name, ...) using precise::name;
__METAL_EACH_REAL(__METAL_AS_PRECISE)
using precise::sincos, precise::modf, precise::length, precise::distance, precise::normalize;
using metal::frexp, metal::ilogb;
} // namespace fast

} // namespace metal

/* The names by which MLX and PyTorch reach these for bfloat. The last argument chooses the speed. */
#define __METAL_WITHOUT_PARENTHESES(...) __VA_ARGS__
#define __METAL_INTRINSIC(name, params, args, ...) \
    template <class T> T __metal_##name(__METAL_WITHOUT_PARENTHESES params, int = 0) { return metal::name args; }
__METAL_EACH_REAL(__METAL_INTRINSIC)
template <class T> T __metal_frexp(T x, int *exponent) { return metal::frexp(x, *exponent); }
