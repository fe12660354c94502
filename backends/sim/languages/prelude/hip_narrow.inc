/* What halves and bfloat16s have in common, alone and in pairs, and then __half itself, which
 * hiprtc has without any header. All arithmetic is done in float and rounded. */
namespace __sim {
template <class T> constexpr int narrow_lanes = 0; /* 1 for such a number, and 2 for a pair */

template <class T, class F, class... More> __SIM T each(F f, T a, More... more) {
    if constexpr (narrow_lanes<T> == 1) return T(f(float(a), float(more)...));
    else return T(each(f, a.x, more.x...), each(f, a.y, more.y...));
}
} // namespace __sim

/* For a type whose one member is `field`, and that has __from(number) and __value(field). The
 * functions for volatile objects are templates, so that the type can still be copied as bytes. */
#define __SIM_NARROW_MEMBERS(Type, field) \
    Type() = default; \
    template <class T, __sim::when<__sim::is_number<T>> = 0> __SIM Type(T x) : field(__from(x)) {} \
    template <class T, __sim::when<__sim::narrow_lanes<T> == 1> = 0> \
    __SIM explicit Type(const T &x) : field(__from(float(x))) {} \
    template <class = void> __SIM Type(const volatile Type &x) : field(x.field) {} \
    template <class = void> __SIM void operator=(const Type &x) volatile { field = x.field; } \
    __SIM operator float() const { return __value(field); } \
    __SIM operator float() const volatile { return __value(field); }

#define __SIM_NARROW(test) template <class T, __sim::when<(__sim::narrow_lanes<T> test)> = 0> __SIM
#define __SIM_ONE __SIM_NARROW(== 1)
#define __SIM_PAIR __SIM_NARROW(== 2)
#define __SIM_EITHER __SIM_NARROW(> 0)
#define __SIM_LIKE __sim::same<T>

#define __SIM_NARROW_1(one, pair, ...) \
    __SIM_ONE T one(T a) { return __sim::each([](float x) { return __VA_ARGS__; }, a); } \
    __SIM_PAIR T pair(T a) { return T(one(a.x), one(a.y)); }
#define __SIM_NARROW_2(name, suffix, ...) \
    __SIM_ONE T name##suffix(T a, __SIM_LIKE b) { \
        return __sim::each([](float x, float y) { return __VA_ARGS__; }, a, b); \
    } \
    __SIM_PAIR T name##2##suffix(T a, __SIM_LIKE b) { \
        return T(name##suffix(a.x, b.x), name##suffix(a.y, b.y)); \
    }
#define __SIM_NARROW_3(name, suffix, ...) \
    __SIM_ONE T name##suffix(T a, __SIM_LIKE b, __SIM_LIKE c) { \
        return __sim::each([](float x, float y, float z) { return __VA_ARGS__; }, a, b, c); \
    } \
    __SIM_PAIR T name##2##suffix(T a, __SIM_LIKE b, __SIM_LIKE c) { \
        return T(name##suffix(a.x, b.x, c.x), name##suffix(a.y, b.y, c.y)); \
    }
#define __SIM_UNIT(x) __builtin_fminf(__builtin_fmaxf(x, 0), 1)
#define __SIM_ARITHMETIC(name, op) \
    __SIM_NARROW_2(name, , x op y) __SIM_NARROW_2(name, _rn, x op y) \
    __SIM_NARROW_2(name, _sat, __SIM_UNIT(x op y)) \
    __SIM_EITHER T operator op(T a, T b) { \
        return __sim::each([](float x, float y) { return x op y; }, a, b); \
    } \
    __SIM_EITHER T &operator op##=(T &a, __SIM_LIKE b) { return a = a op b; }
#define __SIM_COMPARISON(name, ...) \
    __SIM_ONE bool __h##name(T a, __SIM_LIKE b) { float x = a, y = b; return __VA_ARGS__; } \
    __SIM_PAIR T __h##name##2(T a, T b) { return T(__h##name(a.x, b.x), __h##name(a.y, b.y)); } \
    __SIM_PAIR bool __hb##name##2(T a, T b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
