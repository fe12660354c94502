/* tlbench
op: rope
args: y, tokens, heads, dim, pos, theta, interleaved
global: tokens * heads * dim / 2
local: 128
inplace: {y: x}
options: --use_fast_math
*/
// In place, with the hardware's own sine, cosine and power.
__global__ void rope(float *y, int tokens, int heads, int dim, int pos, float theta,
                     int interleaved) {
    int id = blockIdx.x * blockDim.x + threadIdx.x, pairs = dim / 2;
    if (id >= tokens * heads * pairs)
        return;
    int row = id / pairs, i = id % pairs;
    int first = row * dim + (interleaved ? 2 * i : i), second = first + (interleaved ? 1 : pairs);
    float angle = (pos + row / heads) * powf(theta, -2.0f * i / dim), a = y[first], b = y[second];
    y[first] = a * cosf(angle) - b * sinf(angle);
    y[second] = a * sinf(angle) + b * cosf(angle);
}
