/* tlbench
op: matmul
args: a, b, c, n, k
global: n, m
local: 32, 32
require: [m % 32 == 0, n % 32 == 0, k % 32 == 0]
define: {SLOW: 1}
*/
// finds repeated_traffic at --set m=64,n=64,k=64
__global__ void matmul(const float *a, const float *b, float *c, int n, int k) {
    __shared__ float left[32][32], right[32][32];
    int x = threadIdx.x, y = threadIdx.y, col = blockIdx.x * 32 + x, row = blockIdx.y * 32 + y;
    float sum = 0;
    for (int i = 0; SLOW && i < k; i++)
        sum += a[row * k + i] * b[i * n + col]; // planted
    for (int first = 0; !SLOW && first < k; first += 32) {
        left[y][x] = a[row * k + first + x];
        right[y][x] = b[(first + y) * n + col];
        __syncthreads();
        for (int i = 0; i < 32; i++)
            sum += left[y][i] * right[i][x];
        __syncthreads();
    }
    c[row * n + col] = sum;
}
