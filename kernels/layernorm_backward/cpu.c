/* tlbench
op: layernorm_backward
dtype: [f32, f16, bf16]
args: x, w, dy, rstd, mean, dx, dw, dbias, i64(rows), i64(cols)
let: {any_eps: eps} # rstd holds it
*/
#include "kernels/shared/cpu/norm_backward.h"

enum { X, W, DY, RSTD, MEAN, DX, DW, DBIAS, ROWS, COLS };

int CPU_KERNEL(const tlbench_call *call) {
    return run_norm_backward(call, (norm_backward){.x = arg_tensor(call, X),
                                                   .w = arg_tensor(call, W),
                                                   .dy = arg_tensor(call, DY),
                                                   .dx = arg_tensor(call, DX),
                                                   .dw = arg_tensor(call, DW),
                                                   .dbias = arg_tensor(call, DBIAS),
                                                   .mean = call->args[MEAN].pointer,
                                                   .rstd = call->args[RSTD].pointer,
                                                   .rows = arg_int(call, ROWS),
                                                   .cols = arg_int(call, COLS)});
}
