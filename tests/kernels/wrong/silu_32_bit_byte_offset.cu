/* tlbench
op: silu
args: x, y, i64(n)
global: n
local: 256
*/
// The input's offset in bytes has 32 bits. Finding that takes some 60 GB of host memory.
// expect: cause=wrong; flags=--thorough
__global__ void silu(const char *x, float *y, long long n) {
    long long i = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    float v = *(const float *)(x + (unsigned)(4 * i));
    y[i] = v / (1 + expf(-v));
}
