/* OpenCL C's built-in functions. Each is a struct, cl_NAME, and opencl_builtins.c writes a call of
 * `apply` for each overload that a kernel uses. Result types come without their signs. */
#pragma once
#include "clang_math.inc"

#pragma clang force_cuda_host_device begin
namespace __sim {

template <class T> struct shape { typedef T element; static constexpr int lanes = 1; };
template <class T, int N> struct shape<vec<T, N>> {
    typedef T element;
    static constexpr int lanes = N;
};
template <class T> using element = typename shape<T>::element;
template <class T> constexpr int lanes = shape<T>::lanes;

template <class T, int SPACE> using pointer = T __attribute__((address_space(SPACE))) *;
template <class T> T flat(T x) { return x; }
template <class T> T *flat(pointer<T, 1> p) { return (T *)p; }
template <class T> T *flat(pointer<T, 3> p) { return (T *)p; }
template <class T> T *flat(pointer<T, 4> p) { return (T *)p; }

/* A scalar counts for every lane. */
template <class T> auto lane_of(T x, int i) {
    if constexpr (lanes<T> > 1) return element<T>(x[i]);
    else return x;
}
template <class T> auto lane_of(T *p, int i) { return (element<T> *)p + i; }

template <class R> R generate(auto lane_value) {
    if constexpr (lanes<R> == 1) {
        return R(lane_value(0));
    } else {
        R r;
        __SIM_UNROLL for (int i = 0; i < lanes<R>; i++)
            r[i] = element<R>(lane_value(i));
        return r;
    }
}

struct each_lane {}; /* `of` takes scalars. In a vector, true becomes -1 */
struct whole {};     /* `of` takes the result's type and the arguments as they are */

template <class R, class F> R apply(auto... a) {
    if constexpr (__is_base_of(whole, F))
        return (R)F::template of<R>(flat(a)...);
    else if constexpr (lanes<R> == 1)
        return (R)F::of(flat(a)...);
    else if constexpr (__is_same(decltype(F::of(lane_of(flat(a), 0)...)), bool))
        return generate<R>([&](int i) { return -int(F::of(lane_of(a, i)...)); });
    else
        return generate<R>([&](int i) { return F::of(lane_of(flat(a), i)...); });
}

/* T is the first parameter's type. */
#define EACH(name, ...) \
    struct cl_##name : each_lane { template <class T> static auto of __VA_ARGS__ };
#define WHOLE(name, ...) struct cl_##name : whole { template <class R> static auto of __VA_ARGS__ };
#define ALIAS(name, other) typedef cl_##other cl_##name;

/* Mathematics. Halves are computed as floats. */

template <class T> using wide = either<sizeof(T) == 8, double, float>;
template <class T> wide<T> up(T x) { return x; }

#define UNARY(name) EACH(name, (T x) { return name(up(x)); })
#define BINARY(name) EACH(name, (T x, T y) { return name(up(x), up(y)); })
__SIM_EACH_UNARY(UNARY) __SIM_EACH_NATIVE_UNARY(UNARY) UNARY(rsqrt) UNARY(sinpi) UNARY(cospi)
UNARY(ilogb)
__SIM_EACH_BINARY(BINARY) __SIM_EACH_NATIVE_BINARY(BINARY) BINARY(fdim)

EACH(acospi, (T x) { return acos<double>(x) / PI; })
EACH(asinpi, (T x) { return asin<double>(x) / PI; })
EACH(atanpi, (T x) { return atan<double>(x) / PI; })
EACH(atan2pi, (T y, T x) { return atan2<double>(y, x) / PI; })
EACH(tanpi, (T x) { return sinpi<double>(x) / cospi<double>(x); })
EACH(copysign, (T x, T y) { return copysign(x, y); })
EACH(nextafter, (T x, T y) { return nextafter(x, y); })
EACH(divide, (T x, T y) { return x / y; })
EACH(recip, (T x) { return 1 / x; })
EACH(fma, (T a, T b, T c) {
    if constexpr (sizeof(T) == 2) {
        u16 r;
        asm("fma.rn.f16 %0, %1, %2, %3;" : "=h"(r) : "h"(bits(a)), "h"(bits(b)), "h"(bits(c)));
        return as<T>(r);
    } else {
        return fma(a, b, c);
    }
})
ALIAS(mad, fma)
EACH(ldexp, (T x, int n) { return ldexp(up(x), n); })
EACH(frexp, (T x, int *n) { return frexp(up(x), n); })
EACH(remquo, (T x, T y, int *n) { return remquo(up(x), up(y), n); })
EACH(sincos, (T x, T *cosine) { *cosine = cos(up(x)); return sin(up(x)); })
EACH(modf, (T x, T *p) { wide<T> part, rest = modf(up(x), &part); *p = part; return rest; })
EACH(fract, (T x, T *p) {
    *p = floor(up(x));
    T rest = __builtin_isinf(up(x)) ? copysign(T(0), x) : T(x - floor(up(x)));
    return rest >= 1 ? nextafter(T(1), T(0)) : rest;
})
EACH(lgamma_r, (T x, int *sign) {
    wide<T> below = floor(up(x));
    *sign = x > 0 ? 1 : x == below ? 0 : fmod<wide<T>>(below, 2) != 0 ? -1 : 1;
    return lgamma(up(x));
})
EACH(maxmag, (T x, T y) {
    return fabs(up(x)) > fabs(up(y)) ? x : fabs(up(y)) > fabs(up(x)) ? y : T(fmax(up(x), up(y)));
})
EACH(minmag, (T x, T y) {
    return fabs(up(x)) < fabs(up(y)) ? x : fabs(up(y)) < fabs(up(x)) ? y : T(fmin(up(x), up(y)));
})
EACH(nan, (T) { return __builtin_nanf(""); })
EACH(pown, (T x, int n) { return pow<double>(x, n); })
EACH(powr, (T x, T y) {
    bool has_none = x < 0 || x != x || y != y || (x == 1 && __builtin_isinf(up(y))) ||
                    (y == 0 && (x == 0 || __builtin_isinf(up(x))));
    return has_none ? __builtin_nanf("") : pow(fabs(up(x)), up(y));
})
EACH(rootn, (T x, int n) {
    double root = pow<double>(fabs(up(x)), 1.0 / n);
    return !n || (x < 0 && n % 2 == 0) ? __builtin_nan("") : n % 2 ? copysign<double>(root, x) : root;
})

/* Common functions */

EACH(max, (T x, T y) { if constexpr (is_real<T>) return fmax(up(x), up(y)); else return x < y ? y : x; })
EACH(min, (T x, T y) { if constexpr (is_real<T>) return fmin(up(x), up(y)); else return y < x ? y : x; })
EACH(clamp, (T x, T low, T high) { return cl_min::of(T(cl_max::of(x, low)), high); })
EACH(degrees, (T x) { return x * wide<T>(180 / PI); })
EACH(radians, (T x) { return x * wide<T>(PI / 180); })
EACH(mix, (T x, T y, T a) { return x + (up(y) - x) * a; })
EACH(step, (T edge, T x) { return x < edge ? 0.0f : 1.0f; })
EACH(smoothstep, (T from, T to, T x) {
    auto t = cl_clamp::of<wide<T>>((up(x) - from) / (up(to) - from), 0, 1);
    return t * t * (3 - 2 * t);
})
EACH(sign, (T x) { return x > 0 ? T(1) : x < 0 ? T(-1) : x == 0 ? x : T(0); })

/* Integers */

template <class T> using roomy = either<(sizeof(T) < 4), s64, __int128>;
template <class T> T field(T x, u32 offset, u32 count) {
    return count ? T(T(bits(x) << (width<T> - offset - count)) >> (width<T> - count)) : T(0);
}
template <class T> using signed_word =
    either<sizeof(T) == 8, s64, either<sizeof(T) == 4, int, either<sizeof(T) == 2, short, signed char>>>;

EACH(abs, (T x) { return word<T>(x < 0 ? -bits(x) : bits(x)); })
EACH(abs_diff, (T x, T y) { return word<T>(x < y ? bits(y) - bits(x) : bits(x) - bits(y)); })
EACH(add_sat, (T x, T y) { return saturate<T>(roomy<T>(x) + y); })
EACH(sub_sat, (T x, T y) { return saturate<T>(roomy<T>(x) - y); })
EACH(mad_sat, (T a, T b, T c) {
    if constexpr (is_signed<T>) return saturate<T>(roomy<T>(a) * b + c);
    else return saturate<T>((unsigned __int128)a * b + c);
})
EACH(hadd, (T x, T y) { return (x >> 1) + (y >> 1) + (x & y & 1); })
EACH(rhadd, (T x, T y) { return (x >> 1) + (y >> 1) + ((x | y) & 1); })
EACH(clz, (T x) { return leading_zeros(x); })
EACH(ctz, (T x) { return x ? __builtin_ctzll(x) : width<T>; })
EACH(popcount, (T x) { return __builtin_popcountll(bits(x)); })
EACH(mul_hi, (T x, T y) { return multiply_high(x, y); })
EACH(mad_hi, (T a, T b, T c) { return multiply_high(a, b) + c; })
EACH(mul24, (T x, T y) { return field(x, 0, 24) * field(y, 0, 24); })
EACH(mad24, (T a, T b, T c) { return cl_mul24::of(a, b) + c; })
EACH(rotate, (T x, T n) { return bits(x) << (n & (width<T> - 1)) | bits(x) >> (-n & (width<T> - 1)); })
EACH(upsample, (T high, auto low) { return u64(high) << width<T> | low; })
EACH(bit_reverse, (T x) { return __builtin_bitreverse64(x) >> (64 - width<T>); })
EACH(bitfield_extract_signed, (T x, u32 at, u32 count) { return field<signed_word<T>>(x, at, count); })
EACH(bitfield_extract_unsigned, (T x, u32 at, u32 count) { return field(bits(x), at, count); })
EACH(bitfield_insert, (T base, T part, u32 at, u32 count) {
    u64 mask = lanes_below(count) << at;
    return (base & ~mask) | (u64(part) << at & mask);
})

/* Geometry */

template <class Sum, class A, class B> Sum sum_of_products(A a, B b) {
    Sum sum = Sum(lane_of(a, 0)) * Sum(lane_of(b, 0));
    __SIM_UNROLL for (int i = 1; i < lanes<A>; i++)
        sum += Sum(lane_of(a, i)) * Sum(lane_of(b, i));
    return sum;
}
template <class T> double length_of(T x) {
    double size = 0;
    __SIM_UNROLL for (int i = 0; i < lanes<T>; i++)
        size = hypot<double>(size, lane_of(x, i));
    return size;
}

WHOLE(dot, (auto a, auto b) { return sum_of_products<either<is_real<R>, wide<R>, int>>(a, b); })
WHOLE(dot_acc_sat, (auto a, auto b, auto sum) {
    return saturate<decltype(sum)>(sum_of_products<s64>(a, b) + sum);
})
template <bool A_SIGNED, bool B_SIGNED> struct cl_packed_dot : each_lane {
    static int of(u32 a, u32 b) { return packed_dot<8>(a, A_SIGNED, b, B_SIGNED); }
    template <class T> static T of(u32 a, u32 b, T sum) { return saturate<T>(s64(of(a, b)) + sum); }
};
WHOLE(length, (auto x) { return length_of(x); })
WHOLE(distance, (auto a, auto b) { return length_of(decltype(a)(a - b)); })
WHOLE(normalize, (auto x) {
    double size = length_of(x);
    return generate<R>([&](int i) { return lane_of(x, i) / (size == 0 ? 1 : size); });
})
WHOLE(cross, (auto a, auto b) {
    return generate<R>([&](int i) {
        return i == 3 ? 0 : a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
    });
})

/* Relations */

EACH(isequal, (T x, T y) { return x == y; })
EACH(isnotequal, (T x, T y) { return x != y; })
EACH(isgreater, (T x, T y) { return x > y; })
EACH(isgreaterequal, (T x, T y) { return x >= y; })
EACH(isless, (T x, T y) { return x < y; })
EACH(islessequal, (T x, T y) { return x <= y; })
EACH(islessgreater, (T x, T y) { return x < y || x > y; })
EACH(isordered, (T x, T y) { return x == x && y == y; })
EACH(isunordered, (T x, T y) { return x != x || y != y; })
EACH(isfinite, (T x) { return bool(__builtin_isfinite(up(x))); })
EACH(isinf, (T x) { return bool(__builtin_isinf(up(x))); })
EACH(isnan, (T x) { return x != x; })
EACH(isnormal, (T x) { return __builtin_isnormal(up(x)) && (sizeof(T) > 2 || fabs(up(x)) >= 0x1p-14f); })
EACH(signbit, (T x) { return has_sign(x); })
EACH(bitselect, (T a, T b, T c) { return as<T>(word<T>((bits(a) & ~bits(c)) | (bits(b) & bits(c)))); })
WHOLE(select, (auto a, auto b, auto c) {
    return generate<R>([&](int i) {
        return (lanes<R> > 1 ? has_sign(lane_of(c, i)) : lane_of(c, i) != 0) ? lane_of(b, i) : lane_of(a, i);
    });
})
WHOLE(any, (auto x) {
    bool found = false;
    __SIM_UNROLL for (int i = 0; i < lanes<decltype(x)>; i++)
        found |= has_sign(lane_of(x, i));
    return found;
})
WHOLE(all, (auto x) { return !cl_any::of<R>(decltype(x)(~x)); })

/* Conversions, loads, stores and shuffles */

typedef signed char cl_char;
typedef u8 cl_uchar;
typedef short cl_short;
typedef u16 cl_ushort;
typedef int cl_int;
typedef u32 cl_uint;
typedef s64 cl_long;
typedef u64 cl_ulong;
typedef _Float16 cl_half;
typedef float cl_float;
typedef double cl_double;

/* Each of these names ends in a suffix of a function's name, which may be empty. */
constexpr int mode = -1, mode_rte = NEAREST, mode_rtz = TOWARDS_ZERO, mode_rtp = UPWARDS,
              mode_rtn = DOWNWARDS;
constexpr bool flag = false, flag_sat = true, flaga = true, flags = true, flagu = false;

template <class To, bool SATURATES, int MODE> struct cl_convert : each_lane {
    template <class From> static To of(From x) {
        if constexpr (is_real<To>) return to_real<To, rounding(MODE < 0 ? NEAREST : MODE)>(x);
        else if constexpr (is_real<From> && MODE < 0 && !SATURATES) return To(x);
        else if constexpr (is_real<From>) return to_integer<To, rounding(MODE < 0 ? TOWARDS_ZERO : MODE)>(x);
        else if constexpr (SATURATES)
            return saturate<To>(either<sizeof(From) == 8 || sizeof(To) == 8, __int128, s64>(x));
        else return To(x);
    }
};

/* Only the `a` forms need more than the alignment of an element. */
template <bool ALIGNED> struct cl_vload : whole {
    template <class R, class T> static R of(u64 index, T *p) {
        if constexpr (ALIGNED && lanes<R> > 1) {
            vec<T, lanes<R>> stored = ((vec<T, lanes<R>> *)p)[index];
            return __builtin_convertvector(stored, R);
        } else {
            return generate<R>([&](int i) { return p[index * lanes<R> + i]; });
        }
    }
};
template <bool ALIGNED, int MODE> struct cl_vstore : whole {
    template <class R, class V, class T> static void of(V value, u64 index, T *p) {
        auto stored = [&](int i) { return cl_convert<T, false, MODE>::of(lane_of(value, i)); };
        if constexpr (ALIGNED && lanes<V> > 1 && lanes<V> != 3) {
            ((vec<T, lanes<V>> *)p)[index] = generate<vec<T, lanes<V>>>(stored);
        } else {
            __SIM_UNROLL for (int i = 0; i < lanes<V>; i++)
                p[index * (ALIGNED && lanes<V> == 3 ? 4 : lanes<V>) + i] = stored(i);
        }
    }
};

template <class V> element<V> chosen(V x, u32 index) {
    element<V> r = x[0];
    __SIM_UNROLL for (int i = 1; i < lanes<V>; i++)
        r = index % lanes<V> == i ? x[i] : r;
    return r;
}
WHOLE(shuffle, (auto x, auto mask) { return generate<R>([&](int i) { return chosen(x, mask[i]); }); })
WHOLE(shuffle2, (auto x, auto y, auto mask) {
    return generate<R>([&](int i) { return chosen(mask[i] & lanes<decltype(x)> ? y : x, mask[i]); });
})

} // namespace __sim
#pragma clang force_cuda_host_device end
