/* tlbench
op: mul
types: {y: f8e4m3}
args: a, b, y, n
global: n
local: 64
*/
// Rounds to bf16 first, so a value beside a tie can go the wrong way.
// expect: cause=wrong; reason~rounding twice
kernel void mul(in T a[], in T b[], out f8e4m3 y[], int n) {
    int i = global_id(0);
    if (i >= n)
        return;
    float product = load(a, i) * load(b, i);
    store(y, i, bf16_from_bits(bf16_bits(product)));
}
