/* tlbench
op: mul
types: {y: f8e4m3}
args: a, b, y, n
global: n
local: 64
*/
// Clamps to the largest value of AMD's older fp8, and not to 448.
// expect: cause=wrong; reason~stop at 240
kernel void mul(in T a[], in T b[], out f8e4m3 y[], int n) {
    int i = global_id(0);
    if (i >= n)
        return;
    float product = load(a, i) * load(b, i);
    store(y, i, abs(product) > 240.0f ? clamp(product, -240.0f, 240.0f) : product);
}
