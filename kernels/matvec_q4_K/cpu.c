/* tlbench
op: matvec_q4_K
dtype: f32
args: a, x, y, i64(m), i64(k)
*/
#define Q4_K
#include "kernels/shared/cpu/scaled_blocks.h"

int CPU_KERNEL(const tlbench_call *call) {
    return launch_matvec(call);
}
