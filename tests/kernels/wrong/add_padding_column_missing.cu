/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
*/
// The tile has a spare row where a spare column was meant.
// expect: cause=bounds; reason~cu:13\b; reason~s\[..\]\[8\]
__global__ void add(const float *a, const float *b, float *y, int n) {
    __shared__ float s[9][8];
    int i = blockIdx.x * 64 + threadIdx.x, r = threadIdx.x / 8, c = threadIdx.x % 8;
    if (c == 0)
        s[r][8] = 0;
    __syncthreads();
    s[r][c] = i < n ? a[i] : 0;
    if (i < n)
        y[i] = s[r][c] + b[i];
}
