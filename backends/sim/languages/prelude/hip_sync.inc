/* HIP's barriers, fences, atomics and operations across a wavefront. */
namespace __sim {
__SIM int wavefront(); /* warpSize, which is not known yet */
} // namespace __sim

#define __syncthreads __sim_syncthreads /* the compiler has one, whose calls it may merge */
__SIM void __syncthreads() { __SIM_DO("sim.barrier.all;"); }
__SIM_LAZY int __syncthreads_count(int vote) {
    asm volatile("{ .reg .pred vote; setp.ne.u32 vote, %0, 0; bar.red.popc.u32 %0, 0, vote; }"
                 : "+r"(vote) :: "memory");
    return vote;
}
__SIM_LAZY int __syncthreads_or(int vote) { return __syncthreads_count(vote) != 0; }
__SIM_LAZY int __syncthreads_and(int vote) { return __syncthreads_count(!vote) == 0; }
__SIM void __threadfence_block() { __sim::fence(true); }
__SIM void __threadfence() { __sim::fence(false); }
__SIM void __threadfence_system() { __sim::fence(false); }

/* Wavefronts */

namespace __sim {
/* The lanes that a _sync function names must be those that call it. */
__SIM void meet(u64 mask) { asm volatile("sim.meet %0;" :: "l"(mask) : "memory"); }

/* Small integers are promoted, as the overloads of the real header do. */
template <class T> __SIM auto shuffled(T value, u32 from) {
    if constexpr (__is_integral(T)) return shuffle(+value, from % __sim::wavefront());
    else return shuffle(value, from % __sim::wavefront());
}
template <operation OP, class T> __SIM T reduce(u64 mask, T value) {
    meet(mask);
    u64 rest = mask & active();
    T r = shuffle(value, __builtin_ctzll(rest));
    while (rest &= rest - 1)
        r = combine<OP>(r, shuffle(value, __builtin_ctzll(rest)));
    return r;
}
} // namespace __sim

__SIM uint __lane_id() { return __sim::lane(); }
__SIM __sim::u64 __activemask() { return __sim::active(); }
__SIM __sim::u64 __ballot(int vote) { return __sim::ballot(vote); }
__SIM __sim::u64 __ballot64(int vote) { return __ballot(vote); }
__SIM int __any(int vote) { return __ballot(vote) != 0; }
__SIM int __all(int vote) { return __ballot(!vote) == 0; }
__SIM __sim::u64 __lanemask_eq() { return 1ULL << __lane_id(); }
__SIM __sim::u64 __lanemask_lt() { return __lanemask_eq() - 1; }
__SIM __sim::u64 __lanemask_gt() { return __sim::lanes_below(__sim::wavefront()) & ~(2 * __lanemask_eq() - 1); }
__SIM void __syncwarp() { __sim::subgroup_barrier(); }
__SIM void __syncwarp(__sim::u64 mask) { __sim::meet(mask); __sim::subgroup_barrier(); }

template <class T> __SIM auto __shfl(T value, int from, int width = __sim::wavefront()) {
    return __sim::shuffled(value, (__lane_id() & -width) + (from & (width - 1)));
}
template <class T> __SIM auto __shfl_up(T value, uint by, int width = __sim::wavefront()) {
    int self = __lane_id(), from = self - by;
    return __sim::shuffled(value, from < (self & -width) ? self : from);
}
template <class T> __SIM auto __shfl_down(T value, uint by, int width = __sim::wavefront()) {
    int self = __lane_id();
    return __sim::shuffled(value, int((self & (width - 1)) + by) >= width ? self : self + by);
}
template <class T> __SIM auto __shfl_xor(T value, int mask, int width = __sim::wavefront()) {
    int self = __lane_id(), from = self ^ mask;
    return __sim::shuffled(value, from >= ((self + width) & -width) ? self : from);
}
template <class T> __SIM __sim::u64 __match_any(T value) {
    __sim::u64 equal = 0;
    for (__sim::u64 rest = __activemask(); rest; rest &= rest - 1)
        if (__sim::bits(__sim::shuffle(value, __builtin_ctzll(rest))) == __sim::bits(value))
            equal |= rest & -rest;
    return equal;
}
template <class T> __SIM __sim::u64 __match_all(T value, int *all) {
    *all = __match_any(value) == __activemask();
    return *all ? __activemask() : 0;
}

#define __SIM_SYNCED_SHUFFLE(name, By) \
    template <class T> __SIM auto name##_sync(__sim::u64 mask, T value, By by, int width = __sim::wavefront()) { \
        __sim::meet(mask); \
        return name(value, by, width); \
    }
__SIM_SYNCED_SHUFFLE(__shfl, int) __SIM_SYNCED_SHUFFLE(__shfl_xor, int)
__SIM_SYNCED_SHUFFLE(__shfl_up, uint) __SIM_SYNCED_SHUFFLE(__shfl_down, uint)
__SIM __sim::u64 __ballot_sync(__sim::u64 mask, int vote) { __sim::meet(mask); return __ballot(vote) & mask; }
__SIM int __any_sync(__sim::u64 mask, int vote) { return __ballot_sync(mask, vote) != 0; }
__SIM int __all_sync(__sim::u64 mask, int vote) { return __ballot_sync(mask, !vote) == 0; }
template <class T> __SIM __sim::u64 __match_any_sync(__sim::u64 mask, T value) {
    __sim::meet(mask);
    return __match_any(value) & mask;
}
template <class T> __SIM __sim::u64 __match_all_sync(__sim::u64 mask, T value, int *all) {
    *all = __match_any_sync(mask, value) == (mask & __activemask());
    return *all ? mask : 0;
}
#define __SIM_REDUCE(name, OP) \
    template <class T> __SIM T __reduce_##name##_sync(__sim::u64 mask, T value) { \
        return __sim::reduce<__sim::OP>(mask, value); \
    }
