/* tlbench
op: adamw
dtype: [f32, f16, bf16]
args: param, grad, m, v, n, grad_scale, beta1, beta2, eps, 1.0 - lr * weight_decay,
  lr / (1.0 - bias_correction * pow(beta1, step)), 1.0 / (1.0 - bias_correction * pow(beta2, step))
groups: min(cdiv(n, 256), max_groups)
local: 256
*/
/* One thread for each element. */
#include "../shared/grid.inc"
#include "step.inc"

kernel void adamw(inout T param[], in T grad[], inout T m[], inout T v[], int n, float grad_scale,
                  float beta1, float beta2, float eps, float kept, float rate, float v_factor) {
    GRID_LOOP(i, n)
        UPDATE_ONE(i)
}
