/* tlbench
op: rmsnorm_backward
dtype: [f32, f16, bf16]
args: x, w, dy, rstd, dx, dw, i64(rows), i64(cols), weight_offset
let: {any_eps: eps} # rstd holds it
*/
#include "kernels/shared/cpu/norm_backward.h"

enum { X, W, DY, RSTD, DX, DW, ROWS, COLS, WEIGHT_OFFSET };

int CPU_KERNEL(const tlbench_call *call) {
    return run_norm_backward(
        call, (norm_backward){.x = arg_tensor(call, X),
                              .w = arg_tensor(call, W),
                              .dy = arg_tensor(call, DY),
                              .dx = arg_tensor(call, DX),
                              .dw = arg_tensor(call, DW),
                              .rstd = call->args[RSTD].pointer,
                              .rows = arg_int(call, ROWS),
                              .cols = arg_int(call, COLS),
                              .weight_offset = (float)call->args[WEIGHT_OFFSET].real});
}
