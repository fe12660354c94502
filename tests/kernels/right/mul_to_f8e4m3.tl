/* tlbench
op: mul
types: {y: f8e4m3}
args: a, b, y, n
global: n
local: 64
*/
// Rounds once to fp8, and saturates at 448.
kernel void mul(in T a[], in T b[], out f8e4m3 y[], int n) {
    int i = global_id(0);
    if (i >= n)
        return;
    float product = load(a, i) * load(b, i);
    store(y, i, product);
}