#define __SIM_RELATION(name, op, joined) \
    __SIM_COMPARISON(name, x == x && y == y && x op y) \
    __SIM_COMPARISON(name##u, x != x || y != y || x op y) \
    __SIM_PAIR bool operator op(T a, T b) { return a.x op b.x joined a.y op b.y; }
#define __SIM_FUNCTION(name) __SIM_NARROW_1(h##name, h2##name, __sim::name(x))

__SIM_ARITHMETIC(__hadd, +) __SIM_ARITHMETIC(__hsub, -) __SIM_ARITHMETIC(__hmul, *)
__SIM_ARITHMETIC(__hdiv, /)
__SIM_PAIR T __h2div(T a, T b) { return a / b; }
__SIM_NARROW_3(__hfma, , __builtin_fmaf(x, y, z))
__SIM_NARROW_3(__hfma, _sat, __SIM_UNIT(__builtin_fmaf(x, y, z)))
__SIM_NARROW_3(__hfma, _relu, __builtin_fmaxf(__builtin_fmaf(x, y, z), 0))
__SIM_NARROW_2(__hmax, , __builtin_fmaxf(x, y)) __SIM_NARROW_2(__hmax, _nan, x != x || x > y ? x : y)
__SIM_NARROW_2(__hmin, , __builtin_fminf(x, y)) __SIM_NARROW_2(__hmin, _nan, x != x || x < y ? x : y)
__SIM_NARROW_1(__hneg, __hneg2, -x) __SIM_NARROW_1(__habs, __habs2, __builtin_fabsf(x))
__SIM_NARROW_1(hrcp, h2rcp, 1 / x)
__SIM_EITHER T operator-(T a) { return __sim::each([](float x) { return -x; }, a); }
__SIM_EITHER T operator+(T a) { return a; }
__SIM_ONE T &operator++(T &a) { return a += 1; }
__SIM_ONE T &operator--(T &a) { return a -= 1; }
__SIM_RELATION(eq, ==, &&) __SIM_RELATION(ne, !=, ||) __SIM_RELATION(lt, <, &&)
__SIM_RELATION(le, <=, &&) __SIM_RELATION(gt, >, &&) __SIM_RELATION(ge, >=, &&)
__SIM_ONE bool __hisnan(T a) { return __builtin_isnan(float(a)); }
__SIM_ONE int __hisinf(T a) { return __builtin_isinf(float(a)); }
__SIM_PAIR T __hisnan2(T a) { return T(__hisnan(a.x), __hisnan(a.y)); }
__SIM_FUNCTION(ceil) __SIM_FUNCTION(floor) __SIM_FUNCTION(rint) __SIM_FUNCTION(trunc)
__SIM_FUNCTION(sin) __SIM_FUNCTION(cos) __SIM_FUNCTION(exp) __SIM_FUNCTION(exp2) __SIM_FUNCTION(exp10)
__SIM_FUNCTION(log) __SIM_FUNCTION(log2) __SIM_FUNCTION(log10) __SIM_FUNCTION(sqrt) __SIM_FUNCTION(rsqrt)
__SIM_PAIR float __low2float(T a) { return a.x; }
__SIM_PAIR float __high2float(T a) { return a.y; }
__SIM_PAIR T __lowhigh2highlow(T a) { return T(a.y, a.x); }

/* A pair, and the conversions that are named after the number (`half`) and the pair (`half2`). */
#define __SIM_NARROW_TYPES(One, Pair, one, pair) \
    template <> constexpr int __sim::narrow_lanes<One> = 1; \
    struct Pair##_raw { unsigned short x, y; }; \
    struct alignas(4) Pair { \
        One x, y; \
        Pair() = default; \
        __SIM Pair(One x, One y) : x(x), y(y) {} \
        __SIM Pair(Pair##_raw raw) : x(One##_raw{raw.x}), y(One##_raw{raw.y}) {} \
        __SIM operator Pair##_raw() const { return __builtin_bit_cast(Pair##_raw, *this); } \
    }; \
    template <> constexpr int __sim::narrow_lanes<Pair> = 2; \
    __SIM One __float2##one(float x) { return x; } \
    __SIM One __double2##one(double x) { return x; } \
    __SIM float __##one##2float(One x) { return x; } \
    __SIM_BITS(__##one##_as_short, One, short) __SIM_BITS(__##one##_as_ushort, One, ushort) \
    __SIM_BITS(__short_as_##one, short, One) __SIM_BITS(__ushort_as_##one, ushort, One) \
    __SIM Pair make_##pair(One x, One y) { return {x, y}; } \
    __SIM Pair __halves2##pair(One x, One y) { return {x, y}; } \
    __SIM Pair __##one##2##pair(One x) { return {x, x}; } \
    __SIM Pair __float2##pair##_rn(float x) { return {x, x}; } \
    __SIM Pair __floats2##pair##_rn(float x, float y) { return {x, y}; } \
    template <class V = float2> __SIM Pair __float22##pair##_rn(__sim::same<V> v) { return {v.x, v.y}; } \
    template <class V = float2> __SIM V __##pair##2float2(Pair v) { return V(v.x, v.y); } \
    __SIM One __low2##one(Pair v) { return v.x; } \
    __SIM One __high2##one(Pair v) { return v.y; } \
    __SIM Pair __low2##pair(Pair v) { return {v.x, v.x}; } \
    __SIM Pair __high2##pair(Pair v) { return {v.y, v.y}; } \
    __SIM Pair __lows2##pair(Pair a, Pair b) { return {a.x, b.x}; } \
    __SIM Pair __highs2##pair(Pair a, Pair b) { return {a.y, b.y}; }

struct __half_raw { unsigned short x; };
struct __half {
    _Float16 data;
    template <class T> static __SIM _Float16 __from(T x) { return _Float16(x); }
    static __SIM float __value(_Float16 x) { return x; }
    __SIM_NARROW_MEMBERS(__half, data)
    __SIM __half(__half_raw raw) : data(__builtin_bit_cast(_Float16, raw)) {}
    __SIM operator __half_raw() const { return __builtin_bit_cast(__half_raw, data); }
};
__SIM_NARROW_TYPES(__half, __half2, half, half2)

#define __SIM_HALF_WITH(name, I, mode, MODE) \
    template <class T = I> __SIM T __half2##name##_##mode(__half x) { \
        return __sim::to_integer<T, __sim::MODE>(x.data); \
    } \
    __SIM_CONVERSION(__##name##2half_##mode, I, __half, to_half, MODE)
#define __SIM_HALF_ROUNDED(mode, ptx, MODE) \
    __SIM_CONVERSION(__float2half_##mode, float, __half, to_half, MODE) \
    __SIM_HALF_WITH(short, short, mode, MODE) __SIM_HALF_WITH(ushort, ushort, mode, MODE) \
    __SIM_HALF_WITH(int, int, mode, MODE) __SIM_HALF_WITH(uint, uint, mode, MODE) \
    __SIM_HALF_WITH(ll, __sim::s64, mode, MODE) __SIM_HALF_WITH(ull, __sim::u64, mode, MODE)
namespace __sim {
template <class To, rounding MODE, class From> __SIM To to_half(From x) { return to_real<_Float16, MODE>(x); }
} // namespace __sim
__SIM_EACH_MODE(__SIM_HALF_ROUNDED)
