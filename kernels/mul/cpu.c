/* tlbench
op: mul
dtype: [f32, f16, bf16]
args: a, b, y, i64(n)
*/
#include "kernels/shared/cpu/elementwise.h"

ALWAYS_INLINE vec apply(vec a, vec b) {
    return a * b;
}
