/* Metal's scalar types, and what its library says about types. */
#pragma once
#include "clang_math.inc"

/* The source is compiled as SYCL's device code, where these are types of their own and a plain
 * pointer, such as `this`, may point into any of them. */
#define __METAL_DEVICE __attribute__((opencl_global))
#define __METAL_THREADGROUP __attribute__((opencl_local))
#define __METAL_CONSTANT __attribute__((opencl_private))

typedef unsigned char uchar, uint8_t;
typedef unsigned short ushort, uint16_t;
typedef unsigned uint, uint32_t;
typedef unsigned long ulong, uint64_t, size_t, uintptr_t;
typedef signed char int8_t;
typedef short int16_t;
typedef int int32_t;
typedef long int64_t, ptrdiff_t, intptr_t;
typedef _Float16 half;

namespace __metal {
using __sim::either;
using __sim::same;
using __sim::when;

template <class T> constexpr bool is_whole = __is_integral(T) || __is_enum(T);
template <class T> constexpr bool is_native = is_whole<T> || __sim::is_real<T>;

inline ushort rounded_to_bfloat(float x) {
    ushort bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x));
    return bits;
}
constexpr ushort bfloat_bits(float x) {
    if (!__builtin_is_constant_evaluated())
        return rounded_to_bfloat(x);
    uint bits = __builtin_bit_cast(uint, x);
    return x != x ? 0x7fff : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}
} // namespace __metal

/* As in Metal, it becomes a float by itself, but a float does not become one. */
struct bfloat {
    ushort __bits;
    bfloat() = default;
    template <class T, __metal::when<__metal::is_whole<T>> = 0>
    constexpr bfloat(T x) : __bits(__metal::bfloat_bits(float(x))) {}
    template <class T, __metal::when<__sim::is_real<T>> = 0>
    explicit constexpr bfloat(T x) : __bits(__metal::bfloat_bits(float(x))) {}
    template <class T, __metal::when<__sim::is_real<T>> = 0>
    constexpr bfloat &operator=(T x) { return *this = bfloat(x); }
    template <class T, __metal::when<__is_same(T, float)> = 0>
    constexpr operator T() const { return __builtin_bit_cast(float, uint(__bits) << 16); }
    template <class T, __metal::when<__metal::is_native<T> && !__is_same(T, float)> = 0>
    explicit constexpr operator T() const { return T(operator float()); }
    constexpr bfloat operator+() const { return *this; }
    constexpr bfloat operator-() const { bfloat r = *this; r.__bits ^= 0x8000; return r; }
};

namespace metal {

template <class T, T V> struct integral_constant {
    static constexpr T value = V;
    typedef T value_type;
    typedef integral_constant type;
    constexpr operator T() const { return V; }
    constexpr T operator()() const { return V; }
};
template <bool V> using bool_constant = integral_constant<bool, V>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { typedef T type; };
template <bool C, class T = void> using enable_if_t = typename enable_if<C, T>::type;
template <bool C, class A, class B> struct conditional : __sim::choice<C, A, B> {};
template <bool C, class A, class B> using conditional_t = __sim::either<C, A, B>;
template <class T> T &&declval();

#define __METAL_CHANGE(name, ...) \
    template <class T> struct name { typedef __VA_ARGS__ type; }; \
    template <class T> using name##_t = typename name<T>::type;
#define __METAL_STRIP(name, ...) template <class T> struct name<__VA_ARGS__> { typedef T type; };
__METAL_CHANGE(remove_const, T) __METAL_STRIP(remove_const, const T)
__METAL_CHANGE(remove_volatile, T) __METAL_STRIP(remove_volatile, volatile T)
__METAL_CHANGE(remove_cv, remove_const_t<remove_volatile_t<T>>)
__METAL_CHANGE(remove_reference, T) __METAL_STRIP(remove_reference, T &) __METAL_STRIP(remove_reference, T &&)
__METAL_CHANGE(remove_pointer, T) __METAL_STRIP(remove_pointer, T *) __METAL_STRIP(remove_pointer, T *const)
__METAL_CHANGE(remove_extent, T)
template <class T, size_t N> struct remove_extent<T[N]> { typedef T type; };
__METAL_CHANGE(remove_addrspace, T) __METAL_STRIP(remove_addrspace, __METAL_DEVICE T)
__METAL_STRIP(remove_addrspace, __METAL_THREADGROUP T) __METAL_STRIP(remove_addrspace, __METAL_CONSTANT T)
__METAL_CHANGE(add_const, const T)

} // namespace metal

namespace __metal {

template <class T> using plain = metal::remove_cv_t<metal::remove_addrspace_t<T>>;
template <class T> constexpr bool is_bfloat = __is_same(T, bfloat);
template <class T> constexpr bool is_real = __sim::is_real<T> || is_bfloat<T>;
template <class T> constexpr bool is_number = is_native<T> || is_bfloat<T>;

/* What arithmetic gives where one side is a bfloat. */
template <class A, class B>
using with_bfloat = metal::enable_if_t<(is_bfloat<A> && is_number<B>) || (is_number<A> && is_bfloat<B>),
                                       either<__sim::is_real<A> || __sim::is_real<B>, float, bfloat>>;

} // namespace __metal

#define __METAL_ARITHMETIC(op) \
    template <class A, class B, class R = __metal::with_bfloat<A, B>> \
    constexpr R operator op(A a, B b) { return R(float(R(a)) op float(R(b))); } \
    template <class A, class B, class = __metal::with_bfloat<__metal::plain<A>, B>> \
    constexpr A &operator op##=(A &a, B b) { a = __metal::plain<A>(a op b); return a; }
#define __METAL_COMPARISON(op) \
    template <class A, class B, class R = __metal::with_bfloat<A, B>> \
    constexpr bool operator op(A a, B b) { return float(R(a)) op float(R(b)); }