__SIM_REDUCE(add, ADD) __SIM_REDUCE(min, MIN) __SIM_REDUCE(max, MAX)
__SIM_REDUCE(and, AND) __SIM_REDUCE(or, OR) __SIM_REDUCE(xor, XOR)

/* Atomics. A kernel's own overload is preferred to these templates. */

#define __SIM_ATOMIC(name, OP, in_group) \
    template <class T> __SIM T name(T *p, __sim::same<T> value) { \
        return __sim::atomic<__sim::OP>(p, value, __ATOMIC_RELAXED, in_group); \
    }
#define __SIM_ATOMICS(suffix, in_group) \
    __SIM_ATOMIC(atomicAdd##suffix, ADD, in_group) __SIM_ATOMIC(atomicSub##suffix, SUB, in_group) \
    __SIM_ATOMIC(atomicMin##suffix, MIN, in_group) __SIM_ATOMIC(atomicMax##suffix, MAX, in_group) \
    __SIM_ATOMIC(atomicAnd##suffix, AND, in_group) __SIM_ATOMIC(atomicOr##suffix, OR, in_group) \
    __SIM_ATOMIC(atomicXor##suffix, XOR, in_group) __SIM_ATOMIC(atomicExch##suffix, EXCHANGE, in_group) \
    template <class T> __SIM T atomicCAS##suffix(T *p, __sim::same<T> expected, __sim::same<T> value) { \
        return __sim::compare_swap(p, expected, value, __ATOMIC_RELAXED, in_group); \
    }
__SIM_ATOMICS(, false) __SIM_ATOMICS(_system, false) __SIM_ATOMICS(_block, true)
__SIM_ATOMIC(atomicAddNoRet, ADD, false)
__SIM_ATOMIC(unsafeAtomicAdd, ADD, false) __SIM_ATOMIC(safeAtomicAdd, ADD, false)
__SIM_ATOMIC(unsafeAtomicMin, MIN, false) __SIM_ATOMIC(safeAtomicMin, MIN, false)
__SIM_ATOMIC(unsafeAtomicMax, MAX, false) __SIM_ATOMIC(safeAtomicMax, MAX, false)
#define __SIM_WRAPPING(name, op) \
    __SIM uint name(uint *p, uint limit) { \
        asm volatile("atom.relaxed.gpu." op ".u32 %0, [%1], %0;" : "+r"(limit) : "l"(p) : "memory"); \
        return limit; \
    }
__SIM_WRAPPING(atomicInc, "inc") __SIM_WRAPPING(atomicDec, "dec")

#define __HIP_MEMORY_SCOPE_SINGLETHREAD 1
#define __HIP_MEMORY_SCOPE_WAVEFRONT 2
#define __HIP_MEMORY_SCOPE_WORKGROUP 3
#define __HIP_MEMORY_SCOPE_AGENT 4
#define __HIP_MEMORY_SCOPE_SYSTEM 5

namespace __sim {
template <class T> __SIM T *plain(const volatile T *p) { return (T *)p; }
} // namespace __sim

/* The compiler has these too, but forgets their scopes on this target. */
#define __SIM_IN(scope) ((scope) < __HIP_MEMORY_SCOPE_AGENT)
#define __SIM_FETCH(OP, p, v, order, scope) __sim::atomic<__sim::OP>(__sim::plain(p), v, order, __SIM_IN(scope))
#define __hip_atomic_load(p, order, scope) __sim::load(__sim::plain(p), order, __SIM_IN(scope))
#define __hip_atomic_store(p, v, order, scope) __sim::store(__sim::plain(p), v, order, __SIM_IN(scope))
#define __hip_atomic_exchange(...) __SIM_FETCH(EXCHANGE, __VA_ARGS__)
#define __hip_atomic_fetch_add(...) __SIM_FETCH(ADD, __VA_ARGS__)
#define __hip_atomic_fetch_sub(...) __SIM_FETCH(SUB, __VA_ARGS__)
#define __hip_atomic_fetch_min(...) __SIM_FETCH(MIN, __VA_ARGS__)
#define __hip_atomic_fetch_max(...) __SIM_FETCH(MAX, __VA_ARGS__)
#define __hip_atomic_fetch_and(...) __SIM_FETCH(AND, __VA_ARGS__)
#define __hip_atomic_fetch_or(...) __SIM_FETCH(OR, __VA_ARGS__)
#define __hip_atomic_fetch_xor(...) __SIM_FETCH(XOR, __VA_ARGS__)
#define __hip_atomic_compare_exchange_strong(p, expected, v, order, failing, scope) \
    __sim::compare_exchange(__sim::plain(p), expected, v, order, __SIM_IN(scope))
#define __hip_atomic_compare_exchange_weak __hip_atomic_compare_exchange_strong
