/* tlbench
op: matvec
args: a, x, y, m, k
groups: m, 2
local: 1
zero: y
require: m >= 40
backend: sim
*/
// The two groups that share a row are far apart in the grid, and one may undo the other's sum.
// expect: cause=race; reason~comes between
extern "C" __global__ void matvec(const float *a, const float *x, float *y, int m, int k) {
    float sum = 0;
    for (long long c = blockIdx.y; c < k; c += 2)
        sum += a[(long long)blockIdx.x * k + c] * x[c];
    atomicExch(y + blockIdx.x, atomicAdd(y + blockIdx.x, 0.0f) + sum);
}
