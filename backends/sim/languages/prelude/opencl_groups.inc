/* OpenCL C's built-in functions that concern other threads: positions, barriers, atomics, and the
 * functions of subgroups and groups. */
#pragma once
#include "opencl_builtins.inc"

#pragma clang force_cuda_host_device begin
namespace __sim {

#define PLAIN(name, ...) struct cl_##name : each_lane { static auto of __VA_ARGS__ };

/* Positions */

#define AXIS(name, source, beyond) \
    PLAIN(name, (u32 d) { \
        return u64(d == 0 ? source##_x() : d == 1 ? source##_y() : d == 2 ? source##_z() : beyond); \
    })
AXIS(get_local_id, tid, 0) AXIS(get_local_size, ntid, 1)
AXIS(get_group_id, ctaid, 0) AXIS(get_num_groups, nctaid, 1)
ALIAS(get_enqueued_local_size, get_local_size)
PLAIN(get_global_id, (u32 d) {
    return cl_get_group_id::of(d) * cl_get_local_size::of(d) + cl_get_local_id::of(d);
})
PLAIN(get_global_size, (u32 d) { return cl_get_num_groups::of(d) * cl_get_local_size::of(d); })
PLAIN(get_global_offset, (u32) { return 0; })
PLAIN(get_work_dim, () { return cl_get_global_size::of(2) > 1 ? 3 : cl_get_global_size::of(1) > 1 ? 2 : 1; })
PLAIN(get_local_linear_id, () { return thread(); })
PLAIN(get_global_linear_id, () {
    u64 row = cl_get_global_id::of(2) * cl_get_global_size::of(1) + cl_get_global_id::of(1);
    return row * cl_get_global_size::of(0) + cl_get_global_id::of(0);
})
PLAIN(get_sub_group_local_id, () { return lane(); })
PLAIN(get_sub_group_id, () { return thread() / lane_count(); })
PLAIN(get_max_sub_group_size, () { return lane_count(); })
PLAIN(get_sub_group_size, () { return cl_min::of(lane_count(), thread_count() - (thread() - lane())); })
PLAIN(get_num_sub_groups, () { return (thread_count() + lane_count() - 1) / lane_count(); })
ALIAS(get_enqueued_num_sub_groups, get_num_sub_groups)

/* Barriers and fences */

enum { LOCAL_FENCE = 1, GLOBAL_FENCE = 2 };
enum { WORK_ITEM, WORK_GROUP, DEVICE, ALL_DEVICES, SUB_GROUP };

inline bool in_group(int scope) { return scope != DEVICE && scope != ALL_DEVICES; }

PLAIN(atomic_work_item_fence, (u32 spaces, int order, int scope) {
    if (spaces & GLOBAL_FENCE)
        acquire(order, in_group(scope));
    if (order < __ATOMIC_RELEASE)
        return;
    if (spaces & LOCAL_FENCE)
        __SIM_DO("sim.fence.shared.cta;");
    if (spaces & GLOBAL_FENCE && in_group(scope))
        __SIM_DO("sim.fence.global.cta;");
    else if (spaces & GLOBAL_FENCE)
        __SIM_DO("sim.fence.global.release.gpu;");
})
/* OpenCL C 1.2 has no other fence, and kernels rely on it between groups. */
PLAIN(mem_fence, (u32 spaces) { cl_atomic_work_item_fence::of(spaces, __ATOMIC_ACQ_REL, DEVICE); })
ALIAS(write_mem_fence, mem_fence)
PLAIN(read_mem_fence, (u32 spaces) { cl_atomic_work_item_fence::of(spaces, __ATOMIC_ACQUIRE, DEVICE); })

PLAIN(barrier, (u32 spaces, int scope = WORK_GROUP) {
    int order = in_group(scope) ? __ATOMIC_RELAXED : __ATOMIC_ACQ_REL;
    cl_atomic_work_item_fence::of(spaces, order, scope);
    switch (spaces & (LOCAL_FENCE | GLOBAL_FENCE)) {
    case 0: __SIM_DO("sim.barrier.none;"); break;
    case LOCAL_FENCE: __SIM_DO("sim.barrier.shared;"); break;
    case GLOBAL_FENCE: __SIM_DO("sim.barrier.global;"); break;
    default: __SIM_DO("sim.barrier.all;");
    }
    cl_atomic_work_item_fence::of(spaces, order, scope);
})
ALIAS(work_group_barrier, barrier)
PLAIN(sub_group_barrier, (u32 spaces, int scope = SUB_GROUP) {
    int order = in_group(scope) ? __ATOMIC_RELAXED : __ATOMIC_ACQ_REL;
    cl_atomic_work_item_fence::of(spaces, order, scope);
    meet();
    if (spaces)
        subgroup_barrier();
    cl_atomic_work_item_fence::of(spaces, order, scope);
})

/* Atomics */

constexpr operation op_add = ADD, op_sub = SUB, op_mul = MUL, op_min = MIN, op_max = MAX,
                    op_and = AND, op_or = OR, op_xor = XOR, op_xchg = EXCHANGE,
                    op_exchange = EXCHANGE, op_inc = ADD, op_dec = SUB;
#define ORDERED int order = __ATOMIC_SEQ_CST, int scope = DEVICE

template <operation OP> struct cl_old_atomic : each_lane {
    template <class T> static T of(T *p, same<T> v = 1) { return atomic<OP>(p, v, __ATOMIC_RELAXED, false); }
};
EACH(atomic_cmpxchg, (T *p, T expected, T v) { return compare_swap(p, expected, v, __ATOMIC_RELAXED, false); })
ALIAS(atom_cmpxchg, atomic_cmpxchg)

template <operation OP> struct cl_atomic : each_lane {
    template <class T> static T of(T *p, same<T> v, ORDERED) { return atomic<OP>(p, v, order, in_group(scope)); }
};
EACH(atomic_init, (T *p, T v) { *p = v; })
EACH(atomic_load, (T *p, ORDERED) { return load(p, order, in_group(scope)); })
EACH(atomic_store, (T *p, T v, ORDERED) { store(p, v, order, in_group(scope)); })
EACH(atomic_compare_exchange_strong,
     (T *p, T *expected, T v, int order = __ATOMIC_SEQ_CST, int = 0, int scope = DEVICE) {
         return compare_exchange(p, expected, v, order, in_group(scope));
     })
ALIAS(atomic_compare_exchange_weak, atomic_compare_exchange_strong)
EACH(atomic_flag_test_and_set, (T *p, ORDERED) { return cl_atomic<EXCHANGE>::of(p, 1, order, scope) != 0; })
EACH(atomic_flag_clear, (T *p, ORDERED) { store(p, 0, order, in_group(scope)); })

/* Subgroups. The functions that are not called non-uniform need all lanes. */

enum collective { kind_reduce, kind_scan_inclusive, kind_scan_exclusive };

template <class T> using in_register =
    either<is_real<T>, wide<T>, either<sizeof(T) == 8, either<is_signed<T>, s64, u64>, either<is_signed<T>, int, u32>>>;

#define COLLECT_AS(T, name, c) \
    if constexpr (__is_same(decltype(x), T) && KIND == kind_reduce) \
        asm volatile("sim.reduce." name " %0, %1, %2;" : "=" c(x) : c(x), "r"(cluster)); \
    if constexpr (__is_same(decltype(x), T) && KIND == kind_scan_inclusive) \
        asm volatile("sim.scan." name " %0, %1;" : "=" c(x) : c(x)); \
    if constexpr (__is_same(decltype(x), T) && KIND == kind_scan_exclusive) \
        asm volatile("sim.scan_exclusive." name " %0, %1;" : "=" c(x) : c(x));
#define COLLECT(op) \
    template <collective KIND, operation OP, class T> requires(OP == op_##op) \
    T collect(T value, u32 cluster) { \
        in_register<T> x = value; \
        COLLECT_AS(int, #op ".s32", "r") COLLECT_AS(u32, #op ".u32", "r") \
        COLLECT_AS(s64, #op ".s64", "l") COLLECT_AS(u64, #op ".u64", "l") \
        COLLECT_AS(float, #op ".f32", "f") COLLECT_AS(double, #op ".f64", "d") \
        if constexpr (!is_real<T> && sizeof(T) < 4 && (OP == MIN || OP == MAX)) \
            return saturate<T>(x); /* the identity is that of a whole register */ \
        return T(x); \
    }
COLLECT(add) COLLECT(mul) COLLECT(min) COLLECT(max) COLLECT(and) COLLECT(or) COLLECT(xor)

template <collective KIND, operation OP> struct cl_collect : each_lane {
    template <class T> static T of(T x, u32 cluster = 0) { return collect<KIND, OP>(x, cluster); }
};
template <collective KIND, operation OP> struct cl_collect_logical : each_lane {
    static int of(int x, u32 cluster = 0) { return collect<KIND, OP>(int(x != 0), cluster) & 1; }
};
template <class F> struct with_all_lanes : each_lane {
    static auto of(auto... a) { meet(); return F::of(a...); }
};

PLAIN(sub_group_non_uniform_any, (int vote) { return ballot(vote) != 0; })
PLAIN(sub_group_non_uniform_all, (int vote) { return ballot(!vote) == 0; })
EACH(sub_group_non_uniform_all_equal, (T x) { return ballot(x != shuffle(x, first_active())) == 0; })
PLAIN(sub_group_elect, () { return lane() == first_active(); })
EACH(sub_group_broadcast_first, (T x) { return shuffle(x, first_active()); })
EACH(sub_group_shuffle, (T x, u32 from) { return shuffle(x, from); })
EACH(sub_group_shuffle_xor, (T x, u32 mask) { return shuffle(x, lane() ^ mask); })
EACH(sub_group_shuffle_up, (T x, u32 by) { return shuffle(x, lane() - by); })
EACH(sub_group_shuffle_down, (T x, u32 by) { return shuffle(x, lane() + by); })
EACH(sub_group_clustered_rotate, (T x, int by, u32 size) {
    return shuffle(x, (lane() & -size) + ((lane() + by) & (size - 1)));
})
EACH(sub_group_rotate, (T x, int by) { return cl_sub_group_clustered_rotate::of(x, by, lane_count()); })
ALIAS(sub_group_non_uniform_broadcast, sub_group_shuffle)
typedef with_all_lanes<cl_sub_group_shuffle> cl_sub_group_broadcast;
typedef with_all_lanes<cl_sub_group_non_uniform_any> cl_sub_group_any;
typedef with_all_lanes<cl_sub_group_non_uniform_all> cl_sub_group_all;

inline vec<int, 4> spread(u64 mask) { return {int(mask), int(mask >> 32), 0, 0}; }
inline u64 existing() { return lanes_below(cl_get_sub_group_size::of()); }
inline u64 gathered(vec<u32, 4> mask) { return (u64(mask.y) << 32 | mask.x) & existing(); }

WHOLE(sub_group_ballot, (int vote) { return spread(ballot(vote)); })
WHOLE(sub_group_inverse_ballot, (auto mask) { return gathered(mask) >> lane() & 1; })
WHOLE(sub_group_ballot_bit_extract, (auto mask, u32 at) { return gathered(mask) >> at & 1; })
WHOLE(sub_group_ballot_bit_count, (auto mask) { return __builtin_popcountll(gathered(mask)); })
WHOLE(sub_group_ballot_inclusive_scan, (auto mask) {
    return __builtin_popcountll(gathered(mask) & lanes_below(lane() + 1));
})
WHOLE(sub_group_ballot_exclusive_scan, (auto mask) {
    return __builtin_popcountll(gathered(mask) & lanes_below(lane()));
})
WHOLE(sub_group_ballot_find_lsb, (auto mask) { return cl_ctz::of(gathered(mask)); })
WHOLE(sub_group_ballot_find_msb, (auto mask) { return 63 - leading_zeros(gathered(mask)); })
WHOLE(get_sub_group_eq_mask, () { return spread(1ULL << lane()); })
WHOLE(get_sub_group_lt_mask, () { return spread(lanes_below(lane())); })
WHOLE(get_sub_group_le_mask, () { return spread(lanes_below(lane() + 1)); })
WHOLE(get_sub_group_gt_mask, () { return spread(existing() & ~lanes_below(lane() + 1)); })
WHOLE(get_sub_group_ge_mask, () { return spread(existing() & ~lanes_below(lane())); })

ALIAS(intel_sub_group_shuffle, sub_group_shuffle) ALIAS(intel_sub_group_shuffle_xor, sub_group_shuffle_xor)
EACH(intel_sub_group_shuffle_down, (T current, T next, u32 by) {
    u32 from = lane() + by;
    T near = shuffle(current, from), far = shuffle(next, from - lane_count());
    return from < lane_count() ? near : far;
})
EACH(intel_sub_group_shuffle_up, (T previous, T current, u32 by) {
    return cl_intel_sub_group_shuffle_down::of(previous, current, lane_count() - by);
})
WHOLE(block_read, (auto *p) {
    meet();
    return generate<R>([&](int i) { return p[lane() + i * lane_count()]; });
})
WHOLE(block_write, (auto *p, auto value) {
    meet();
    __SIM_UNROLL for (int i = 0; i < lanes<decltype(value)>; i++)
        p[lane() + i * lane_count()] = lane_of(value, i);
})

/* Groups. Values cross through atomic accesses, so that the barriers need order none of the kernel's
 * own accesses. */

__attribute__((shared)) u64 group_exchange[128];

template <class T> void leave(u32 index, T x) { store((T *)&group_exchange[index], x, __ATOMIC_RELAXED, true); }
template <class T> T fetch(u32 index) { return load((T *)&group_exchange[index], __ATOMIC_RELAXED, true); }
inline void wait_for_group() { __SIM_DO("sim.barrier.none;"); }

template <collective KIND, operation OP> struct cl_group_collect : each_lane {
    template <class T> static T of(T x) {
        u32 mine = cl_get_sub_group_id::of();
        wait_for_group();
        T total = collect<kind_reduce, OP>(x, 0), r = collect<KIND, OP>(x, 0);
        if (lane() == 0)
            leave(mine, total);
        wait_for_group();
        if (KIND == kind_reduce)
            r = fetch<T>(0);
        u32 end = KIND == kind_reduce ? cl_get_num_sub_groups::of() : mine;
        _Pragma("nounroll") for (u32 i = KIND == kind_reduce; i < end; i++)
            r = combine<OP, T>(r, fetch<T>(i));
        return r;
    }
};
PLAIN(work_group_any, (int vote) { return cl_group_collect<kind_reduce, OR>::of(int(vote != 0)); })
PLAIN(work_group_all, (int vote) { return !cl_work_group_any::of(!vote); })
EACH(work_group_broadcast, (T value, u64 x, u64 y = 0, u64 z = 0) {
    wait_for_group();
    if (thread() == x + ntid_x() * (y + ntid_y() * z))
        leave(0, value);
    wait_for_group();
    return fetch<T>(0);
})

/* A copy lands only when the group waits for its event, and its source stays in use until then. */
template <bool INWARDS> struct cl_async_copy : whole {
    template <class R, class T> static R of(T *to, T *from, u64 count, u64 stride, R event) {
        constexpr int PIECE = sizeof(T) < 16 ? sizeof(T) : 16;
        __SIM_DO("sim.barrier.copy;");
        asm volatile("sim.copy_arguments %0, %1, %2, %3, %4;"
                     :: "l"(to), "l"(from), "l"(count), "l"(stride), "l"(u64(u32(u64(event)))) : "memory");
        for (u64 i = thread(); i < count; i += thread_count()) {
            __SIM_UNROLL for (int at = 0; at < sizeof(T); at += PIECE) {
                if constexpr (INWARDS)
                    asm volatile("sim.copy.shared [%0], [%1], %2;"
                                 :: "l"(pointer<char, 3>(to + i) + at),
                                    "l"((char *)(from + i * stride) + at), "n"(PIECE) : "memory");
                else
                    asm volatile("sim.copy.global [%0], [%1], %2;"
                                 :: "l"((char *)(to + i * stride) + at),
                                    "l"(pointer<char, 3>(from + i) + at), "n"(PIECE) : "memory");
            }
        }
        u32 number;
        asm volatile("sim.event %0, %1;" : "=r"(number) : "r"(u32(u64(event))) : "memory");
        return R(u64(number));
    }
    template <class R, class T> static R of(T *to, T *from, u64 count, R event) {
        return of<R>(to, from, count, 1, event);
    }
};
WHOLE(wait_group_events, (int count, auto events) {
    for (int i = 0; i < count; i++)
        asm volatile("sim.wait_event %0;" :: "r"(u32(u64(events[i]))) : "memory");
    __SIM_DO("sim.barrier.events;");
})
WHOLE(prefetch, (auto, u64) {})

} // namespace __sim
#pragma clang force_cuda_host_device end
