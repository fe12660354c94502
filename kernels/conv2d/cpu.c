/* tlbench
op: conv2d
dtype: [f32, f16, bf16]
args: x, w, y, i64(batch), i64(height), i64(width), i64(channels), i64(filters), i64(kh), i64(kw),
  i64(stride), i64(stride_w), i64(pad), i64(pad_w), i64(dilation), nchw, i64(out_h), i64(out_w)
*/
/* An implicit GEMM: patches are gathered as the product's blocks are packed. */
#include "kernels/shared/cpu/gemm.h"

enum {
    X,
    W,
    Y,
    BATCH,
    HEIGHT,
    WIDTH,
    CHANNELS,
    FILTERS,
    KH,
    KW,
    STRIDE_H,
    STRIDE_W,
    PAD_H,
    PAD_W,
    DILATION,
    NCHW,
    OUT_H,
    OUT_W
};

/* One direction of the image. */
typedef struct {
    int64_t size, taps, stride, pad, dilation, outputs;
} axis;

typedef struct {
    axis down, across;
    int64_t channels;
} geometry;

static int64_t input_position(const axis *along, int64_t output, int64_t tap) {
    return output * along->stride + tap * along->dilation - along->pad;
}

static bool is_inside(const axis *along, int64_t position) {
    return position >= 0 && position < along->size;
}

/* NHWC: part of one output pixel's patch. */
static void gather_patch(const gemm *job, tensor image, int64_t pixel, int64_t first, int64_t count,
                         tensor to) {
    const geometry *g = job->context;
    int64_t out_y = pixel / g->across.outputs, out_x = pixel % g->across.outputs;
    int64_t tap = first / g->channels, channel = first % g->channels;
    for (int64_t done = 0; done < count; tap++, channel = 0) {
        int64_t y = input_position(&g->down, out_y, tap / g->across.taps);
        int64_t x = input_position(&g->across, out_x, tap % g->across.taps);
        int64_t run = min_i64(g->channels - channel, count - done);
        if (is_inside(&g->down, y) && is_inside(&g->across, x))
            tensor_copy(tensor_from(to, done),
                        tensor_from(image, (y * g->across.size + x) * g->channels + channel), run);
        else
            memset(tensor_from(to, done).data, 0, (size_t)run * sizeof(float));
        done += run;
    }
}

/* Copies what `tap` reads of an image's row for outputs [first, first + count). */
ALWAYS_INLINE void copy_row(char *to, const char *row, const axis *across, int64_t first,
                            int64_t count, int64_t tap, int64_t size) {
    for (int64_t i = 0; i < count; i++) {
        int64_t x = input_position(across, first + i, tap);
        if (is_inside(across, x))
            memcpy(to + i * size, row + x * size, (size_t)size);
    }
}

/* NCHW: what one element of a filter meets at a run of output pixels. */
static void gather_pixels(const gemm *job, tensor image, int64_t element, int64_t first,
                          int64_t count, tensor to) {
    const geometry g = *(const geometry *)job->context;
    int64_t tap_x = element % g.across.taps, tap_y = element / g.across.taps % g.down.taps;
    int64_t channel = element / (g.across.taps * g.down.taps);
    int64_t out_y = first / g.across.outputs, out_x = first % g.across.outputs;
    char stored[BLOCK_COLS * sizeof(float)] = {0};
    tensor line = {stored, image.dtype};
    for (int64_t done = 0, run; done < count; done += run, out_y++, out_x = 0) {
        int64_t y = input_position(&g.down, out_y, tap_y);
        run = min_i64(g.across.outputs - out_x, count - done);
        if (!is_inside(&g.down, y))
            continue;
        const char *row = tensor_from(image, (channel * g.down.size + y) * g.across.size).data;
        if (image.dtype == TLBENCH_DTYPE_F32)
            copy_row(stored + done * 4, row, &g.across, out_x, run, tap_x, 4);
        else
            copy_row(stored + done * 2, row, &g.across, out_x, run, tap_x, 2);
    }
    tensor_copy(to, line, count);
}

int CPU_KERNEL(const tlbench_call *call) {
    geometry g = {
        {arg_int(call, HEIGHT), arg_int(call, KH), arg_int(call, STRIDE_H), arg_int(call, PAD_H),
         arg_int(call, DILATION), arg_int(call, OUT_H)},
        {arg_int(call, WIDTH), arg_int(call, KW), arg_int(call, STRIDE_W), arg_int(call, PAD_W),
         arg_int(call, DILATION), arg_int(call, OUT_W)},
        arg_int(call, CHANNELS),
    };
    bool nchw = arg_int(call, NCHW);
    int64_t pixels = g.down.outputs * g.across.outputs,
            k = g.down.taps * g.across.taps * g.channels;
    gemm_operand filters = {arg_tensor(call, W), .line_stride = k, .transposed = !nchw};
    gemm_operand patches = {arg_tensor(call, X), g.down.size * g.across.size * g.channels,
                            .gather = nchw ? gather_pixels : gather_patch};
    gemm job = {
        .a = nchw ? filters : patches,
        .b = nchw ? patches : filters,
        .c = arg_tensor(call, Y),
        .batch = arg_int(call, BATCH),
        .m = nchw ? arg_int(call, FILTERS) : pixels,
        .n = nchw ? pixels : arg_int(call, FILTERS),
        .k = k,
        .context = &g,
    };
    return gemm_launch(call, &job);
}
