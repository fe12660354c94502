/* tlbench
op: add
args: a, b, y, i64(n)
global: n
local: 64
align: 16
require: cuda_arch >= 90 && n % 4 == 0
*/
// It waits for the wrong phase, which on a card may count as over or never come.
// expect: cause=barrier; reason~for ever
__global__ void add(const float *a, const float *b, float *y, size_t n) {
    __shared__ __align__(16) float tile[64];
    __shared__ unsigned long long arrived;
    size_t first = blockIdx.x * (size_t)64;
    unsigned bytes = 4 * min(n - first, (size_t)64), t = threadIdx.x;
    unsigned at = __cvta_generic_to_shared(tile), barrier = __cvta_generic_to_shared(&arrived);
    if (t == 0) {
        asm volatile("mbarrier.init.shared.b64 [%0], 1; fence.proxy.async;" ::"r"(barrier) : "memory");
        asm volatile("mbarrier.arrive.expect_tx.shared.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
        asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];"
                     ::"r"(at), "l"(a + first), "r"(bytes), "r"(barrier) : "memory");
    }
    __syncthreads();
    for (int is_over = 0; !is_over;)
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared.b64 p, [%1], 1; selp.s32 %0, 1, 0, p; }"
                     : "=r"(is_over) : "r"(barrier) : "memory");
    if (first + t < n)
        tile[t] += b[first + t];
    asm volatile("fence.proxy.async;" ::: "memory");
    __syncthreads();
    if (t == 0)
        asm volatile("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2;"
                     "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
                     ::"l"(y + first), "r"(at), "r"(bytes) : "memory");
}
