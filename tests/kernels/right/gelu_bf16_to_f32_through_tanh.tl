/* tlbench
op: gelu
dtype: bf16
types: {y: f32}
args: x, y, n
global: n
local: 64
*/
// 1 + tanh cancels, which an f32 output shows although the input is bf16.
kernel void gelu(in T x[], out float y[], int n) {
    int i = global_id(0);
    if (i >= n)
        return;
    float v = load(x, i);
    store(y, i, 0.5f * v * (1.0f + tanh(0.7978845608f * (v + 0.044715f * v * v * v))));
}
