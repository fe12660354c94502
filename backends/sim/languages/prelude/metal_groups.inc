/* Metal's functions that concern other threads: barriers, atomics, SIMD-groups and their matrices. */
#pragma once
#include "metal_math.inc"

namespace metal {

/* Barriers and fences */

enum class mem_flags {
    mem_none = 0, mem_device = 1, mem_threadgroup = 2, mem_texture = 4,
    mem_threadgroup_imageblock = 8, mem_object_data = 16
};
constexpr mem_flags operator|(mem_flags a, mem_flags b) { return mem_flags(int(a) | int(b)); }
constexpr mem_flags operator&(mem_flags a, mem_flags b) { return mem_flags(int(a) & int(b)); }

enum memory_order {
    memory_order_relaxed = __ATOMIC_RELAXED, memory_order_acquire = __ATOMIC_ACQUIRE,
    memory_order_release = __ATOMIC_RELEASE, memory_order_acq_rel = __ATOMIC_ACQ_REL,
    memory_order_seq_cst = __ATOMIC_SEQ_CST
};
enum thread_scope : int {
    thread_scope_thread = 0, thread_scope_threadgroup = 1, thread_scope_device = 2, thread_scope_simdgroup = 4
};

} // namespace metal

namespace __metal {
constexpr int DEVICE_MEMORY = int(metal::mem_flags::mem_device), GROUP_MEMORY = int(metal::mem_flags::mem_threadgroup);
constexpr bool leaves_group(metal::thread_scope scope) { return scope & metal::thread_scope_device; }
} // namespace __metal

namespace metal {

inline void atomic_thread_fence(mem_flags flags, memory_order order, thread_scope scope = thread_scope_device) {
    if (order == memory_order_relaxed || scope == thread_scope_thread)
        return;
    if (int(flags) & __metal::GROUP_MEMORY)
        __SIM_DO("sim.fence.shared.cta;");
    if (int(flags) & __metal::DEVICE_MEMORY && __metal::leaves_group(scope))
        __SIM_DO("sim.fence.global.gpu;");
    else if (int(flags) & __metal::DEVICE_MEMORY)
        __SIM_DO("sim.fence.global.cta;");
}

inline void threadgroup_barrier(mem_flags flags) {
    switch (int(flags) & (__metal::GROUP_MEMORY | __metal::DEVICE_MEMORY)) {
    case 0: __SIM_DO("sim.barrier.none;"); break;
    case __metal::GROUP_MEMORY: __SIM_DO("sim.barrier.shared;"); break;
    case __metal::DEVICE_MEMORY: __SIM_DO("sim.barrier.global;"); break;
    default: __SIM_DO("sim.barrier.all;");
    }
}

inline void simdgroup_barrier(mem_flags flags) {
    __sim::meet();
    switch (int(flags) & (__metal::GROUP_MEMORY | __metal::DEVICE_MEMORY)) {
    case 0: break;
    case __metal::GROUP_MEMORY: __SIM_DO("sim.subgroup_order.shared;"); break;
    case __metal::DEVICE_MEMORY: __SIM_DO("sim.subgroup_order.global;"); break;
    default: __sim::subgroup_barrier();
    }
}

/* Atomics */

template <class T> struct atomic { T __value; };
typedef atomic<int> atomic_int;
typedef atomic<uint> atomic_uint;
typedef atomic<bool> atomic_bool;
typedef atomic<ulong> atomic_ulong;
typedef atomic<float> atomic_float;

#define __METAL_OBJECT const_cast<T *>(&object->__value)
template <class T> T atomic_load_explicit(const volatile atomic<T> *object, memory_order order) {
    return __sim::load(__METAL_OBJECT, order, false);
}
template <class T> void atomic_store_explicit(volatile atomic<T> *object, __sim::same<T> value, memory_order order) {
    __sim::store(__METAL_OBJECT, value, order, false);
}
template <class T>
bool atomic_compare_exchange_weak_explicit(volatile atomic<T> *object, T *expected, __sim::same<T> value,
                                           memory_order order, memory_order) {
    return __sim::compare_exchange(__METAL_OBJECT, expected, value, order, false);
}
#define __METAL_ATOMIC(R, name, OP) \
    template <class T> R atomic_##name##_explicit(volatile atomic<T> *object, __sim::same<T> value, memory_order order) { \
        return R(__sim::atomic<__sim::OP>(__METAL_OBJECT, value, order, false)); \
    }
