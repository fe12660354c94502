/* tlbench
op: add
args: a, b, y, i64(n)
global: n
local: 64
*/
// Loads past the end, and drops the value. An optimiser may move the load behind the test.
// expect: cause=bounds; reason~past the end of the buffer a
__global__ void add(const float *a, const float *b, float *y, size_t n) {
    size_t i = blockIdx.x * (size_t)64 + threadIdx.x;
    float first = a[i];
    if (i < n)
        y[i] = first + b[i];
}