__METAL_ARITHMETIC(+) __METAL_ARITHMETIC(-) __METAL_ARITHMETIC(*) __METAL_ARITHMETIC(/)
__METAL_COMPARISON(==) __METAL_COMPARISON(!=) __METAL_COMPARISON(<) __METAL_COMPARISON(>)
__METAL_COMPARISON(<=) __METAL_COMPARISON(>=)
#undef __METAL_ARITHMETIC
#undef __METAL_COMPARISON

template <class To, class From> constexpr __metal::plain<To> as_type(From x) {
    static_assert(sizeof(To) == sizeof(From), "in Metal, as_type needs two types of one size");
    return __builtin_bit_cast(__metal::plain<To>, x);
}

namespace metal {

using ::as_type, ::bfloat, ::half, ::uchar, ::ushort, ::uint, ::ulong, ::size_t, ::ptrdiff_t;
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t;

#define __METAL_TEST(name, ...) \
    template <class T> struct name : bool_constant<__VA_ARGS__> {}; \
    template <class T> constexpr bool name##_v = name<T>::value;
#define __METAL_RELATION(name, builtin) \
    template <class A, class B> struct name : bool_constant<builtin(A, B)> {}; \
    template <class A, class B> constexpr bool name##_v = builtin(A, B);
__METAL_TEST(is_void, __is_void(T)) __METAL_TEST(is_integral, __is_integral(T))
__METAL_TEST(is_floating_point, __metal::is_real<__metal::plain<T>>)
__METAL_TEST(is_arithmetic, is_integral_v<T> || is_floating_point_v<T>)
__METAL_TEST(is_signed, is_floating_point_v<T> || __is_signed(T))
__METAL_TEST(is_unsigned, __is_unsigned(T))
__METAL_TEST(is_scalar, is_arithmetic_v<T> || __is_scalar(T))
__METAL_TEST(is_pointer, __is_pointer(T)) __METAL_TEST(is_reference, __is_reference(T))
__METAL_TEST(is_array, __is_array(T)) __METAL_TEST(is_enum, __is_enum(T))
__METAL_TEST(is_const, __is_const(T)) __METAL_TEST(is_volatile, __is_volatile(T))
__METAL_RELATION(is_same, __is_same) __METAL_RELATION(is_convertible, __is_convertible_to)
__METAL_RELATION(is_base_of, __is_base_of)
__METAL_CHANGE(make_unsigned, __sim::either<sizeof(T) == 8, ulong, __sim::word<T>>)
__METAL_CHANGE(make_signed, __sim::either<sizeof(T) == 8, long, __sim::either<sizeof(T) == 4, int,
                            __sim::either<sizeof(T) == 2, short, int8_t>>>)
template <class... B> struct conjunction : bool_constant<(B::value && ...)> {};
template <class... B> struct disjunction : bool_constant<(B::value || ...)> {};
template <class... B> using _disjunction = disjunction<B...>; /* MLX knows it by this name */

template <class T, bool = __is_integral(T)> struct __limits { static constexpr bool is_specialized = false; };
template <class T> struct __limits<T, true> {
    static constexpr bool is_specialized = true, is_signed = __is_signed(T), is_integer = true,
                          is_exact = true, has_infinity = false, has_quiet_NaN = false;
    static constexpr int digits = __is_same(T, bool) ? 1 : 8 * sizeof(T) - is_signed, radix = 2;
    static constexpr T max() { return __sim::largest<T>; }
    static constexpr T min() { return is_signed ? __sim::least<T> : 0; }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
    static constexpr T denorm_min() { return 0; }
};
#define __METAL_LIMITS(T, DIGITS, MOST_EXPONENT, MOST, LEAST, STEP) \
    template <> struct __limits<T, false> { \
        static constexpr bool is_specialized = true, is_signed = true, is_integer = false, \
                              is_exact = false, has_infinity = true, has_quiet_NaN = true; \
        static constexpr int digits = DIGITS, radix = 2, max_exponent = MOST_EXPONENT, \
                             min_exponent = 3 - MOST_EXPONENT; \
        static constexpr T max() { return T(MOST); } \
        static constexpr T min() { return T(LEAST); } \
        static constexpr T lowest() { return T(-MOST); } \
        static constexpr T epsilon() { return T(STEP); } \
        static constexpr T infinity() { return T(__builtin_inff()); } \
        static constexpr T quiet_NaN() { return T(__builtin_nanf("")); } \
        static constexpr T denorm_min() { return T(LEAST * STEP); } \
    };
__METAL_LIMITS(float, 24, 128, 0x1.fffffep127f, 0x1p-126f, 0x1p-23f)
__METAL_LIMITS(half, 11, 16, 0x1.ffcp15f, 0x1p-14f, 0x1p-10f)
__METAL_LIMITS(bfloat, 8, 128, 0x1.fep127f, 0x1p-126f, 0x1p-7f)
template <class T> struct numeric_limits : __limits<__metal::plain<T>> {};

template <class T, size_t N> struct array {
    typedef T value_type;
    T __elements[N];
    constexpr size_t size() const { return N; }
    constexpr T &operator[](size_t i) { return __elements[i]; }
    constexpr const T &operator[](size_t i) const { return __elements[i]; }
    constexpr T *data() { return __elements; }
    constexpr const T *data() const { return __elements; }
    constexpr T *begin() { return __elements; }
    constexpr const T *begin() const { return __elements; }
    constexpr T *end() { return __elements + N; }
    constexpr const T *end() const { return __elements + N; }
};

/* A promise to Apple's compiler, which changes no value. */
template <class T> using uniform = T;
template <class T> constexpr T make_uniform(T x) { return x; }

} // namespace metal
