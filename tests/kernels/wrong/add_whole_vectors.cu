/* tlbench
op: add
args: a, b, y, n
global: cdiv(n, 4)
local: 256
align: 16
*/
// The last vector is stored whole, which copies the inputs' guards into the output's.
// expect: cause=overrun y; reason~past the end of y by 3 elements
__global__ void add(const float4 *a, const float4 *b, float4 *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (4 * i < n)
        y[i] = make_float4(a[i].x + b[i].x, a[i].y + b[i].y, a[i].z + b[i].z, a[i].w + b[i].w);
}
