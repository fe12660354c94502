/* tlbench
op: matvec_mxfp4
dtype: f32
args: a, x, y, i64(m), i64(k)
*/
#define MXFP4
#include "kernels/shared/cpu/scaled_blocks.h"

int CPU_KERNEL(const tlbench_call *call) {
    return launch_matvec(call);
}
