/* tlbench
op: adamw
dtype: [f32, f16, bf16]
args: param, grad, m, v, n, grad_scale, beta1, beta2, eps, 1.0 - lr * weight_decay,
  lr / (1.0 - bias_correction * pow(beta1, step)), 1.0 / (1.0 - bias_correction * pow(beta2, step))
groups: min(cdiv(cdiv(n, 16 / dtype_size), 256), max_groups)
local: 256
align: 16
*/
/* Sixteen bytes a thread keep more of them in flight. */
#include "../shared/chunks.inc"
#include "../shared/grid.inc"
#include "step.inc"

#define OVER_ROOT(square) (-rate / (sqrt((square) * v_factor) + eps))

kernel void adamw(inout T param[], in T grad[], inout T m[], inout T v[], int n, float grad_scale,
                  float beta1, float beta2, float eps, float kept, float rate, float v_factor) {
    GRID_LOOP(nth, cdiv(n, CHUNK)) {
        int i = CHUNK * nth;
        if (n - i >= CHUNK) {
            chunk grads = scaled(LOAD_CHUNK(grad, i), grad_scale), params = LOAD_CHUNK(param, i);
            chunk means = plus(scaled(LOAD_CHUNK(m, i), beta1), scaled(grads, 1.0f - beta1));
            chunk squares =
                plus(scaled(LOAD_CHUNK(v, i), beta2), times(scaled(grads, 1.0f - beta2), grads));
            params = plus(scaled(params, kept), times(means, MAP(OVER_ROOT, squares)));
            STORE_CHUNK(param, i, params);
            STORE_CHUNK(m, i, means);
            STORE_CHUNK(v, i, squares);
        } else {
            for (int last = i; last < n; last++)
                UPDATE_ONE(last)
        }
    }
}
