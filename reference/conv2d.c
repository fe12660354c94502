/* A convolution is the product of the filters and the image's patches. */
#include "reference/products.h"

#include <string.h>

enum {
    BATCH,
    HEIGHT,
    WIDTH,
    CHANNELS,
    FILTERS,
    KH,
    KW,
    STRIDE,
    PAD,
    STRIDE_W,
    PAD_W,
    DILATION,
    NCHW,
    OUT_H,
    OUT_W
};
enum { X, W };

static int64_t patch_size(const op_case *c) {
    return op_int(c, KH) * op_int(c, KW) * op_int(c, CHANNELS);
}

/* The place, in one image plane, that a filter tap reads for an output pixel; -1 in the padding. */
static int64_t source_pixel(const op_case *c, int64_t pixel, int64_t tap) {
    int64_t y = pixel / op_int(c, OUT_W) * op_int(c, STRIDE) - op_int(c, PAD) +
                tap / op_int(c, KW) * op_int(c, DILATION);
    int64_t x = pixel % op_int(c, OUT_W) * op_int(c, STRIDE_W) - op_int(c, PAD_W) +
                tap % op_int(c, KW) * op_int(c, DILATION);
    bool inside = y >= 0 && y < op_int(c, HEIGHT) && x >= 0 && x < op_int(c, WIDTH);
    return inside ? y * op_int(c, WIDTH) + x : -1;
}

/* Channels last: a line is one output pixel's patch, [kh, kw, channels]. */
static void read_patch(const op_case *c, const operand *image, int64_t pixel, int64_t first,
                       int64_t count, double *values) {
    int64_t channels = op_int(c, CHANNELS);
    for (int64_t done = 0; done < count;) {
        int64_t channel = (first + done) % channels, run = least(count - done, channels - channel);
        int64_t source = source_pixel(c, pixel, (first + done) / channels);
        if (source < 0)
            memset(values + done, 0, (size_t)run * sizeof(double));
        else
            op_read(c, X, image->offset + source * channels + channel, run, values + done);
        done += run;
    }
}

/* Channels first: a line is what one element of a filter, [channels, kh, kw], meets at each pixel.
 */
static void read_shifted_plane(const op_case *c, const operand *image, int64_t element,
                               int64_t first, int64_t count, double *values) {
    int64_t taps = op_int(c, KH) * op_int(c, KW);
    int64_t plane = image->offset + element / taps * op_int(c, HEIGHT) * op_int(c, WIDTH);
    for (int64_t i = 0; i < count; i++) {
        int64_t source = source_pixel(c, first + i, element % taps);
        if (source < 0)
            values[i] = 0;
        else
            op_read(c, X, plane + source, 1, values + i);
    }
}

/* An image's outputs are [pixels, filters], or with `nchw` [filters, pixels]. */
static void compute(const op_case *c, int64_t first, int64_t end, const op_output *out) {
    bool nchw = op_int(c, NCHW);
    int64_t pixels = op_int(c, OUT_H) * op_int(c, OUT_W), k = patch_size(c);
    int64_t m = nchw ? op_int(c, FILTERS) : pixels, n = nchw ? pixels : op_int(c, FILTERS);
    int64_t image_size = op_int(c, HEIGHT) * op_int(c, WIDTH) * op_int(c, CHANNELS);
    for (int64_t row = first; row < end;) {
        int64_t rows = least(end - row, m - row % m);
        operand patches = {X, row / m * image_size, .read = nchw ? read_shifted_plane : read_patch};
        operand filters = {W, .stride = k, .transposed = !nchw};
        product p = {
            nchw ? filters : patches, nchw ? patches : filters, row % m, row % m + rows, n, k};
        product_accumulate(c, &p, out->value + (row - first) * n, out->scale + (row - first) * n);
        row += rows;
    }
    product_take_roots(out->scale, (end - first) * n);
}

static void adjust_input(const op_case *c, const op_stretch *stretch) {
    product_fit_input(c, stretch, patch_size(c));
}

static const char CONV2D_STARTER[] =
    "int i = global_id(0);\n"
    "if (i >= batch * out_h * out_w * filters)\n"
    "    return;\n"
    "int f = i % filters, pixel = i / filters, image = pixel / (out_h * out_w);\n"
    "int top = pixel / out_w % out_h * stride - pad, left = pixel % out_w * stride - pad;\n"
    "float total = 0.0f;\n"
    "for (int tap = 0; tap < kh * kw; tap++) {\n"
    "    int row = top + tap / kw, col = left + tap % kw;\n"
    "    if (row < 0 || row >= height || col < 0 || col >= width)\n"
    "        continue;\n"
    "    int x_first = ((image * height + row) * width + col) * channels;\n"
    "    int w_first = (f * kh * kw + tap) * channels;\n"
    "    for (int c = 0; c < channels; c++)\n"
    "        total += x[x_first + c] * w[w_first + c];\n"
    "}\n"
    "y[i] = total;\n";

