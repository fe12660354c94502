/* tlbench
op: add
args: struct(a, b, y + n + 1, i64(n))
global: n
local: 256
*/
// The pointer to the end of y is one element too far.
// expect: cause=overrun y|bounds
struct Params {
    const float *a, *b;
    float *y_end;
    long long n;
};

__global__ void add(Params p) {
    long long i = blockIdx.x * 256LL + threadIdx.x;
    if (i < p.n)
        p.y_end[i - p.n] = p.a[i] + p.b[i];
}
