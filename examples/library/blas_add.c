/* tlbench
op: add
args: a, b, y, i32(n)
options: -lopenblas
*/
// A kernel that calls a library: y = a + b through BLAS.
#include <cblas.h>
#include <tlbench.h>

int add(const tlbench_call *call) {
    const float *a = call->args[0].pointer, *b = call->args[1].pointer;
    float *y = call->args[2].pointer;
    int n = (int)call->args[3].integer;
    cblas_scopy(n, a, 1, y, 1);
    cblas_saxpy(n, 1, b, 1, y, 1);
    return 0;
}