__METAL_ATOMIC(T, exchange, EXCHANGE) __METAL_ATOMIC(T, fetch_add, ADD) __METAL_ATOMIC(T, fetch_sub, SUB)
__METAL_ATOMIC(T, fetch_min, MIN) __METAL_ATOMIC(T, fetch_max, MAX) __METAL_ATOMIC(T, fetch_and, AND)
__METAL_ATOMIC(T, fetch_or, OR) __METAL_ATOMIC(T, fetch_xor, XOR)
__METAL_ATOMIC(void, min, MIN) __METAL_ATOMIC(void, max, MAX)

} // namespace metal

/* SIMD-groups have 32 lanes, and quad-groups are their pieces of 4. */

namespace __metal {

constexpr uint SIMD_LANES = 32, QUAD_LANES = 4;
template <class T> using if_data = metal::enable_if_t<is_number<element_of<T>>, T>;

/* The specification wants the same value from all lanes. */
inline uint agreed(uint value) {
    if (!__builtin_constant_p(value))
        asm volatile("sim.uniform.b32 %0;" ::"r"(value));
    return value;
}

template <uint LANES> uint place_in() { return __sim::lane() % LANES; }
template <uint LANES, class T> T from_lane(T data, uint at) {
    if constexpr (LANES == SIMD_LANES) return __sim::shuffle(data, at);
    else return __sim::shuffle(data, at < LANES ? __sim::lane() - place_in<LANES>() + at : at + SIMD_LANES);
}
template <uint LANES, class T> T shifted(T data, int by) {
    uint at = place_in<LANES>() + by;
    return from_lane<LANES>(data, at < LANES ? at : place_in<LANES>());
}
template <class T> T filled(T data, T filling, int by, uint modulo) {
    uint own = __sim::lane() & (modulo - 1), at = own + by, from = __sim::lane() - own + (at & (modulo - 1));
    T inside = __sim::shuffle(data, from), outside = __sim::shuffle(filling, from);
    return at < modulo ? inside : outside;
}
template <uint LANES> ulong votes(bool vote) {
    return __sim::ballot(vote) >> (__sim::lane() - place_in<LANES>()) & __sim::lanes_below(LANES);
}

template <class Bits, uint LANES> struct vote {
    typedef Bits vote_t;
    Bits __bits;
    explicit constexpr vote(Bits bits = 0) : __bits(bits) {}
    explicit constexpr operator Bits() const { return __bits; }
    bool all() const { return !(~ulong(__bits) & __sim::lanes_below(LANES)); }
    bool any() const { return __bits & __sim::lanes_below(LANES); }
};

/* Narrow types are combined in a whole register, and rounded once. */
#define __METAL_COMBINE_AS(R, instruction, type, c, more, ...) \
    if constexpr (__is_same(decltype(x), R)) \
        asm volatile(instruction type " %0, %1" more ";" : "=" c(x) : c(x), "n"(LANES));
#define __METAL_COMBINE(name, instruction, more) \
    template <uint LANES, class T> T name(T data) { \
        if constexpr (is_vector<T>) { \
            return T(lanewise([](auto one) { return name<LANES>(one); }, data)); \
        } else { \
            auto x = either<is_real<T>, float, either<sizeof(T) == 8, either<__is_signed(T), long, ulong>, \
                                                      either<__is_signed(T), int, uint>>>(data); \
            __METAL_COMBINE_AS(float, instruction, ".f32", "f", more) \
            __METAL_COMBINE_AS(int, instruction, ".s32", "r", more) \
            __METAL_COMBINE_AS(uint, instruction, ".u32", "r", more) \
            __METAL_COMBINE_AS(long, instruction, ".s64", "l", more) \
            __METAL_COMBINE_AS(ulong, instruction, ".u64", "l", more) \
            return T(x); \
        } \
    }
#define __METAL_EACH_REDUCTION(F, ...) \
    F(sum, add, __VA_ARGS__) F(product, mul, __VA_ARGS__) F(min, min, __VA_ARGS__) F(max, max, __VA_ARGS__) \
    F(and, and, __VA_ARGS__) F(or, or, __VA_ARGS__) F(xor, xor, __VA_ARGS__)
#define __METAL_REDUCTION(name, op, ...) __METAL_COMBINE(reduce_##name, "sim.reduce." #op, ", %2")
__METAL_EACH_REDUCTION(__METAL_REDUCTION)
__METAL_COMBINE(prefix_inclusive_sum, "sim.scan.add", "")
__METAL_COMBINE(prefix_inclusive_product, "sim.scan.mul", "")
__METAL_COMBINE(prefix_exclusive_sum, "sim.scan_exclusive.add", "")
__METAL_COMBINE(prefix_exclusive_product, "sim.scan_exclusive.mul", "")

} // namespace __metal

