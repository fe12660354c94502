/* tlbench
op: mul
types: {y: f4e2m1}
args: a, b, y, n
global: n
local: 64
*/
// Two threads store into each byte.
kernel void mul(in T a[], in T b[], out f4e2m1 y[], int n) {
    int i = global_id(0);
    if (i >= n)
        return;
    float product = load(a, i) * load(b, i);
    store(y, i, product);
}
