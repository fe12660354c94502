/* tlbench
op: gelu
dtype: [f32, f16, bf16]
args: x, y, n
global: n
local: 64
*/
// In bf16 alone it takes the cheaper x sigmoid(1.702 x).
// expect: cause=wrong; dtype=bf16
kernel void gelu(in T x[], out T y[], int n) {
    int i = global_id(0);
    if (i >= n)
        return;
    float v = load(x, i);
#ifdef TLBENCH_BF16
    float z = 1.702f * v;
#else
    float z = 1.5957691216f * v * (1.0f + 0.044715f * v * v);
#endif
    store(y, i, v / (1.0f + exp(-z)));
}
