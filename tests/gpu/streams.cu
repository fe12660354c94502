/* tlbench
op: add
host: true
args: a, b, y, n
define: {STREAM: 0, WAITS: 0}
*/
// An add on the given stream (0), on one of its own (1) or on the default stream (2). All three must
// be checked and timed alike.
#include <tlbench.h>

__global__ void add_elements(const float *a, const float *b, float *y, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a[i] + b[i];
}

int add(const tlbench_call *call) {
    static cudaStream_t own;
    if (!own && cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking))
        return 1;
    const cudaStream_t streams[] = {(cudaStream_t)call->stream, own, 0};
    const tlbench_arg *v = call->args;
    add_elements<<<(v[3].integer + 255) / 256, 256, 0, streams[STREAM]>>>(
        (const float *)v[0].pointer, (const float *)v[1].pointer, (float *)v[2].pointer, v[3].integer);
    return WAITS ? cudaDeviceSynchronize() : cudaGetLastError();
}
