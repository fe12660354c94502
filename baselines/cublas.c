/* cuBLAS, with f32 sums for half types and without TF32. Its matrices are column-major, so it is
 * asked for the transposed product. */
#include "baselines/arguments.h"

#include <cublas_v2.h>

tlbench_function matmul, matvec, sum_squares;

#ifdef TLBENCH_F64
typedef double real;
#define GEMV cublasDgemv
#else
typedef float real;
#define GEMV cublasSgemv
#endif

static const cudaDataType TYPES[] = {[TLBENCH_DTYPE_F32] = CUDA_R_32F,
                                     [TLBENCH_DTYPE_F16] = CUDA_R_16F,
                                     [TLBENCH_DTYPE_BF16] = CUDA_R_16BF,
                                     [TLBENCH_DTYPE_F64] = CUDA_R_64F};
static const real ONE = 1, ZERO = 0;
static cublasHandle_t handle;

static cublasStatus_t prepare(const tlbench_call *call, cublasPointerMode_t scalars) {
    cublasStatus_t status = CUBLAS_STATUS_SUCCESS;
    if (!handle && !(status = cublasCreate(&handle)) &&
        !(status = cublasSetStream(handle, call->stream)))
        status = cublasSetMathMode(handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    return status ? status : cublasSetPointerMode(handle, scalars);
}

static int outcome(const tlbench_call *call, cublasStatus_t status) {
    if (status)
        snprintf(call->message, TLBENCH_MESSAGE_SIZE, "cuBLAS says: %s",
                 cublasGetStatusString(status));
    return status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH
               ? TLBENCH_SKIP
               : status != 0;
}

static int multiply(const tlbench_call *call, matmul_args p) {
    cudaDataType type = TYPES[call->dtype];
    cublasComputeType_t sums = type == CUDA_R_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
    cublasOperation_t of_a = p.trans_a ? CUBLAS_OP_T : CUBLAS_OP_N,
                      of_b = p.trans_b ? CUBLAS_OP_T : CUBLAS_OP_N;
    cublasStatus_t status = prepare(call, CUBLAS_POINTER_MODE_HOST);
    if (!status && p.batch == 1)
        status = cublasGemmEx(handle, of_b, of_a, p.n, p.m, p.k, &ONE, p.b, type, p.b_pitch, p.a,
                              type, p.a_pitch, &ZERO, p.c, type, p.n, sums, CUBLAS_GEMM_DEFAULT);
    else if (!status)
        status = cublasGemmStridedBatchedEx(
            handle, of_b, of_a, p.n, p.m, p.k, &ONE, p.b, type, p.b_pitch, (long long)p.k * p.n,
            p.a, type, p.a_pitch, (long long)p.m * p.k, &ZERO, p.c, type, p.n, (long long)p.m * p.n,
            p.batch, sums, CUBLAS_GEMM_DEFAULT);
    return outcome(call, status);
}

int matmul(const tlbench_call *call) {
    return multiply(call, matmul_args_of(call));
}

int matvec(const tlbench_call *call) {
    matvec_args p = matvec_args_of(call);
    if (call->dtype == TLBENCH_DTYPE_F16 || call->dtype == TLBENCH_DTYPE_BF16)
        return multiply(call, (matmul_args){p.x, p.a, p.y, .m = 1, .n = p.m, .k = p.k, .trans_b = 1,
                                            .batch = 1, .a_pitch = p.k, .b_pitch = p.k});
    cublasStatus_t status = prepare(call, CUBLAS_POINTER_MODE_HOST);
    return outcome(
        call, status ? status
                     : GEMV(handle, CUBLAS_OP_T, p.k, p.m, &ONE, p.a, p.k, p.x, 1, &ZERO, p.y, 1));
}

int sum_squares(const tlbench_call *call) {
    sum_squares_args p = sum_squares_args_of(call);
    cudaDataType type = TYPES[call->dtype];
    cublasStatus_t status = prepare(call, CUBLAS_POINTER_MODE_DEVICE);
    return outcome(call, status ? status
                                : cublasDotEx(handle, p.n, p.x, type, 1, p.x, type, 1, p.y, type,
                                              type == CUDA_R_64F ? type : CUDA_R_32F));
}
