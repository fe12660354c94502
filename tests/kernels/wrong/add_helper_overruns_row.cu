/* tlbench
op: add
args: a, b, y, n
global: n
local: 256
backend: sim
*/
// The last column spills into the next row, which does no harm to the values.
// expect: cause=bounds; reason~rows\[..\]\[16\]
__device__ void put(float rows[][16], int row, int column, float value) {
    rows[row][column + 1] = value;
}

extern "C" __global__ void add(const float *a, const float *b, float *y, int n) {
    __shared__ float tile[17][16];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    put(tile, t / 16, t % 16, i < n ? a[i] : 0);
    if (i < n)
        y[i] = (&tile[0][0])[t + 1] + b[i];
}
