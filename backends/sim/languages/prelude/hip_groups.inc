/* The common parts of <hip/hip_cooperative_groups.h>. */
#pragma once

namespace cooperative_groups {

/* A block, or some lanes of one wavefront. */
class thread_group {
  protected:
    __sim::u64 lanes; /* 0 for a block */

  public:
    __SIM explicit thread_group(__sim::u64 lanes) : lanes(lanes) {}
    __SIM uint size() const { return lanes ? __popcll(lanes) : __sim::thread_count(); }
    __SIM uint num_threads() const { return size(); }
    __SIM uint thread_rank() const { return lanes ? __popcll(lanes & __lanemask_lt()) : __sim::thread(); }
    __SIM bool is_valid() const { return true; }
    __SIM void sync() const { lanes ? __syncwarp(lanes) : __syncthreads(); }
};

struct thread_block : thread_group {
    __SIM thread_block() : thread_group(0) {}
    static __SIM dim3 group_index() { return blockIdx; }
    static __SIM dim3 thread_index() { return threadIdx; }
    static __SIM dim3 group_dim() { return blockDim; }
    static __SIM dim3 dim_threads() { return blockDim; }
};
__SIM thread_block this_thread_block() { return {}; }

struct grid_group {
    static __SIM uint num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
    static __SIM uint block_rank() { return blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z); }
    static __SIM uint size() { return num_blocks() * __sim::thread_count(); }
    static __SIM uint num_threads() { return size(); }
    static __SIM uint thread_rank() { return block_rank() * __sim::thread_count() + __sim::thread(); }
    static __SIM dim3 group_dim() { return gridDim; }
    static __SIM bool is_valid() { return true; }
    static __SIM void sync() { __SIM_LACKS("a barrier of the whole grid in HIP"); }
};
__SIM grid_group this_grid() { return {}; }

class coalesced_group : public thread_group {
    __SIM uint lane_of(uint rank) const {
        __sim::u64 rest = lanes;
        while (rank--)
            rest &= rest - 1;
        return __builtin_ctzll(rest);
    }

  public:
    using thread_group::thread_group;
    template <class T> __SIM T shfl(T x, int rank) const { return __sim::shuffle(x, lane_of(rank % size())); }
    template <class T> __SIM T shfl_down(T x, uint by) const {
        return shfl(x, thread_rank() + (thread_rank() + by < size() ? by : 0));
    }
    template <class T> __SIM T shfl_up(T x, uint by) const {
        return shfl(x, thread_rank() - (thread_rank() >= by ? by : 0));
    }
    __SIM int any(int vote) const { return __any_sync(lanes, vote); }
    __SIM int all(int vote) const { return __all_sync(lanes, vote); }
    __SIM __sim::u64 ballot(int vote) const {
        return __reduce_or_sync(lanes, __sim::u64(vote != 0) << thread_rank());
    }
};
__SIM coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

__SIM __sim::u64 __tile_lanes(uint size) { return __sim::lanes_below(size) << (__lane_id() & -size); }

template <uint SIZE, class Parent = void> class thread_block_tile : public thread_group {
    uint parent_rank, parent_size;

  public:
    __SIM thread_block_tile(uint rank, uint size)
        : thread_group(__tile_lanes(SIZE)), parent_rank(rank), parent_size(size) {
        if (SIZE > warpSize)
            __SIM_LACKS("tiles that are wider than a wavefront");
    }
    template <class Other> __SIM thread_block_tile(const thread_block_tile<SIZE, Other> &other)
        : thread_block_tile(other.meta_group_rank() * SIZE, other.meta_group_size() * SIZE) {}
    static __SIM constexpr uint size() { return SIZE; }
    static __SIM constexpr uint num_threads() { return SIZE; }
    static __SIM uint thread_rank() { return __lane_id() % SIZE; }
    __SIM uint meta_group_rank() const { return parent_rank / SIZE; }
    __SIM uint meta_group_size() const { return (parent_size + SIZE - 1) / SIZE; }
    __SIM void sync() const { __syncwarp(lanes); }
    template <class T> __SIM T shfl(T x, int rank) const { return __shfl_sync(lanes, x, rank, SIZE); }
    template <class T> __SIM T shfl_down(T x, uint by) const { return __shfl_down_sync(lanes, x, by, SIZE); }
    template <class T> __SIM T shfl_up(T x, uint by) const { return __shfl_up_sync(lanes, x, by, SIZE); }
    template <class T> __SIM T shfl_xor(T x, uint mask) const { return __shfl_xor_sync(lanes, x, mask, SIZE); }
    __SIM __sim::u64 ballot(int vote) const { return __ballot_sync(lanes, vote) >> (__lane_id() & -SIZE); }
    __SIM int any(int vote) const { return __any_sync(lanes, vote); }
    __SIM int all(int vote) const { return __all_sync(lanes, vote); }
    template <class T> __SIM __sim::u64 match_any(T x) const {
        return __match_any_sync(lanes, x) >> (__lane_id() & -SIZE);
    }
};
template <uint SIZE, class Parent> __SIM thread_block_tile<SIZE, Parent> tiled_partition(const Parent &parent) {
    return {parent.thread_rank(), parent.size()};
}
__SIM coalesced_group tiled_partition(const thread_group &, uint size) { return coalesced_group(__tile_lanes(size)); }
__SIM thread_block_tile<1> this_thread() { return {0, 1}; }

template <class Group> __SIM void sync(const Group &group) { group.sync(); }
template <class Group> __SIM uint thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __SIM uint group_size(const Group &group) { return group.size(); }

#define __SIM_COMBINER(name, OP) \
    template <class T> struct name { \
        __SIM T operator()(T a, T b) const { return __sim::combine<__sim::OP>(a, b); } \
    };
__SIM_COMBINER(plus, ADD) __SIM_COMBINER(less, MIN) __SIM_COMBINER(greater, MAX)
__SIM_COMBINER(bit_and, AND) __SIM_COMBINER(bit_or, OR) __SIM_COMBINER(bit_xor, XOR)

template <class Group, class T, class Combine = plus<T>>
__SIM T inclusive_scan(const Group &group, T x, Combine combine = {}) {
    for (uint by = 1; by < group.size(); by *= 2) {
        T before = group.shfl_up(x, by);
        x = group.thread_rank() >= by ? combine(before, x) : x;
    }
    return x;
}
template <class Group, class T, class Combine = plus<T>>
__SIM T exclusive_scan(const Group &group, T x, Combine combine = {}) {
    T before = group.shfl_up(inclusive_scan(group, x, combine), 1);
    return group.thread_rank() ? before : T();
}
template <class Group, class T, class Combine> __SIM T reduce(const Group &group, T x, Combine combine) {
    return group.shfl(inclusive_scan(group, x, combine), group.size() - 1);
}

} // namespace cooperative_groups
