/* tlbench
op: quantize_fp8
dtype: [f32, f16, bf16]
args: x, y, scales, i64(rows), i64(cols), i64(group), i64(group_rows), f64(eps), f64(scale_ub),
  i64(ue8m0), f64(fixed_scale), f64(fp8_max)
require: fp8_max <= 448
*/
#include "kernels/shared/cpu/fp8.h"
#include "kernels/shared/cpu/kernel.h"

enum { X, Y, SCALES, ROWS, COLS, GROUP, GROUP_ROWS, EPS, SCALE_UB, UE8M0, FIXED_SCALE, FP8_MAX };

static float arg_float(const tlbench_call *call, int index) {
    return (float)call->args[index].real;
}

static float scale_for(const tlbench_call *call, float largest) {
    if (arg_float(call, FIXED_SCALE) > 0)
        return arg_float(call, FIXED_SCALE);
    if (arg_float(call, SCALE_UB) > 0)
        largest = fminf(largest, arg_float(call, SCALE_UB));
    int exponent = 0;
    float scale = fmaxf(largest, arg_float(call, EPS)) / arg_float(call, FP8_MAX);
    return arg_int(call, UE8M0) && frexpf(scale, &exponent) > 0.5F ? ldexpf(1, exponent) : scale;
}

/* The group has `height` runs of `width` elements, from element `corner` on. */
static float quantize_group(const tlbench_call *call, int64_t corner, int64_t height,
                            int64_t width) {
    int64_t cols = arg_int(call, COLS), last = corner + height * cols;
    tensor x = arg_tensor(call, X);
    vec top = {0}, most = vec_of(arg_float(call, FP8_MAX));
    for (int64_t start = corner; start < last; start += cols)
        for (int64_t i = start; i < start + width; i += LANES)
            top = vec_max(top, vec_abs(vec_load(x, i, start + width)));
    float scale = scale_for(call, lanes_max(top)), inverse = scale > 0 ? 1 / scale : 0;
    for (int64_t start = corner; start < last; start += cols) {
        for (int64_t i = start; i < start + width; i += LANES) {
            vec v = vec_load(x, i, start + width) * inverse;
            store_e4m3(call->args[Y].pointer, i, start + width,
                       vec_select(v > most, most, vec_max(v, -most)));
        }
    }
    return scale;
}

static void quantize_groups(const void *context, int64_t first, int64_t end, void *workspace) {
    (void)workspace;
    const tlbench_call *call = context;
    int64_t cols = arg_int(call, COLS), group = arg_int(call, GROUP);
    int64_t height = arg_int(call, GROUP_ROWS), across = ceil_div(cols, group);
    for (int64_t nth = first; nth < end; nth++) {
        int64_t top = nth / across * height, left = nth % across * group;
        ((float *)call->args[SCALES].pointer)[nth] =
            quantize_group(call, top * cols + left, min_i64(height, arg_int(call, ROWS) - top),
                           min_i64(group, cols - left));
    }
}

int CPU_KERNEL(const tlbench_call *call) {
    int64_t rows = arg_int(call, ROWS), cols = arg_int(call, COLS);
    int64_t count =
        ceil_div(rows, arg_int(call, GROUP_ROWS)) * ceil_div(cols, arg_int(call, GROUP));
    return run_tasks(call, (tasks){.count = count,
                                   .item_cost = ceil_div(rows * cols, count),
                                   .body = quantize_groups,
                                   .context = call});
}
