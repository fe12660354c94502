/* tlbench
op: matmul
args: a, b, c, m, n, k
groups: cdiv(n, TILE), cdiv(m, TILE)
local: TILE, TILE
define: {TILE: 16}
*/
__global__ void matmul(const float *a, const float *b, float *c, int m, int n, int k) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * TILE + ty, column = blockIdx.x * TILE + tx;
    float sum = 0;
    for (int first = 0; first < k; first += TILE) {
        left[ty][tx] = row < m && first + tx < k ? a[(size_t)row * k + first + tx] : 0;
        right[ty][tx] = first + ty < k && column < n ? b[(size_t)(first + ty) * n + column] : 0;
        __syncthreads();
        for (int i = 0; i < TILE; i++)
            sum += left[ty][i] * right[i][tx];
        __syncthreads();
    }
    if (row < m && column < n)
        c[(size_t)row * n + column] = sum;
}
