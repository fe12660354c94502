/* tlbench
op: add
args: a, b, y, n
global: n
local: 256
require: n <= 20000
backend: sim
*/
// Helpers see one tile as rows of several lengths, and walk it from its first row.
__device__ void put(float (&rows)[16][16], int t, float value) {
    rows[t / 16][t % 16] = value;
}

__device__ float get(const float rows[][16], int t) {
    const float(*wide)[64] = (const float(*)[64])rows;
    float same = fmaxf(wide[t / 64][t % 64], rows[t / 16][t % 16]);
    same = fmaxf(same, rows[0][t]);
    const float *second = rows[1];
    return fmaxf(same, second[t - 16]);
}

extern "C" __global__ void add(const float *a, const float *b, float *y, int n) {
    __shared__ float tile[16][16];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    put(tile, t, i < n ? a[i] : 0);
    if (i < n)
        y[i] = get(tile, t) + b[i];
}
