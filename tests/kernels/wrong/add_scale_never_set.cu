/* tlbench
op: add
args: a, b, y, i64(n)
global: n
local: 64
*/
// The factor is set only for odd threads; an optimiser takes it to be 1 for all.
// expect: cause=unset; reason~never set
__global__ void add(const float *a, const float *b, float *y, size_t n) {
    size_t i = blockIdx.x * (size_t)64 + threadIdx.x;
    float factor;
    if (threadIdx.x % 2)
        factor = 1;
    if (i < n)
        y[i] = factor * (a[i] + b[i]);
}
