/* tlbench
op: dequantize_mxfp4
dtype: f32
args: x, y, i64(n)
*/
#define MXFP4
#include "kernels/shared/cpu/scaled_blocks.h"

int CPU_KERNEL(const tlbench_call *call) {
    return launch_dequantize(call);
}