/* Zeros and outliers do not gate: Winograd and FFT spread an input's rounding over its tile. */
OP_DEFINE(conv2d) = {
    .name = "conv2d",
    .summary = "2D cross-correlation with stride, zero padding and dilation; NHWC or NCHW",
    .dtypes = FLOAT_DTYPES,
    .params =
        {
            {"batch", OP_SIZE, .model_sizes = "8, 32"},
            {"height", OP_SIZE, .model_sizes = "7, 14, 28, 56, 224"},
            {"width", OP_SIZE, .model_sizes = "7, 14, 28, 56, 224"},
            {"channels", OP_SIZE, .model_sizes = "3, 64, 256, 512, 2048"},
            {"filters", OP_SIZE, .model_sizes = "64, 256, 512, 2048"},
            {"kh", OP_SIZE, .model_sizes = "1, 3, 5, 7"},
            {"kw", OP_SIZE, .model_sizes = "1, 3, 5, 7"},
            {"stride", OP_OPTION, "1", .trials = "stride = 2; stride = 3"},
            {"pad", OP_OPTION, "0", .trials = "pad = 1; pad = 3"},
            {"stride_w", OP_OPTION, "stride", .trials = "stride_w = stride % 3 + 1"},
            {"pad_w", OP_OPTION, "pad", .trials = "pad_w = pad + 1; pad_w = pad / 2"},
            {"dilation", OP_OPTION, "1",
             .trials = "dilation = 2, height = max(height, 2 * kh), width = max(width, 2 * kw);"
                       "dilation = 3, height = max(height, 3 * kh), width = max(width, 3 * kw)"},
            {"nchw", OP_OPTION, "0", .trials = "nchw = 1"},
            {"out_h", OP_DERIVED,
             .value = "(height + 2 * pad - dilation * (kh - 1) - 1) / max(stride, 1) + 1"},
            {"out_w", OP_DERIVED,
             .value = "(width + 2 * pad_w - dilation * (kw - 1) - 1) / max(stride_w, 1) + 1"},
        },
    .require = "stride >= 1 && stride_w >= 1 && dilation >= 1 && nchw <= 1 && "
               "height + 2 * pad > dilation * (kh - 1) && width + 2 * pad_w > dilation * (kw - 1)",
    .inputs = {{"x",
                "batch, nchw ? channels : height, nchw ? height : width, nchw ? width : channels",
                .role = OP_DATA},
               {"w", "filters, nchw ? channels : kh, nchw ? kh : kw, nchw ? kw : channels",
                .role = OP_WEIGHT}},
    .outputs = {{"y", .shape = "batch, nchw ? filters : out_h, nchw ? out_h : out_w, "
                               "nchw ? out_w : filters"}},
    .flops = "2 * batch * out_h * out_w * filters * kh * kw * channels",
    PRODUCT_TOLERANCES,
    .terms = "kh * kw * channels",
    .patterns = OP_PLAIN_PATTERNS | OP_PATTERN(EXACT),
    .advisory_patterns = OP_PATTERN(OUTLIERS) | OP_PATTERN(ZEROS) | EXTREME_PATTERNS,
    .edge_cases =
        "batch = 2, height = 7, width = 10, channels = 8, filters = 5, kh = 1, kw = 1, stride = 2;"
        "batch = 2, height = 6, width = 5, channels = 8, filters = 4, kh = 1, kw = 1, pad = 1;"
        "batch = 2, height = 6, width = 9, channels = 4, filters = 3, kh = 1, kw = 1, stride_w = 2;"
        "batch = 1, height = 23, width = 30, channels = 3, filters = 16, kh = 7, kw = 7,"
        "stride = 2, pad = 3;"
        "batch = 3, height = 9, width = 14, channels = 19, filters = 67, kh = 3, kw = 3, pad = 1,"
        "pattern = exact;"
        "batch = 2, height = 12, width = 17, channels = 33, filters = 35, kh = 3, kw = 3;"
        "batch = 2, height = 8, width = 11, channels = 5, filters = 3, kh = 1, kw = 5;"
        "batch = 2, height = 11, width = 8, channels = 5, filters = 3, kh = 4, kw = 2;"
        "batch = 1, height = 2, width = 1, channels = 4, filters = 2, kh = 5, kw = 5, pad = 2;"
        "batch = 1, height = 28, width = 42, channels = 3, filters = 8, kh = 14, kw = 14,"
        "stride = 14;"
        "batch = 1, height = 4, width = 5, channels = 512, filters = 8, kh = 3, kw = 3,"
        "pattern = positive;"
        "batch = 2, height = 13, width = 16, channels = 5, filters = 7, kh = 3, kw = 2, stride = 2,"
        "pad = 2, stride_w = 3, pad_w = 1, dilation = 2",
    .example = "batch = 2, height = 28, width = 28, channels = 32, filters = 64, kh = 3, kw = 3",
    .adjust_input = adjust_input,
    .rows = "batch * (nchw ? filters : out_h * out_w)",
    .compute = compute,
    .starter = {"global: batch * out_h * out_w * filters",
                "batch * max(height * width * channels, out_h * out_w * filters) < 2e9",
                CONV2D_STARTER},
    .synonyms = {{"conv2d", "conv"}, {"pad", "padding"}},
};