/* MLX and PyTorch reach each of these by a second name, for bfloat. */
#define __METAL_SHARING(name, params, ...) \
    namespace metal { template <class T> __metal::if_data<T> name params { using namespace __metal; return __VA_ARGS__; } } \
    template <class... A> auto __metal_##name(A... a) { return metal::name(a...); }
#define __METAL_REDUCES(name, op, group, LANES) __METAL_SHARING(group##_##name, (T data), reduce_##name<LANES>(data))
#define __METAL_GROUP(group, LANES, Bits) \
    __METAL_SHARING(group##_shuffle, (T data, ushort at), from_lane<LANES>(data, at)) \
    __METAL_SHARING(group##_broadcast, (T data, ushort at), from_lane<LANES>(data, AGREED(at))) \
    __METAL_SHARING(group##_broadcast_first, (T data), from_lane<LANES>(data, __builtin_ctzl(votes<LANES>(true)))) \
    __METAL_SHARING(group##_shuffle_xor, (T data, ushort mask), from_lane<LANES>(data, place_in<LANES>() ^ AGREED(mask))) \
    __METAL_SHARING(group##_shuffle_down, (T data, ushort by), shifted<LANES>(data, AGREED(by))) \
    __METAL_SHARING(group##_shuffle_up, (T data, ushort by), shifted<LANES>(data, -AGREED(by))) \
    __METAL_SHARING(group##_shuffle_rotate_down, (T data, ushort by), \
                    from_lane<LANES>(data, (place_in<LANES>() + AGREED(by)) % LANES)) \
    __METAL_SHARING(group##_shuffle_rotate_up, (T data, ushort by), \
                    from_lane<LANES>(data, (place_in<LANES>() - AGREED(by)) % LANES)) \
    __METAL_SHARING(group##_shuffle_and_fill_down, (T data, T filling, ushort by, ushort modulo = LANES), \
                    filled(data, filling, AGREED(by), modulo)) \
    __METAL_SHARING(group##_shuffle_and_fill_up, (T data, T filling, ushort by, ushort modulo = LANES), \
                    filled(data, filling, -AGREED(by), modulo)) \
    __METAL_EACH_REDUCTION(__METAL_REDUCES, group, LANES) \
    namespace metal { \
    typedef __metal::vote<Bits, LANES> group##_vote; \
    inline group##_vote group##_ballot(bool vote) { return group##_vote(__metal::votes<LANES>(vote)); } \
    inline group##_vote group##_active_threads_mask() { return group##_ballot(true); } \
    inline bool group##_any(bool vote) { return __metal::votes<LANES>(vote); } \
    inline bool group##_all(bool vote) { return !__metal::votes<LANES>(!vote); } \
    inline bool group##_is_first() { return __metal::place_in<LANES>() == __builtin_ctzl(__metal::votes<LANES>(true)); } \
    }
#define AGREED(value) agreed(value)
__METAL_GROUP(simd, 32, ulong)
#undef AGREED
#define AGREED(value) uint(value) /* it may differ from one quad-group to the next */
__METAL_GROUP(quad, 4, ushort)
#undef AGREED
#define __METAL_SCAN(name) __METAL_SHARING(simd_##name, (T data), name<32>(data))
__METAL_SCAN(prefix_inclusive_sum) __METAL_SCAN(prefix_inclusive_product)
__METAL_SCAN(prefix_exclusive_sum) __METAL_SCAN(prefix_exclusive_product)
template <class T> T __metal_get_simdgroup_size(T) { return __metal::SIMD_LANES; }
template <class T> T __metal_get_thread_index_in_simdgroup(T) { return __sim::lane(); }

/* Matrices. Each lane holds two neighbours in a row, at the place where Apple's GPUs have them.
 * The specification leaves that open, but MLX counts on it. */

namespace __metal {
inline uint own_row() { return (__sim::lane() / 4 & 4) + __sim::lane() / 2 % 4; }
inline uint own_column() { return (__sim::lane() / 4 & 2) * 2 + __sim::lane() % 2 * 2; }
template <int I> ulong own_offset(ulong stride, ulong2 origin, bool is_transposed) {
    ulong down = is_transposed ? own_column() + I : own_row(), across = is_transposed ? own_row() : own_column() + I;
    return (origin.y + down) * stride + origin.x + across;
}
} // namespace __metal

namespace metal {

template <class T, int C, int R = C> struct simdgroup_matrix {
    static_assert(C == 8 && R == 8, "in Metal, a SIMD-group's matrix has 8 rows and 8 columns");
    vec<T, 2> __own;
    simdgroup_matrix() = default;
    template <class S, __metal::when<__metal::is_number<S>> = 0> simdgroup_matrix(S diagonal)
        : __own(__metal::own_row() == __metal::own_column() ? T(diagonal) : T(),
                __metal::own_row() == __metal::own_column() + 1 ? T(diagonal) : T()) {}
    vec<T, 2> &thread_elements() { return __own; }
    const vec<T, 2> &thread_elements() const { return __own; }
};
typedef simdgroup_matrix<half, 8> simdgroup_half8x8;
typedef simdgroup_matrix<bfloat, 8> simdgroup_bfloat8x8;
typedef simdgroup_matrix<float, 8> simdgroup_float8x8;

template <class T, int C = 8, int R = C, class S> simdgroup_matrix<T, C, R> make_filled_simdgroup_matrix(S value) {
    simdgroup_matrix<T, C, R> m;
    m.__own = T(value);
    return m;
}
template <class T> simdgroup_matrix<T, 8> make_filled_simdgroup_matrix(T value) {
    return make_filled_simdgroup_matrix<T, 8>(value);
}

template <class T>
void simdgroup_load(simdgroup_matrix<T, 8> &m, const __sim::same<T> *from, ulong stride = 8, ulong2 origin = 0,
                    bool is_transposed = false) {
    __sim::meet();
    m.__own.x = from[__metal::own_offset<0>(stride, origin, is_transposed)];
    m.__own.y = from[__metal::own_offset<1>(stride, origin, is_transposed)];
}
template <class T>
void simdgroup_store(simdgroup_matrix<T, 8> m, __sim::same<T> *to, ulong stride = 8, ulong2 origin = 0,
                     bool is_transposed = false) {
    __sim::meet();
    to[__metal::own_offset<0>(stride, origin, is_transposed)] = m.__own.x;
    to[__metal::own_offset<1>(stride, origin, is_transposed)] = m.__own.y;
}

template <class D, class A, class B, class C>
void simdgroup_multiply_accumulate(simdgroup_matrix<D, 8> &d, simdgroup_matrix<A, 8> a, simdgroup_matrix<B, 8> b,
                                   simdgroup_matrix<C, 8> c) {
    float x, y;
    asm volatile("sim.matrix8.f32 %0, %1, %2, %3, %4, %5, %6, %7;"
                 : "=f"(x), "=f"(y)
                 : "f"(float(a.__own.x)), "f"(float(a.__own.y)), "f"(float(b.__own.x)), "f"(float(b.__own.y)),
                   "f"(float(c.__own.x)), "f"(float(c.__own.y)));
    d.__own = vec<D, 2>(x, y);
}
template <class D, class A, class B>
void simdgroup_multiply(simdgroup_matrix<D, 8> &d, simdgroup_matrix<A, 8> a, simdgroup_matrix<B, 8> b) {
    simdgroup_multiply_accumulate(d, a, b, make_filled_simdgroup_matrix<D, 8>(0));
}
template <class T> simdgroup_matrix<T, 8> operator*(simdgroup_matrix<T, 8> a, simdgroup_matrix<T, 8> b) {
    simdgroup_multiply(a, a, b);
    return a;
}

} // namespace metal
