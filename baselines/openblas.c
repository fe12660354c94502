/* OpenBLAS, on as many threads as the cpu backend has. */
#include "baselines/arguments.h"

#include <cblas.h>

tlbench_function matmul, matvec, sum_squares;

#ifdef TLBENCH_F64
typedef double real;
#define BLAS(name) cblas_d##name
#else
typedef float real;
#define BLAS(name) cblas_s##name
#endif

int matmul(const tlbench_call *call) {
    matmul_args p = matmul_args_of(call);
    openblas_set_num_threads(call->threads);
    for (int64_t i = 0; i < p.batch; i++)
        BLAS(gemm)
    (CblasRowMajor, p.trans_a ? CblasTrans : CblasNoTrans, p.trans_b ? CblasTrans : CblasNoTrans,
     p.m, p.n, p.k, 1, (const real *)p.a + i * p.m * p.k, p.a_pitch,
     (const real *)p.b + i * p.k * p.n, p.b_pitch, 0, (real *)p.c + i * p.m * p.n, p.n);
    return 0;
}

int matvec(const tlbench_call *call) {
    matvec_args p = matvec_args_of(call);
    openblas_set_num_threads(call->threads);
    BLAS(gemv)(CblasRowMajor, CblasNoTrans, p.m, p.k, 1, p.a, p.k, p.x, 1, 0, p.y, 1);
    return 0;
}

int sum_squares(const tlbench_call *call) {
    sum_squares_args p = sum_squares_args_of(call);
    openblas_set_num_threads(call->threads);
    *(real *)p.y = BLAS(dot)(p.n, p.x, 1, p.x, 1);
    return 0;
}
