/* tlbench
op: attention_backward
args: q, k, v, dout, dq, dk, dv, heads / kv_heads, q_len, kv_len, dim, causal
zero: dq, dk, dv
global: batch * kv_heads
local: 1
require: batch * heads * q_len * kv_len * dim <= 100000
*/
// It repeats the forward pass, and reads neither o nor lse.
float product(global const float *a, global const float *b, int dim) {
    float sum = 0;
    for (int d = 0; d < dim; d++)
        sum += a[d] * b[d];
    return sum;
}

kernel void backward(global const float *q, global const float *k, global const float *v,
                     global const float *dout, global float *dq, global float *dk, global float *dv,
                     int sharing, int q_len, int kv_len, int dim, int causal) {
    int cache = get_global_id(0), queries = sharing * q_len;
    float scale = rsqrt((float)dim);
    for (int row = cache * queries; row < (cache + 1) * queries; row++) {
        int a = row * dim, first = cache * kv_len * dim;
        int keys = causal ? row % q_len + kv_len - q_len + 1 : kv_len;
        float top = -INFINITY, total = 0, delta = 0;
        for (int b = first; b < first + keys * dim; b += dim)
            top = fmax(top, product(q + a, k + b, dim) * scale);
        for (int b = first; b < first + keys * dim; b += dim) {
            float weight = exp(product(q + a, k + b, dim) * scale - top);
            total += weight;
            delta += weight * product(dout + a, v + b, dim);
        }
        delta /= total;
        for (int b = first; b < first + keys * dim; b += dim) {
            float p = exp(product(q + a, k + b, dim) * scale - top) / total;
            float slope = p * (product(dout + a, v + b, dim) - delta) * scale;
            for (int d = 0; d < dim; d++) {
                dq[a + d] += slope * k[b + d];
                dk[b + d] += slope * q[a + d];
                dv[b + d] += p * dout[a + d];
            }
        }
    }
}
