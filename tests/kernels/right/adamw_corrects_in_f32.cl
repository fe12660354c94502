/* tlbench
op: adamw
args: param, grad, m, v, n, lr, beta1, beta2, eps, weight_decay, step
global: n
local: 64
require: n <= 8200
*/
// It forms the bias corrections in f32, and interpolates the moments.
kernel void adamw(global float *param, global const float *grad, global float *m, global float *v,
                  int n, float lr, float beta1, float beta2, float eps, float decay, int step) {
    int i = get_global_id(0);
    if (i >= n)
        return;
    float g = grad[i], first = 1 - pown(beta1, step), second = 1 - pown(beta2, step);
    m[i] = g + beta1 * (m[i] - g);
    v[i] = g * g + beta2 * (v[i] - g * g);
    float change = lr / first * m[i] / (sqrt(v[i]) / sqrt(second) + eps);
    param[i] = param[i] * (1 - lr * decay) - change;
}
