/* tlbench
op: silu
dtype: [f32, f16, bf16]
args: x, x, y, i64(n)
*/
#include "kernels/shared/cpu/elementwise.h"

ALWAYS_INLINE vec apply(vec a, vec b) {
    (void)b;
    return gated(a, a);
}
