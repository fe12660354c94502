/* tlbench
op: transpose
args: x, y, rows, cols
groups: cols / 32, rows / 32
local: 32, 8
require: [rows % 32 == 0, cols % 32 == 0]
define: {SLOW: 1}
*/
// finds bank_conflicts at --set rows=128,cols=128
__global__ void transpose(const float *x, float *y, int rows, int cols) {
    __shared__ float tile[32][SLOW ? 32 : 33];
    int left = blockIdx.x * 32, top = blockIdx.y * 32;
    for (int r = threadIdx.y; r < 32; r += 8)
        tile[r][threadIdx.x] = x[(top + r) * cols + left + threadIdx.x];
    __syncthreads();
    for (int r = threadIdx.y; r < 32; r += 8)
        y[(left + r) * rows + top + threadIdx.x] = tile[threadIdx.x][r]; // planted
}
