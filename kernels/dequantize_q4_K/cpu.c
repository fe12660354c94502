/* tlbench
op: dequantize_q4_K
dtype: f32
args: x, y, i64(n)
*/
#define Q4_K
#include "kernels/shared/cpu/scaled_blocks.h"

int CPU_KERNEL(const tlbench_call *call) {
    return launch_dequantize(call);
}
