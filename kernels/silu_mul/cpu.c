/* tlbench
op: silu_mul
dtype: [f32, f16, bf16]
args: gate, up, y, i64(n)
*/
#include "kernels/shared/cpu/elementwise.h"

ALWAYS_INLINE vec apply(vec a, vec b) {
    return gated(a, a) * b;
}
