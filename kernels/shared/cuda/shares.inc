// Attention over a batch of uneven sequences, whose lengths only the device knows. Their turns are laid
// end to end and cut into equal shares, one for each group. A sequence that falls into several shares
// leaves a part in each, and a second pass joins those. The kernel defines DIM and JOINERS.
#include "basics.inc"

const float LOG2_E = 1.44269504F, LEAST_TOP = -3e38F; // not infinite, for a part may have no keys

// Starts a small table on its way to the cache, while the lengths that say what is needed of it are read.
INLINE void prefetch_in_grid(const int *table, size_t count) {
    size_t nth = 8 * ((size_t)threadIdx.x * gridDim.x * gridDim.y + blockIdx.y * gridDim.x + blockIdx.x);
    if (nth < count)
        asm volatile("prefetch.global.L2 [%0];" ::"l"(table + nth));
}

// The stretches of one share, one after another. Each sequence begins with IDLE turns without keys,
// which stand for what it costs to start one. A whole warp makes it together.
template <int IDLE, class Turns> struct share_walk {
    Turns turns_of;
    int share, seqs, length; // of a share
    int seq, start, cost;    // of a sequence

    INLINE share_walk(int share, int shares, int seqs, Turns turns_of)
        : turns_of(turns_of), share(share), seqs(seqs), cost(0) {
        int lane = threadIdx.x % 32, each = cdiv(seqs, 32), own = 0;
#pragma unroll 4
        for (int i = lane * each; i < min((lane + 1) * each, seqs); i++)
            own += IDLE + turns_of(i);
        int through = own;
#pragma unroll
        for (int gap = 1; gap < 32; gap *= 2) {
            int earlier = __shfl_up_sync(~0U, through, gap);
            through += lane >= gap ? earlier : 0;
        }
        length = max(cdiv(__shfl_sync(~0U, through, 31), shares), 2 * IDLE);
        int passed = min(__popc(__ballot_sync(~0U, through <= share * length)), 31);
        seq = passed * each - 1;
        start = __shfl_sync(~0U, through - own, passed);
    }
    INLINE bool next() {
        do {
            start += cost;
            if (++seq >= seqs || start >= (share + 1) * length)
                return false;
            cost = IDLE + turns_of(seq);
        } while (start + cost <= share * length);
        return true;
    }

    INLINE int first_turn() const { return max(share * length - start - IDLE, 0); }
    INLINE int end_turn() const { return min((share + 1) * length - start, cost) - IDLE; }
    INLINE bool is_first() const { return start >= share * length; }
    INLINE bool is_whole() const { return is_first() && start + cost <= (share + 1) * length; }
    INLINE int part() const { return share + seq; }
    // The first and the last part of the sequence.
    INLINE int2 all_parts() const { return {start / length + seq, (start + cost - 1) / length + seq}; }
};

// A row's highest score, in powers of two, and the total of its weights relative to that.
struct alignas(8) statistics {
    float top, total;
    INLINE float inverse() const { return total == 0 ? 0 : __fdividef(1, total); }
    INLINE float log_sum_exp(int base2) const {
        return total == 0 ? MINUS_INFINITY : (top + log2f(total)) * (base2 ? 1 : 1 / LOG2_E);
    }
};

// Four channels of a row, summed over some of its keys.
struct weighted_sums {
    statistics weights = {LEAST_TOP, 0};
    float4 sums = {};

    INLINE void add(statistics other, float4 more) {
        float top = fmaxf(weights.top, other.top);
        float kept = exp2_quickly(weights.top - top), added = exp2_quickly(other.top - top);
        weights = {top, kept * weights.total + added * other.total};
        sums = {kept * sums.x + added * more.x, kept * sums.y + added * more.y,
                kept * sums.z + added * more.z, kept * sums.w + added * more.w};
    }
    INLINE void add_lane(int mask) {
        auto theirs = [&](float mine) { return __shfl_xor_sync(~0U, mine, mask); };
        add({theirs(weights.top), theirs(weights.total)},
            {theirs(sums.x), theirs(sums.y), theirs(sums.z), theirs(sums.w)});
    }
    INLINE void store_mean(half_bits *to, float factor) const {
        factor *= weights.inverse();
        *(uint2 *)to = {pack_halves(sums.x * factor, sums.y * factor), pack_halves(sums.z * factor, sums.w * factor)};
    }
};

// Where the results go. Outputs have `heads` rows of `dim` for each sequence, and parts rows of DIM.
struct results {
    half_bits *o;
    float *lse, *part_sums;
    statistics *part_weights;
    int2 *parts;
    int heads, dim, base2;
    float factor;

    INLINE size_t row(int nth, int head) const { return (size_t)nth * heads + head; }
    INLINE void finish(int seq, int head, int channel, const weighted_sums &all) const {
        if (channel < dim)
            all.store_mean(o + row(seq, head) * dim + channel, factor);
        if (channel == 0)
            lse[row(seq, head)] = all.weights.log_sum_exp(base2);
    }
};

// JOINERS threads of a warp make four channels of a row, and divide its parts between them.
extern "C" __global__ void __launch_bounds__(128) join_parts(results out, int seqs) {
    const int ACROSS = 32 / JOINERS, WARPS_A_ROW = DIM / 4 / ACROSS, AT_ONCE = 4;
    size_t warp = (size_t)blockIdx.x * 4 + threadIdx.x / 32;
    int row = warp / WARPS_A_ROW, seq = row / out.heads, head = row % out.heads;
    int channel = 4 * (warp % WARPS_A_ROW * ACROSS + threadIdx.x % ACROSS), joiner = threadIdx.x % 32 / ACROSS;
    int2 parts = seq < seqs ? out.parts[seq] : int2{};
    if (parts.x == parts.y)
        return;
    weighted_sums all;
    for (int first = parts.x + joiner; first <= parts.y; first += AT_ONCE * JOINERS) {
        statistics weights[AT_ONCE];
        float4 sums[AT_ONCE];
        EACH(i, AT_ONCE) {
            size_t at = out.row(min(first + i * JOINERS, parts.y), head);
            weights[i] = out.part_weights[at];
            sums[i] = *(const float4 *)(out.part_sums + at * DIM + channel);
        }
        EACH(i, AT_ONCE)
            if (first + i * JOINERS <= parts.y)
                all.add(weights[i], sums[i]);
    }
#pragma unroll
    for (int mask = ACROSS; mask < 32; mask *= 2)
        all.add_lane(mask);
    if (joiner == 0)
        out.finish(seq, head, channel, all);
}
