/* tlbench
op: mul
types: {y: f8e5m2}
args: a, b, y, n
global: n
local: 64
*/
// Keeps the upper byte of an f16, which cuts the result off.
// expect: cause=wrong; reason~cut off towards 0|the other neighbour
kernel void mul(in T a[], in T b[], out f8e5m2 y[], int n) {
    int i = global_id(0);
    if (i >= n)
        return;
    float product = load(a, i) * load(b, i);
    store(y, i, f8e5m2_from_bits(f16_bits(product) >> 8));
}
