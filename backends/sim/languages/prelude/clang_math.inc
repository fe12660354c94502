/* Mathematics for float and double, under the C library's names. */
#pragma once
#include "clang_base.inc"

namespace __sim {

#define __SIM_EACH_UNARY(X) \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(erf) X(erfc) \
    X(exp) X(exp2) X(exp10) X(expm1) X(lgamma) X(log) X(log10) X(log1p) X(log2) X(logb) X(sin) \
    X(sinh) X(tan) X(tanh) X(tgamma)
#define __SIM_EACH_BINARY(X) X(atan2) X(fmod) X(hypot) X(pow) X(remainder)
/* These the compiler turns into PTX's own instructions. */
#define __SIM_EACH_NATIVE_UNARY(X) X(ceil) X(fabs) X(floor) X(rint) X(round) X(sqrt) X(trunc)
#define __SIM_EACH_NATIVE_BINARY(X) X(fmax) X(fmin)

#define __SIM_UNARY(name) \
    template <class T> __SIM T name(T x) { \
        if constexpr (sizeof(T) == 4) asm("sim.math." #name ".f32 %0, %1;" : "=f"(x) : "f"(x)); \
        else asm("sim.math." #name ".f64 %0, %1;" : "=d"(x) : "d"(x)); \
        return x; \
    }
#define __SIM_BINARY(name) \
    template <class T> __SIM T name(T x, T y) { \
        if constexpr (sizeof(T) == 4) \
            asm("sim.math." #name ".f32 %0, %1, %2;" : "=f"(x) : "f"(x), "f"(y)); \
        else \
            asm("sim.math." #name ".f64 %0, %1, %2;" : "=d"(x) : "d"(x), "d"(y)); \
        return x; \
    }
#define __SIM_NATIVE(name) \
    template <class T, class... More> __SIM T name(T x, More... more) { \
        if constexpr (sizeof(T) == 4) return __builtin_##name##f(x, more...); \
        else return __builtin_##name(x, more...); \
    }
__SIM_EACH_UNARY(__SIM_UNARY)
__SIM_EACH_BINARY(__SIM_BINARY)
__SIM_EACH_NATIVE_UNARY(__SIM_NATIVE)
__SIM_EACH_NATIVE_BINARY(__SIM_NATIVE)
__SIM_NATIVE(fma)

constexpr double PI = 3.14159265358979323846;

template <class T> __SIM bool has_sign(T x) { return bits(x) >> (width<T> - 1); }
template <class T> __SIM T copysign(T x, T y) {
    return as<T>(word<T>((bits(x) & largest<word<T>> >> 1) | (bits(y) & ~(largest<word<T>> >> 1))));
}
template <class T> __SIM T rsqrt(T x) { return 1 / sqrt(x); }
template <class T> __SIM T fdim(T x, T y) { return x <= y ? 0 : x - y; }
template <class T> __SIM T sinpi(T x) {
    double turn = remainder<double>(x, 2), size = fabs(turn);
    return T(sin(PI * copysign(size > 0.5 ? 1 - size : size, turn)));
}
template <class T> __SIM T cospi(T x) { return T(sin(PI * (0.5 - fabs(remainder<double>(x, 2))))); }
template <class T> __SIM T modf(T x, T *whole) {
    *whole = trunc(x);
    return copysign(__builtin_isinf(x) ? 0 : x - trunc(x), x);
}
template <class T> __SIM int ilogb(T x) {
    return x == 0 ? least<int> : __builtin_isfinite(x) ? int(logb(x)) : largest<int>;
}
template <class T> __SIM T ldexp(T x, int n) {
    n = n < -2200 ? -2200 : n > 2200 ? 2200 : n;
    double third = as<double>(u64(1023 + n / 3) << 52);
    return T(x * as<double>(u64(1023 + n - n / 3 * 2) << 52) * third * third);
}
template <class T> __SIM T frexp(T x, int *exponent) {
    int n = x != 0 && __builtin_isfinite(x) ? ilogb(x) + 1 : 0;
    *exponent = n;
    return ldexp(x, -n);
}
template <class T> __SIM T remquo(T x, T y, int *quotient) {
    double size = fabs(y), part = fmod<double>(fabs(x), 128 * size);
    int count = int(rint((part - remainder(part, size)) / size)) & 127;
    *quotient = has_sign(x) == has_sign(y) ? count : -count;
    return remainder(x, y);
}
/* For halves too. */
template <class T> __SIM T nextafter(T x, T y) {
    if (!(x < y || x > y))
        return x == y ? y : T(x + y);
    if (x == 0)
        return copysign(as<T>(word<T>(1)), y);
    return as<T>(word<T>(bits(x) + ((x < y) == (x > 0) ? 1 : -1)));
}

/* Conversions */

enum rounding { NEAREST, TOWARDS_ZERO, UPWARDS, DOWNWARDS };

/* The sign of `near` - `exact`, where the first is the second after rounding. */
template <class From> __SIM int rounded_by(double near, From exact) {
    if constexpr (is_real<From> || sizeof(From) < 8)
        return (near > double(exact)) - (near < double(exact));
    else if (near >= double(largest<From>) || near < double(least<From>))
        return near > 0 ? 1 : -1;
    else
        return (From(near) > exact) - (From(near) < exact);
}

template <class To, rounding MODE, class From> __SIM To to_real(From x) {
    To near = To(x);
    if constexpr (MODE == NEAREST)
        return near;
    int unwanted = MODE == DOWNWARDS || (MODE == TOWARDS_ZERO && x > 0) ? 1 : -1;
    if (rounded_by(double(near), x) != unwanted)
        return near;
    return nextafter(near, To(-unwanted * __builtin_inff()));
}

/* It saturates, as cards do, and gives 0 for what is not a number. */
template <class To, rounding MODE, class From> __SIM To to_integer(From given) {
    either<sizeof(From) == 8, double, float> x = given;
    x = MODE == NEAREST ? rint(x) : MODE == UPWARDS ? ceil(x) : MODE == DOWNWARDS ? floor(x) : x;
    return x >= largest<To> ? largest<To> : x <= least<To> ? least<To> : x == x ? To(x) : To(0);
}

} // namespace __sim
