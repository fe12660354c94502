/* tlbench
op: matvec_q6_K
dtype: f32
args: a, x, y, i64(m), i64(k)
*/
#define Q6_K
#include "kernels/shared/cpu/scaled_blocks.h"

int CPU_KERNEL(const tlbench_call *call) {
    return launch_matvec(call);
}
