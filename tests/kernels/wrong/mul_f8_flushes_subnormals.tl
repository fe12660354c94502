/* tlbench
op: mul
types: {y: f8e4m3}
args: a, b, y, n
global: n
local: 64
*/
// Gives 0 under 2^-6, where fp8 still has seven values.
// expect: cause=wrong; reason~zero
kernel void mul(in T a[], in T b[], out f8e4m3 y[], int n) {
    int i = global_id(0);
    if (i >= n)
        return;
    float product = load(a, i) * load(b, i);
    store(y, i, abs(product) < 0.015625f ? 0.0f : product);
}
