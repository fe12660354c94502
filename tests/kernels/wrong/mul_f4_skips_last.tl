/* tlbench
op: mul
types: {y: f4e2m1}
args: a, b, y, n
global: n
local: 64
*/
// Leaves half of the last byte unwritten, in a type that has no NaN to show it.
// expect: cause=unwritten; smallest=n=2
kernel void mul(in T a[], in T b[], out f4e2m1 y[], int n) {
    int i = global_id(0);
    if (i >= n - 1)
        return;
    float product = load(a, i) * load(b, i);
    store(y, i, product);
}
