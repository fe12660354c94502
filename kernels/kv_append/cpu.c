/* tlbench
op: kv_append
dtype: [f32, f16, bf16]
args: new_k, new_v, slots, k, v, i64(tokens), i64(kv_heads * dim), k_scale, v_scale
*/
#include "kernels/kv_append/call.h"

int CPU_KERNEL(const tlbench_call *call) {
    return run_kv_append(call);
}
