/* The simulator's instructions as C++ functions, for HIP's prelude and for OpenCL's built-in
 * functions. Both are compiled as CUDA without its headers. What is a template costs almost nothing
 * until it is used. */
#pragma once

#define __SIM __attribute__((host, device)) inline
#define __SIM_DEVICE __attribute__((device)) inline
#define __SIM_UNROLL _Pragma("unroll")
#define __SIM_DO(...) asm volatile(__VA_ARGS__ ::: "memory")
#define __SIM_LACKS(what) __SIM_DO("sim.unsupported \"" what "\";")

namespace __sim {

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned u32;
typedef unsigned long long u64;
typedef long long s64;
template <class T, int N> using vec = T __attribute__((ext_vector_type(N)));

template <bool, class A, class B> struct choice { typedef A type; };
template <class A, class B> struct choice<false, A, B> { typedef B type; };
template <bool C, class A, class B> using either = typename choice<C, A, B>::type;
template <class T> using same = either<true, T, T>; /* keeps a parameter out of deduction */
template <bool> struct condition {};
template <> struct condition<true> { typedef int type; };
template <bool C> using when = typename condition<C>::type;

template <class T>
constexpr bool is_real = __is_same(T, float) || __is_same(T, double) || __is_same(T, _Float16);
template <class T> constexpr bool is_number = is_real<T> || __is_arithmetic(T) || __is_enum(T);
template <class T> constexpr bool is_signed = T(-1) < T(0);
template <class T> constexpr int width = 8 * sizeof(T);
template <class T>
using word =
    either<sizeof(T) == 8, u64, either<sizeof(T) == 4, u32, either<sizeof(T) == 2, u16, u8>>>;
template <class T> constexpr T largest = T(~0ULL >> (64 - width<T> + is_signed<T>));
template <class T> constexpr T least = T(~largest<T>);

template <class To, class From> __SIM To as(From x) { return __builtin_bit_cast(To, x); }
template <class T> __SIM word<T> bits(T x) { return as<word<T>>(x); }

/* Where a thread is. The compiler's own functions would assume the limits of NVIDIA's cards. */

#define __SIM_REGISTER(name, spelling) \
    __SIM u32 name() { u32 r; asm("mov.u32 %0, " spelling ";" : "=r"(r)); return r; }
#define __SIM_AXES(name) \
    __SIM_REGISTER(name##_x, "%%" #name ".x") __SIM_REGISTER(name##_y, "%%" #name ".y") \
    __SIM_REGISTER(name##_z, "%%" #name ".z")
__SIM_AXES(tid) __SIM_AXES(ntid) __SIM_AXES(ctaid) __SIM_AXES(nctaid)
__SIM_REGISTER(lane, "%%laneid")
__SIM_REGISTER(lane_count, "WARP_SZ")
__SIM u32 thread() { return tid_x() + ntid_x() * (tid_y() + ntid_y() * tid_z()); }
__SIM u32 thread_count() { return ntid_x() * ntid_y() * ntid_z(); }

/* Subgroups */

__SIM u64 active() { u64 r; asm volatile("sim.active.b64 %0;" : "=l"(r)); return r; }
__SIM u64 ballot(bool vote) {
    u64 r;
    asm volatile("sim.ballot.b64 %0, %1;" : "=l"(r) : "r"(u32(vote)));
    return r;
}
__SIM u64 lanes_below(u32 count) { return count < 64 ? (1ULL << count) - 1 : ~0ULL; }
__SIM u32 first_active() { return __builtin_ctzll(active()); }
__SIM void meet() { __SIM_DO("sim.meet;"); }
__SIM void subgroup_barrier() { __SIM_DO("sim.subgroup_barrier;"); }

template <class T> __SIM T shuffle(T value, u32 from) {
    u32 words[(sizeof(T) + 3) / 4] = {};
    __builtin_memcpy(words, &value, sizeof(T));
    __SIM_UNROLL for (u32 i = 0; i < sizeof(words) / 4; i++)
        asm volatile("sim.shuffle.b32 %0, %1, %2;" : "=r"(words[i]) : "r"(words[i]), "r"(from));
    __builtin_memcpy(&value, words, sizeof(T));
    return value;
}

/* Atomics. Orders are the __ATOMIC_ constants. */

enum operation { ADD, SUB, MUL, MIN, MAX, AND, OR, XOR, EXCHANGE };

__SIM void fence(bool in_group) {
    if (in_group)
        __SIM_DO("sim.fence.all.cta;");
    else
        __SIM_DO("sim.fence.all.gpu;");
}
__SIM void release(int order, bool in_group) {
    if (order >= __ATOMIC_RELEASE && in_group)
        __SIM_DO("sim.fence.all.release.cta;");
    else if (order >= __ATOMIC_RELEASE)
        __SIM_DO("sim.fence.all.release.gpu;");
}
__SIM void acquire(int order, bool in_group) {
    if (order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE && !in_group)
        __SIM_DO("sim.fence.all.acquire.gpu;");
}

#define __SIM_SCOPED(head, tail, ...) \
    do { \
        if (in_group) \
            asm volatile(head ".relaxed.cta" tail : __VA_ARGS__ : "memory"); \
        else \
            asm volatile(head ".relaxed.gpu" tail : __VA_ARGS__ : "memory"); \
    } while (0)

template <class T> __SIM T load(const T *p, int order, bool in_group) {
    either<sizeof(T) == 1, u16, word<T>> r;
    if (order == __ATOMIC_SEQ_CST)
        __SIM_DO("sim.land;");
    if constexpr (sizeof(T) == 1) __SIM_SCOPED("ld", ".u8 %0, [%1];", "=h"(r) : "l"(p));
    if constexpr (sizeof(T) == 2) __SIM_SCOPED("ld", ".u16 %0, [%1];", "=h"(r) : "l"(p));
    if constexpr (sizeof(T) == 4) __SIM_SCOPED("ld", ".u32 %0, [%1];", "=r"(r) : "l"(p));
    if constexpr (sizeof(T) == 8) __SIM_SCOPED("ld", ".u64 %0, [%1];", "=l"(r) : "l"(p));
    acquire(order, in_group);
    return as<T>(word<T>(r));
}

template <class T> __SIM void store(T *p, same<T> value, int order, bool in_group) {
    either<sizeof(T) == 1, u16, word<T>> v = bits(value);
    release(order, in_group);
    if constexpr (sizeof(T) == 1) __SIM_SCOPED("st", ".u8 [%0], %1;", : "l"(p), "h"(v));
    if constexpr (sizeof(T) == 2) __SIM_SCOPED("st", ".u16 [%0], %1;", : "l"(p), "h"(v));
    if constexpr (sizeof(T) == 4) __SIM_SCOPED("st", ".u32 [%0], %1;", : "l"(p), "r"(v));
    if constexpr (sizeof(T) == 8) __SIM_SCOPED("st", ".u64 [%0], %1;", : "l"(p), "l"(v));
}

/* Gives what was there. */
template <class T>
__SIM T compare_swap(T *p, same<T> expected, same<T> value, int order, bool in_group) {
    static_assert(sizeof(T) > 1, "no atomic operations on bytes");
    word<T> r, e = bits(expected), v = bits(value);
#define __SIM_CAS(type, c) \
    __SIM_SCOPED("atom", ".cas." type " %0, [%1], %2, %3;", "=" c(r) : "l"(p), c(e), c(v))
    release(order, in_group);
    if constexpr (sizeof(T) == 2) __SIM_CAS("b16", "h");
    if constexpr (sizeof(T) == 4) __SIM_CAS("b32", "r");
    if constexpr (sizeof(T) == 8) __SIM_CAS("b64", "l");
    acquire(order, in_group);
    return as<T>(r);
}

template <class T>
__SIM bool compare_exchange(T *p, T *expected, same<T> value, int order, bool in_group) {
    T wanted = *expected, found = compare_swap(p, wanted, value, order, in_group);
    if (bits(found) == bits(wanted))
        return true;
    *expected = found;
    return false;
}

template <class T, class Change> __SIM T update(T *p, bool in_group, Change change) {
    T old = load(p, __ATOMIC_RELAXED, in_group);
    while (!compare_exchange(p, &old, change(old), __ATOMIC_RELAXED, in_group)) {}
    return old;
}

template <operation OP, class T> __SIM T combine(T a, T b) {
    if constexpr (OP == ADD) return a + b;
    if constexpr (OP == SUB) return a - b;
    if constexpr (OP == MUL) return a * b;
    if constexpr (OP == MIN) return b < a || a != a ? b : a;
    if constexpr (OP == MAX) return a < b || a != a ? b : a;
    if constexpr (OP == AND) return a & b;
    if constexpr (OP == OR) return a | b;
    if constexpr (OP == XOR) return a ^ b;
    if constexpr (OP == EXCHANGE) return b;
}

template <operation OP, class T> __SIM T relaxed_atomic(T *p, T value, bool in_group) {
    word<T> r, v = bits(value);
#define __SIM_ATOM(op) \
    do { \
        if constexpr (sizeof(T) == 4) \
            __SIM_SCOPED("atom", op "32 %0, [%1], %2;", "=r"(r) : "l"(p), "r"(v)); \
        else \
            __SIM_SCOPED("atom", op "64 %0, [%1], %2;", "=l"(r) : "l"(p), "l"(v)); \
    } while (0)
    if constexpr (sizeof(T) < 4 || !is_number<T> || (is_real<T> && (OP == MIN || OP == MAX)))
        r = bits(update(p, in_group, [=](T old) { return combine<OP>(old, value); }));
    else if constexpr (OP == SUB) r = bits(relaxed_atomic<ADD, T>(p, -value, in_group));
    else if constexpr (OP == ADD && is_real<T>) __SIM_ATOM(".add.f");
    else if constexpr (OP == ADD) __SIM_ATOM(".add.u");
    else if constexpr (OP == MIN && is_signed<T>) __SIM_ATOM(".min.s");
    else if constexpr (OP == MIN) __SIM_ATOM(".min.u");
    else if constexpr (OP == MAX && is_signed<T>) __SIM_ATOM(".max.s");
    else if constexpr (OP == MAX) __SIM_ATOM(".max.u");
    else if constexpr (OP == AND) __SIM_ATOM(".and.b");
    else if constexpr (OP == OR) __SIM_ATOM(".or.b");
    else if constexpr (OP == XOR) __SIM_ATOM(".xor.b");
    else __SIM_ATOM(".exch.b");
    return as<T>(r);
}

template <operation OP, class T> __SIM T atomic(T *p, same<T> value, int order, bool in_group) {
    release(order, in_group);
    T old = relaxed_atomic<OP>(p, value, in_group);
    acquire(order, in_group);
    return old;
}

/* Integers */

template <class T> __SIM T multiply_high(T a, T b) {
    if constexpr (sizeof(T) == 8)
        return T(either<is_signed<T>, __int128, unsigned __int128>(a) * b >> 64);
    else
        return T(either<is_signed<T>, s64, u64>(a) * b >> width<T>);
}
template <class T> __SIM int leading_zeros(T x) {
    if constexpr (sizeof(T) == 8)
        return x ? __builtin_clzll(x) : 64;
    else
        return x ? __builtin_clz(bits(x)) - (32 - width<T>) : width<T>;
}
template <class T, class Wide> __SIM T saturate(Wide x) {
    return x < Wide(least<T>) ? least<T> : x > Wide(largest<T>) ? largest<T> : T(x);
}
/* The sum of the products of the fields of two words. */
template <int BITS> __SIM s64 packed_dot(u32 a, bool a_signed, u32 b, bool b_signed) {
    s64 sum = 0;
    __SIM_UNROLL for (int up = 0; up < 32; up += BITS)
        sum += (a_signed ? s64(int(a << up) >> (32 - BITS)) : s64(a << up >> (32 - BITS))) *
               (b_signed ? s64(int(b << up) >> (32 - BITS)) : s64(b << up >> (32 - BITS)));
    return sum;
}

} // namespace __sim
