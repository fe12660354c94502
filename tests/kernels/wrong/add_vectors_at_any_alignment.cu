/* tlbench
op: add
args: a, b, y, i64(n)
global: n / 4
local: 64
align: 4
require: n % 4 == 0
*/
// Loads 16 bytes at once, though its header promises to take buffers aligned to 4.
// expect: cause=misaligned; reason~multiple of 16
__global__ void add(const float *a, const float *b, float *y, size_t n) {
    size_t i = blockIdx.x * (size_t)64 + threadIdx.x;
    if (i >= n / 4)
        return;
    float4 p = ((const float4 *)a)[i], q = ((const float4 *)b)[i];
    ((float4 *)y)[i] = make_float4(p.x + q.x, p.y + q.y, p.z + q.z, p.w + q.w);
}
