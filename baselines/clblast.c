/* CLBlast, with the settings that it ships for the device. */
#include "baselines/arguments.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

tlbench_function matmul, matvec, sum_squares;

#ifdef TLBENCH_F64
#define BLAS(name) CLBlastD##name
#else
#define BLAS(name) CLBlastS##name
#endif

static int outcome(const tlbench_call *call, CLBlastStatusCode status) {
    if (status != CLBlastSuccess)
        snprintf(call->message, TLBENCH_MESSAGE_SIZE, "CLBlast returned the status %d",
                 (int)status);
    return status == CLBlastNoDoublePrecision ? TLBENCH_SKIP : status != CLBlastSuccess;
}

static CLBlastTranspose transposed(int is) {
    return is ? CLBlastTransposeYes : CLBlastTransposeNo;
}

int matmul(const tlbench_call *call) {
    matmul_args p = matmul_args_of(call);
    cl_command_queue queue = call->stream;
    size_t m = (size_t)p.m, n = (size_t)p.n, k = (size_t)p.k;
    if (p.batch == 1)
        return outcome(call,
                       BLAS(gemm)(CLBlastLayoutRowMajor, transposed(p.trans_a),
                                  transposed(p.trans_b), m, n, k, 1, p.a, 0, (size_t)p.a_pitch, p.b,
                                  0, (size_t)p.b_pitch, 0, p.c, 0, n, &queue, NULL));
    return outcome(call, BLAS(gemmStridedBatched)(
                             CLBlastLayoutRowMajor, transposed(p.trans_a), transposed(p.trans_b), m,
                             n, k, 1, p.a, 0, (size_t)p.a_pitch, m * k, p.b, 0, (size_t)p.b_pitch,
                             k * n, 0, p.c, 0, n, m * n, (size_t)p.batch, &queue, NULL));
}

int matvec(const tlbench_call *call) {
    matvec_args p = matvec_args_of(call);
    cl_command_queue queue = call->stream;
    return outcome(call,
                   BLAS(gemv)(CLBlastLayoutRowMajor, CLBlastTransposeNo, (size_t)p.m, (size_t)p.k,
                              1, p.a, 0, (size_t)p.k, p.x, 0, 1, 0, p.y, 0, 1, &queue, NULL));
}

int sum_squares(const tlbench_call *call) {
    sum_squares_args p = sum_squares_args_of(call);
    cl_command_queue queue = call->stream;
    return outcome(call, BLAS(dot)((size_t)p.n, p.y, 0, p.x, 0, 1, p.x, 0, 1, &queue, NULL));
}
