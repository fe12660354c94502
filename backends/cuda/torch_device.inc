// What kernels use of PyTorch's headers, for NVRTC. Each behaves as PyTorch's own does.
#include <assert.h>
#include <cmath>
#include <cstdint>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <float.h>
#include <limits.h>

namespace std {
using ::max;
using ::min;
template <typename A, typename B> struct is_same { static constexpr bool value = false; };
template <typename A> struct is_same<A, A> { static constexpr bool value = true; };
template <typename A, typename B> constexpr bool is_same_v = is_same<A, B>::value;

template <typename T> struct numeric_limits;
#define TLBENCH_LIMITS(T, least, most, step)                                                       \
    template <> struct numeric_limits<T> {                                                         \
        __device__ static constexpr T min() { return least; }                                      \
        __device__ static constexpr T max() { return most; }                                       \
        __device__ static constexpr T lowest() { return -most; }                                   \
        __device__ static constexpr T epsilon() { return step; }                                   \
        __device__ static T infinity() { return __int_as_float(0x7f800000); }                      \
    };
TLBENCH_LIMITS(float, FLT_MIN, FLT_MAX, FLT_EPSILON)
TLBENCH_LIMITS(double, DBL_MIN, DBL_MAX, DBL_EPSILON)
#undef TLBENCH_LIMITS
} // namespace std

#define C10_HOST_DEVICE __device__
#define C10_DEVICE __device__
#define C10_WARP_SIZE 32
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(threads)
#define C10_LAUNCH_BOUNDS_2(threads, groups) __launch_bounds__(threads, groups)
#define CUDA_KERNEL_ASSERT(condition) assert(condition)

namespace c10 {
#define TLBENCH_NARROW(Name, Native, narrow, widen)                                                \
    struct alignas(2) Name {                                                                       \
        Native value;                                                                              \
        Name() = default;                                                                          \
        __device__ Name(float wide) : value(narrow(wide)) {}                                       \
        __device__ Name(const Native &native) : value(native) {}                                   \
        __device__ operator float() const { return widen(value); }                                 \
        __device__ explicit operator Native() const { return value; }                              \
    };                                                                                             \
    __device__ inline Name operator-(const Name &a) { return -float(a); }                          \
    TLBENCH_OPERATOR(Name, +) TLBENCH_OPERATOR(Name, -) TLBENCH_OPERATOR(Name, *)                  \
    TLBENCH_OPERATOR(Name, /)
#define TLBENCH_OPERATOR(Name, op)                                                                 \
    __device__ inline Name operator op(const Name &a, const Name &b) { return float(a) op float(b); } \
    __device__ inline Name &operator op##=(Name & a, const Name &b) { return a = a op b; }         \
    __device__ inline float &operator op##=(float &a, const Name &b) { return a op##= float(b); } \
    TLBENCH_MIXED(Name, op, float, float) TLBENCH_MIXED(Name, op, double, double)                  \
    TLBENCH_MIXED(Name, op, int, Name) TLBENCH_MIXED(Name, op, int64_t, Name)
#define TLBENCH_MIXED(Name, op, Other, Result)                                                     \
    __device__ inline Result operator op(Name a, Other b) { return Result(a) op Result(b); }       \
    __device__ inline Result operator op(Other a, Name b) { return Result(a) op Result(b); }
TLBENCH_NARROW(Half, __half, __float2half, __half2float)
TLBENCH_NARROW(BFloat16, __nv_bfloat16, __float2bfloat16, __bfloat162float)
#undef TLBENCH_NARROW
#undef TLBENCH_OPERATOR
#undef TLBENCH_MIXED
} // namespace c10

namespace at {
using namespace c10;

template <typename T> struct OpMathType { using type = T; };
template <> struct OpMathType<Half> { using type = float; };
template <> struct OpMathType<BFloat16> { using type = float; };
template <> struct OpMathType<__half> { using type = float; };
template <> struct OpMathType<__nv_bfloat16> { using type = float; };
template <typename T> using opmath_type = typename OpMathType<T>::type;

template <typename T, bool is_cuda> struct AccumulateType;
template <> struct AccumulateType<float, true> { using type = float; };
template <> struct AccumulateType<double, true> { using type = double; };
template <> struct AccumulateType<Half, true> { using type = float; };
template <> struct AccumulateType<BFloat16, true> { using type = float; };
template <> struct AccumulateType<__half, true> { using type = float; };
template <> struct AccumulateType<__nv_bfloat16, true> { using type = float; };
template <typename T, bool is_cuda> using acc_type = typename AccumulateType<T, is_cuda>::type;

template <typename T> struct DefaultPtrTraits { typedef T *PtrType; };
template <typename T> struct RestrictPtrTraits { typedef T *__restrict__ PtrType; };

template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits,
          typename Index = int64_t>
struct TensorAccessor {
    typename Traits<T>::PtrType data_;
    const Index *sizes_, *strides_;
    __device__ Index size(Index i) const { return sizes_[i]; }
    __device__ Index stride(Index i) const { return strides_[i]; }
    __device__ T *data() const { return data_; }
    __device__ decltype(auto) operator[](Index i) const {
        if constexpr (N == 1)
            return data_[strides_[0] * i];
        else
            return TensorAccessor<T, N - 1, Traits, Index>{data_ + strides_[0] * i, sizes_ + 1,
                                                           strides_ + 1};
    }
};

template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits,
          typename Index = int64_t>
struct GenericPackedTensorAccessor {
    typename Traits<T>::PtrType data_;
    Index sizes_[N], strides_[N];
    __device__ Index size(Index i) const { return sizes_[i]; }
    __device__ Index stride(Index i) const { return strides_[i]; }
    __device__ T *data() const { return data_; }
    __device__ decltype(auto) operator[](Index i) const {
        return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[i];
    }
};

template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <typename T, size_t N, template <typename> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;
} // namespace at

namespace torch {
using namespace at;
}

template <typename T> __device__ inline T gpuAtomicAdd(T *address, T value) {
    return atomicAdd(address, value);
}
