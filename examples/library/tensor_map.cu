/* tlbench
op: softmax
host: true
args: x, y, i32(rows), i32(cols)
require: cuda_arch >= 90 && cols % 4 == 0 && cols <= 256
align: 16
*/
// A kernel with a launcher of its own, which builds a tensor map. Hopper's copy engine brings each
// group a box of rows, and a warp takes one of them.
#include <cuda.h>
#include <cuda/barrier>
#include <cuda/ptx>
#include <stdio.h>
#include <tlbench.h>

const int ROWS = 8;

__global__ void softmax_rows(const __grid_constant__ CUtensorMap map, float *y, int rows, int cols) {
    namespace ptx = cuda::ptx;
    __shared__ alignas(128) float box[ROWS * 256];
    __shared__ uint64_t arrived;
    if (threadIdx.x == 0) {
        const int corner[] = {0, (int)blockIdx.x * ROWS};
        ptx::mbarrier_init(&arrived, 1);
        ptx::fence_proxy_async();
        ptx::mbarrier_arrive_expect_tx(ptx::sem_release, ptx::scope_cta, ptx::space_shared, &arrived, ROWS * cols * 4);
        ptx::cp_async_bulk_tensor(ptx::space_cluster, ptx::space_global, box, &map, corner, &arrived);
    }
    __syncthreads();
    while (!ptx::mbarrier_try_wait_parity(&arrived, 0)) {
    }

    const float *x = box + threadIdx.x / 32 * cols;
    size_t row = blockIdx.x * ROWS + threadIdx.x / 32;
    float top = -INFINITY, total = 0;
    for (int i = threadIdx.x % 32; i < cols; i += 32)
        top = fmaxf(top, x[i]);
    for (int other = 16; other; other /= 2)
        top = fmaxf(top, __shfl_xor_sync(~0U, top, other));
    for (int i = threadIdx.x % 32; i < cols; i += 32)
        total += expf(x[i] - top);
    for (int other = 16; other; other /= 2)
        total += __shfl_xor_sync(~0U, total, other);
    for (int i = threadIdx.x % 32; i < cols && row < rows; i += 32)
        y[row * cols + i] = expf(x[i] - top) / total;
}

int softmax(const tlbench_call *call) {
    static decltype(cuTensorMapEncodeTiled) *encode;
    if (!encode && cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", (void **)&encode, 12000, cudaEnableDefault))
        return 1;
    int rows = (int)call->args[2].integer, cols = (int)call->args[3].integer;
    const cuuint64_t sizes[] = {(cuuint64_t)cols, (cuuint64_t)rows}, pitch = 4 * sizes[0];
    const cuuint32_t box[] = {(cuuint32_t)cols, ROWS}, steps[] = {1, 1};
    CUtensorMap map;
    CUresult status = encode(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 2, call->args[0].pointer, sizes, &pitch, box, steps,
                             CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_NONE,
                             CU_TENSOR_MAP_L2_PROMOTION_NONE, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (status) {
        snprintf(call->message, TLBENCH_MESSAGE_SIZE, "cuTensorMapEncodeTiled returned %d", status);
        return 1;
    }
    softmax_rows<<<(rows + ROWS - 1) / ROWS, 32 * ROWS, 0, (cudaStream_t)call->stream>>>(
        map, (float *)call->args[1].pointer, rows, cols);
    return cudaGetLastError();
}
