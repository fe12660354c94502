/* tlbench
op: gelu
dtype: [f32, f16, bf16]
args: x, x, y, i64(n)
*/
#include "kernels/shared/cpu/elementwise.h"

ALWAYS_INLINE vec apply(vec a, vec b) {
    (void)b;
    /* (1 + tanh(z)) / 2 = sigmoid(2 z) */
    return gated(a, 1.59576912F * a * (1 + 0.044715F * a * a));
}
