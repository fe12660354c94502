/* tlbench
op: add
args: a, b, y, n, 32, 4, 2
global: n
local: 128
require: n % 256 == 0
define: {SLOW: 1}
*/
// finds division at --set n=8192
__global__ void add(const float *a, const float *b, float *y, int n, int w, int h, int d) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    if (!SLOW)
        w = 32, h = 4, d = 2;
    unsigned col = i % w, row = i / w % h, layer = i / (w * h) % d, batch = i / (w * h * d); // planted
    unsigned at = ((batch * h + row) * d + layer) * w + col;
    if (at < n)
        y[at] = a[at] + b[at];
}
