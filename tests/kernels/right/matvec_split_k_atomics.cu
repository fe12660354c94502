/* tlbench
op: matvec
entry: matvec<float, SLICE_LENGTH>
args: a, x, y, m, k
global: m * cdiv(k, SLICE_LENGTH)
local: 128
zero: y
tune: {SLICE_LENGTH: [128, 512]}
*/
// A template in which each thread adds a slice of a row to the output.
template <typename Real, int SLICE>
__global__ void matvec(const Real *a, const Real *x, Real *y, int m, int k) {
    size_t id = (size_t)blockIdx.x * blockDim.x + threadIdx.x, row = id % m, first = id / m * SLICE;
    Real sum = 0;
    for (size_t i = first; i < first + SLICE && i < k; i++)
        sum += a[row * k + i] * x[i];
    if (first < k)
        atomicAdd(y + row, sum);
}
