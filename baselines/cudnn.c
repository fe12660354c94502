/* cuDNN's convolution, by those of its algorithms that keep the dtype's precision: no TF32,
 * Winograd or FFT. Where a case is large enough to be worth timing, cuDNN tries them all first. */
#include <cudnn.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <tlbench.h>

tlbench_function conv2d;

enum {
    X,
    W,
    Y,
    WORKSPACE,
    BATCH,
    HEIGHT,
    WIDTH,
    CHANNELS,
    FILTERS,
    KH,
    KW,
    OUT_H,
    OUT_W,
    STRIDE,
    STRIDE_W,
    PAD,
    PAD_W,
    DILATION,
    NCHW,
    COUNT
};

static struct {
    cudnnHandle_t handle;
    cudnnTensorDescriptor_t x, y;
    cudnnFilterDescriptor_t w;
    cudnnConvolutionDescriptor_t convolution;
    cudnnConvolutionFwdAlgo_t algorithm;
    int sizes[COUNT]; /* what all of that was set for */
} plan;

#define TRY(call)                                                                                  \
    do {                                                                                           \
        cudnnStatus_t tried = call;                                                                \
        if (tried)                                                                                 \
            return tried;                                                                          \
    } while (0)

static cudnnStatus_t create(void *stream) {
    TRY(cudnnCreateTensorDescriptor(&plan.x));
    TRY(cudnnCreateTensorDescriptor(&plan.y));
    TRY(cudnnCreateFilterDescriptor(&plan.w));
    TRY(cudnnCreateConvolutionDescriptor(&plan.convolution));
    TRY(cudnnCreate(&plan.handle));
    return cudnnSetStream(plan.handle, stream);
}

static cudnnStatus_t describe(tlbench_dtype dtype, const int *s) {
    cudnnDataType_t type = dtype == TLBENCH_DTYPE_F32   ? CUDNN_DATA_FLOAT
                           : dtype == TLBENCH_DTYPE_F16 ? CUDNN_DATA_HALF
                                                        : CUDNN_DATA_BFLOAT16;
    cudnnTensorFormat_t layout = s[NCHW] ? CUDNN_TENSOR_NCHW : CUDNN_TENSOR_NHWC;
    TRY(cudnnSetTensor4dDescriptor(plan.x, layout, type, s[BATCH], s[CHANNELS], s[HEIGHT],
                                   s[WIDTH]));
    TRY(cudnnSetTensor4dDescriptor(plan.y, layout, type, s[BATCH], s[FILTERS], s[OUT_H], s[OUT_W]));
    TRY(cudnnSetFilter4dDescriptor(plan.w, type, layout, s[FILTERS], s[CHANNELS], s[KH], s[KW]));
    TRY(cudnnSetConvolution2dDescriptor(plan.convolution, s[PAD], s[PAD_W], s[STRIDE], s[STRIDE_W],
                                        s[DILATION], s[DILATION], CUDNN_CROSS_CORRELATION,
                                        CUDNN_DATA_FLOAT));
    return cudnnSetConvolutionMathType(
        plan.convolution, type == CUDNN_DATA_FLOAT ? CUDNN_FMA_MATH : CUDNN_TENSOR_OP_MATH);
}

static cudnnStatus_t choose(const tlbench_call *call, const int *s) {
    enum { MOST = 2 * CUDNN_CONVOLUTION_FWD_ALGO_COUNT };
    const tlbench_arg *args = call->args;
    size_t room = (size_t)call->shapes[WORKSPACE].dims[0], needed = 0;
    cudnnConvolutionFwdAlgoPerf_t ranked[MOST];
    int count = 0;
    if ((double)s[BATCH] * s[OUT_H] * s[OUT_W] * s[FILTERS] * s[KH] * s[KW] * s[CHANNELS] > 1e9)
        TRY(cudnnFindConvolutionForwardAlgorithmEx(
            plan.handle, plan.x, args[X].pointer, plan.w, args[W].pointer, plan.convolution, plan.y,
            args[Y].pointer, MOST, &count, ranked, args[WORKSPACE].pointer, room));
    else
        TRY(cudnnGetConvolutionForwardAlgorithm_v7(plan.handle, plan.x, plan.w, plan.convolution,
                                                   plan.y, MOST, &count, ranked));
    for (int i = 0; i < count; i++) {
        plan.algorithm = ranked[i].algo;
        if (!ranked[i].status && plan.algorithm <= CUDNN_CONVOLUTION_FWD_ALGO_DIRECT &&
            !cudnnGetConvolutionForwardWorkspaceSize(plan.handle, plan.x, plan.w, plan.convolution,
                                                     plan.y, plan.algorithm, &needed) &&
            needed <= room)
            return CUDNN_STATUS_SUCCESS;
    }
    return CUDNN_STATUS_NOT_SUPPORTED;
}

static cudnnStatus_t convolve(const tlbench_call *call) {
    static const float ONE = 1, ZERO = 0;
    const tlbench_arg *args = call->args;
    int sizes[COUNT] = {0};
    for (int i = BATCH; i < COUNT; i++)
        sizes[i] = (int)args[i].integer;
    if (!plan.handle)
        TRY(create(call->stream));
    if (memcmp(sizes, plan.sizes, sizeof(sizes)) != 0) {
        plan.sizes[BATCH] = 0;
        TRY(describe(call->dtype, sizes));
        TRY(choose(call, sizes));
        memcpy(plan.sizes, sizes, sizeof(sizes));
    }
    return cudnnConvolutionForward(plan.handle, &ONE, plan.x, args[X].pointer, plan.w,
                                   args[W].pointer, plan.convolution, plan.algorithm,
                                   args[WORKSPACE].pointer, (size_t)call->shapes[WORKSPACE].dims[0],
                                   &ZERO, plan.y, args[Y].pointer);
}

int conv2d(const tlbench_call *call) {
    cudnnStatus_t status = convolve(call);
    if (!status)
        return 0;
    snprintf(call->message, TLBENCH_MESSAGE_SIZE, "cuDNN says: %s", cudnnGetErrorString(status));
    return strstr(call->message, "NOT_SUPPORTED") ? TLBENCH_SKIP : 1;
}
