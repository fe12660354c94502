/* Metal's library, written from its specification, and what the entry that calls a kernel needs.
 * It comes before a source that has been preprocessed and rewritten. */
#include "metal_groups.inc"

namespace metal {
/* Logging is off unless Apple's compiler is asked for it. */
struct os_log {
    constexpr os_log(const char *, const char *) {}
#define __METAL_LOG(name) template <class... A> void name(const char *, A...) const {}
    __METAL_LOG(log) __METAL_LOG(log_debug) __METAL_LOG(log_info) __METAL_LOG(log_error) __METAL_LOG(log_fault)
};
constexpr os_log os_log_default("", "");
} // namespace metal

extern "C" void __assertfail(const char *, const char *, unsigned, const char *, size_t);

namespace __metal {

/* The variable of a function constant that the header does not set then has no constant value. */
double unset_function_constant();
/* Nor has one whose type cannot hold its value. */
struct given_number {
    double value;
    template <class T> constexpr operator T() const {
        bool fits = !is_whole<element_of<T>> || double(element_of<T>(long(value))) == value;
        return T(element_of<T>(fits ? value : unset_function_constant()));
    }
};
constexpr given_number function_constant(int index) { return {__METAL_FUNCTION_CONSTANTS unset_function_constant()}; }

/* Where a thread is. The last groups of a grid may be smaller, and are packed into SIMD-groups anew. */

struct grid { ulong x, y, z; };

struct place {
    uint3 __grid, __size;
    uint __index;

    explicit place(grid threads) : __grid(threads.x, threads.y, threads.z), __index(__sim::thread()) {
        ulong3 whole(dispatch_threads_per_threadgroup());
        __size = uint3(metal::min(whole, ulong3(threads.x, threads.y, threads.z) - ulong3(threadgroup_position_in_grid()) * whole));
    }
    uint __count() const { return __size.x * __size.y * __size.z; }
    bool exists() const { return __index < __count(); }

    uint3 dispatch_threads_per_threadgroup() const { return uint3(__sim::ntid_x(), __sim::ntid_y(), __sim::ntid_z()); }
    uint3 threadgroup_position_in_grid() const { return uint3(__sim::ctaid_x(), __sim::ctaid_y(), __sim::ctaid_z()); }
    uint3 threadgroups_per_grid() const { return uint3(__sim::nctaid_x(), __sim::nctaid_y(), __sim::nctaid_z()); }
    uint3 threads_per_grid() const { return __grid; }
    uint3 threads_per_threadgroup() const { return __size; }
    uint3 thread_position_in_threadgroup() const {
        return uint3(__index % __size.x, __index / __size.x % __size.y, __index / __size.x / __size.y);
    }
    uint3 thread_position_in_grid() const {
        return threadgroup_position_in_grid() * dispatch_threads_per_threadgroup() + thread_position_in_threadgroup();
    }
    uint thread_index_in_threadgroup() const { return __index; }
    uint threads_per_simdgroup() const { return SIMD_LANES; }
    uint thread_execution_width() const { return SIMD_LANES; }
#define __METAL_PIECES(group, LANES) \
    uint thread_index_in_##group() const { return __index % LANES; } \
    uint group##_index_in_threadgroup() const { return __index / LANES; } \
    uint group##s_per_threadgroup() const { return (__count() + LANES - 1) / LANES; } \
    uint dispatch_##group##s_per_threadgroup() const { return (__sim::thread_count() + LANES - 1) / LANES; }
    __METAL_PIECES(simdgroup, SIMD_LANES) __METAL_PIECES(quadgroup, QUAD_LANES)
};

inline void limit_threads(uint most) {
    if (__sim::thread_count() > most)
        __assertfail("the group has more threads than max_total_threads_per_threadgroup", "", 0, "", 1);
}

/* A kernel's parameters. K is the type of a pointer to it. */

template <class K, int I> struct parameter_of;
template <class R, class... P, int I> struct parameter_of<R (*const)(P...), I> { typedef __type_pack_element<I, P...> type; };
template <class K, int I> using parameter = typename parameter_of<K, I>::type;

template <class K, int I> auto position(uint value) { return plain<metal::remove_reference_t<parameter<K, I>>>(value); }
template <class K, int I> auto position(uint3 v) {
    typedef plain<metal::remove_reference_t<parameter<K, I>>> T;
    if constexpr (lanes_of<T> == 3) return T(v);
    else if constexpr (lanes_of<T> == 2) return T(v.x, v.y);
    else return T(v.x);
}

template <class T> struct held { T value; };
template <class T> struct atom { typedef element_of<T> type; };
template <class T> struct atom<metal::atomic<T>> { typedef T type; };

/* The entry takes `passed`, from whose name the front end learns what the header must give. A
 * reference to constant memory takes its bytes, unless the header gives it a buffer. */
template <class K, int I, bool IS_GIVEN_POINTER> struct argument {
    typedef parameter<K, I> P;
    typedef either<__is_pointer(P), metal::remove_pointer_t<P>, metal::remove_reference_t<P>> Target;
    typedef plain<Target> T;
    typedef metal::remove_addrspace_t<Target> Spaceless;
    static_assert(!__is_same(Target, Spaceless), "in Metal, a kernel's parameter is a position, or else a pointer "
                                                 "or reference to device, constant or threadgroup memory");
    static constexpr bool by_value = !__is_pointer(P) && !IS_GIVEN_POINTER && __is_same(Target, __METAL_CONSTANT Spaceless);
    typedef either<by_value, either<__is_array(T), held<either<by_value, T, char>>, T>,
                   either<__is_same(Target, __METAL_THREADGROUP Spaceless), __METAL_THREADGROUP char *,
                          typename atom<T>::type *>> passed;

    static P received(passed &given) {
        if constexpr (by_value) return *(Target *)(T *)&given;
        else if constexpr (__is_pointer(P)) return (Target *)given;
        else return *(Target *)given;
    }
};

} // namespace __metal

#define device __METAL_DEVICE
#define threadgroup __METAL_THREADGROUP
#define constant const __METAL_CONSTANT
#define thread
