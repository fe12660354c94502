/* tlbench
op: matvec
args: a, x, y, k
groups: m
local: 128
*/
// CUB and cooperative groups, whose insides shuffle past the ends of their tiles.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cub/block/block_reduce.cuh>
namespace cg = cooperative_groups;

__global__ void matvec(const float *a, const float *x, float *y, int k) {
    int t = threadIdx.x;
    float sum = 0;
    for (int i = t; i < k; i += 128)
        sum += a[(size_t)blockIdx.x * k + i] * x[i];
    using Reduce = cub::BlockReduce<float, 128>;
    __shared__ typename Reduce::TempStorage storage;
    auto tile = cg::tiled_partition<8>(cg::this_thread_block());
    sum = cg::reduce(tile, sum, cg::plus<float>());
    sum = Reduce(storage).Sum(tile.thread_rank() == 0 ? sum : 0.0f);
    if (t == 0)
        y[blockIdx.x] = sum;
}
