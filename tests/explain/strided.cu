/* tlbench
op: add
args: a, b, y, n
global: cdiv(n, 32)
local: 128
define: {SLOW: 1}
*/
// finds uncoalesced at --set n=16384
__global__ void add(const float *a, const float *b, float *y, int n) {
    int thread = blockIdx.x * blockDim.x + threadIdx.x, threads = gridDim.x * blockDim.x;
    for (int k = 0; k < 32; k++) {
        int i = SLOW ? thread * 32 + k : k * threads + thread;
        if (i < n)
            y[i] = a[i] + b[i]; // planted
    }
}
