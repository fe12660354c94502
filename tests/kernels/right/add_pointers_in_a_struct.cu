/* tlbench
op: add
args: struct(a, b, y + n, i64(n))
global: n
local: 256
*/
// Takes one struct, and indexes back from the end of y.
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
