/* tlbench
op: topk
dtype: [f32, f16, bf16]
entry: topk
args: x, values, indices, cols, k
groups: rows
local: 1024
define:
  OWN: "k <= 1024 ? 1 : k <= 2048 ? 2 : 4"
require:
  - cuda_arch >= 70 && k <= 4096 && cols * dtype_size % 16 == 0
  - rows <= 65536 && cols <= 1 << 30
align: 16
*/
// For a large k. A group for each row finds the k-th key from histograms of 11 bits, gathers the winners,
// and sorts them in its registers, OWN in each thread.
#include "../shared/cuda/basics.inc"

const int THREADS = 1024, DIGIT = 11, BINS = 1 << DIGIT;
#ifdef TLBENCH_F32
typedef unsigned element;
const unsigned INFINITE = 0x7F800000;
#elif defined(TLBENCH_BF16)
typedef half_bits element;
const unsigned INFINITE = 0x7F800000;
#else
typedef half_bits element;
const unsigned INFINITE = 0x7C000000;
#endif
const int BITS = 8 * sizeof(element), PIECE = 16 / sizeof(element);

// Keys compare as their floats do, and NaN is the largest. They fill the leading BITS of a word.
INLINE unsigned key_of(element stored) {
    unsigned bits = (unsigned)stored << (32 - BITS);
    bool is_reversed = bits >> 31 && bits <= (INFINITE | 1U << 31);
    return is_reversed ? bits ^ ~0U << (32 - BITS) : bits | 1U << 31;
}

template <class Visit> INLINE void each_key(const element *row, int cols, Visit visit) {
    const int IN_FLIGHT = 4, STEP = THREADS * PIECE;
    struct alignas(16) piece {
        element at[PIECE];
    };
    for (int first = threadIdx.x * PIECE; first < cols; first += IN_FLIGHT * STEP) {
        piece held[IN_FLIGHT];
        EACH(j, IN_FLIGHT) held[j] = *(const piece *)(row + min(first + j * STEP, cols - PIECE));
        EACH(j, IN_FLIGHT)
            if (first + j * STEP < cols)
                EACH(i, PIECE) visit(key_of(held[j].at[i]), first + j * STEP + i);
    }
}

// Over the group's earlier threads.
INLINE int sum_before(int own) {
    __shared__ int of_warps[32];
    auto through_lane = [](int sum) {
        EACH(i, 5) {
            int earlier = __shfl_up_sync(~0U, sum, 1 << i);
            sum += threadIdx.x % 32 >= 1 << i ? earlier : 0;
        }
        return sum;
    };
    int through = through_lane(own);
    if (threadIdx.x % 32 == 31)
        of_warps[threadIdx.x / 32] = through;
    __syncthreads();
    int of_warp = of_warps[threadIdx.x % 32];
    return __shfl_sync(~0U, through_lane(of_warp) - of_warp, threadIdx.x / 32) + through - own;
}

// The k-th key begins with `prefix`, as `ties` keys do, and `above` keys are larger than all of those.
struct threshold {
    unsigned prefix, known; // the latter masks the prefix
    int above, ties;
};

INLINE threshold find_threshold(const element *row, int cols, int k) {
    __shared__ int bins[BINS];
    __shared__ threshold found;
    threshold now = {0, 0, 0, cols};
    for (int left = 32; left > 32 - BITS && now.above + now.ties > k; left -= DIGIT) {
        int shift = max(left - DIGIT, 0), highest = BINS - 1 - 2 * threadIdx.x;
        EACH(i, 2) bins[highest - i] = 0;
        __syncthreads();
        each_key(row, cols, [&](unsigned key, int) {
            if ((key & now.known) == now.prefix)
                atomicAdd(&bins[(key >> shift) % BINS], 1);
        });
        __syncthreads();
        int above = now.above + sum_before(bins[highest] + bins[highest - 1]);
        EACH(i, 2) {
            int ties = bins[highest - i];
            if (above < k && above + ties >= k)
                found = {now.prefix | (unsigned)(highest - i) << shift, ~0U << shift, above, ties};
            above += ties;
        }
        __syncthreads();
        now = found;
    }
    return now;
}

// A bitonic sort into descending order. Place OWN * t + i is own[i] of thread t.
INLINE void sort(u64 (&own)[OWN], u64 *exchange, int count) {
    for (int run = 2; run < 2 * max(count, OWN); run *= 2) {
        auto keep = [&](int i, int gap, u64 other) {
            int place = OWN * threadIdx.x + i;
            bool takes_larger = !(place & gap) == !(place & run);
            own[i] = (other > own[i]) == takes_larger ? other : own[i];
        };
        for (int gap = run / 2; gap >= 32 * OWN; gap /= 2) {
            __syncthreads();
            EACH(i, OWN) exchange[i * THREADS + threadIdx.x] = own[i];
            __syncthreads();
            EACH(i, OWN) keep(i, gap, exchange[i * THREADS + (threadIdx.x ^ gap / OWN)]);
        }
#pragma unroll
        for (int gap = 16 * OWN; gap > 0; gap /= 2) {
            if (gap >= run)
                continue;
            u64 others[OWN];
            EACH(i, OWN) others[i] = gap >= OWN ? __shfl_xor_sync(~0U, own[i], gap / OWN) : own[(i ^ gap) % OWN];
            EACH(i, OWN) keep(i, gap, others[i]);
        }
    }
}

extern "C" __global__ void __launch_bounds__(THREADS) topk(const element *x, element *values, int *indices, int cols, int k) {
    __shared__ u64 winners[OWN * THREADS]; // a key, and then its column
    __shared__ int next_place[2];
    const element *row = x + (size_t)blockIdx.x * cols;
    threshold least = find_threshold(row, cols, k);
    if (threadIdx.x == 0)
        next_place[0] = 0, next_place[1] = least.above;
    __syncthreads();
    each_key(row, cols, [&](unsigned key, int col) {
        if (key >= least.prefix) {
            int place = atomicAdd(&next_place[(key & least.known) == least.prefix], 1);
            if (place < k)
                winners[place] = (u64)key << 32 | col;
        }
    });
    __syncthreads();

    u64 own[OWN];
    EACH(i, OWN) own[i] = OWN * threadIdx.x + i < k ? winners[OWN * threadIdx.x + i] : 0;
    sort(own, winners, k);
    EACH(i, OWN) {
        int rank = OWN * threadIdx.x + i, col = (unsigned)own[i];
        if (rank < k)
            indices[(size_t)blockIdx.x * k + rank] = col, values[(size_t)blockIdx.x * k + rank] = row[col];
    }
}
