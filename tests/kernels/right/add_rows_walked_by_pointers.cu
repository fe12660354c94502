/* tlbench
op: add
args: a, b, y, n
global: n
local: 64
require: n <= 20000
*/
// Pointers that start in one row of a tile go on into the next.
#define FROM(first, i) (&first)[i]

__global__ void add(const float *a, const float *b, float *y, int n) {
    __shared__ float s[8][8], t[2][4][8];
    int i = blockIdx.x * 64 + threadIdx.x, half = threadIdx.x / 32, lane = threadIdx.x % 32;
    size_t r = threadIdx.x / 8, c = threadIdx.x % 8;
    float *rows = s[4 * half], *flat = &s[0][0];
    rows[lane] = i < n ? a[i] : 0;
    (&t[half][0][0])[lane] = s[r][c];
    ((float *)s[4 * half])[lane] = t[half][r % 4][c];
    FROM(s[4 * half][0], lane) = t[half][r % 4][c];
    *(flat + 32 * half + lane) = s[r][c];
    s[0][threadIdx.x] = s[r][c];
    size_t before = r - 1, after = c + 1;
    if (i < n)
        y[i] = s[before + 1][after - 1] + b[i];
}
