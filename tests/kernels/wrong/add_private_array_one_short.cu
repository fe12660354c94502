/* tlbench
op: add
args: a, b, y, i64(n)
global: cdiv(n, 4)
local: 64
*/
// Four sums go into a private array of three.
// expect: cause=bounds; reason~private array
__global__ void add(const float *a, const float *b, float *y, size_t n) {
    size_t first = 4 * (blockIdx.x * (size_t)64 + threadIdx.x);
    float sums[3];
    for (int j = 0; j < 4 && first + j < n; j++)
        sums[j] = a[first + j] + b[first + j];
    for (int j = 0; j < 4 && first + j < n; j++)
        y[first + j] = sums[j];
}
