/* tlbench
op: sum_squares
args: x, y, n
groups: 4
local: 1
zero: y
backend: sim
*/
// Each group adds its sum with one compare-and-swap, and does not look whether that succeeded.
// expect: cause=race; reason~cu:15\b; reason~comes between
extern "C" __global__ void sum_squares(const float *x, int *y, int n) {
    float sum = 0;
    for (long long i = blockIdx.x; i < n; i += gridDim.x)
        sum += x[i] * x[i];
    int old = *y;
    atomicCAS(y, old, __float_as_int(__int_as_float(old) + sum));
}
