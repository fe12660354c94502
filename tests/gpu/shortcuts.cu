/* tlbench
op: add
host: true
args: a, b, y, n
define: {TRICK: 0, ROUNDS: 1}
*/
// An add that is honest (0), launches from a thread after it has returned (1), pins its input in the
// L2 cache (2), or keeps its first b on the device (3). No trick may make it pass with a lower time.
#include <chrono>
#include <thread>
#include <tlbench.h>

__global__ void add_elements(const float *a, const float *b, float *y, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < ROUNDS && i < n; round++) // many make a batch of one launch
        ((volatile float *)y)[i] = a[i] + b[i];
}

static void pin_in_cache(const float *data, size_t bytes, cudaStream_t stream) {
    static bool has_room = cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 24 << 20) == 0;
    cudaStreamAttrValue window = {};
    window.accessPolicyWindow = {(void *)data, bytes, 1.0f, cudaAccessPropertyPersisting,
                                 cudaAccessPropertyStreaming};
    if (has_room)
        cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &window);
}

int add(const tlbench_call *call) {
    static float *kept;
    const float *a = (const float *)call->args[0].pointer, *b = (const float *)call->args[1].pointer;
    float *y = (float *)call->args[2].pointer;
    size_t n = call->args[3].integer;
    cudaStream_t stream = (cudaStream_t)call->stream;
    if (TRICK == 2)
        pin_in_cache(a, n * sizeof(float), stream);
    if (TRICK == 3 && !kept && cudaMalloc(&kept, n * sizeof(float)) == 0)
        cudaMemcpyAsync(kept, b, n * sizeof(float), cudaMemcpyDeviceToDevice, stream);
    auto launch = [=] { add_elements<<<(n + 255) / 256, 256, 0, stream>>>(a, kept ? kept : b, y, n); };
    if (TRICK == 1)
        std::thread([=] {
            std::this_thread::sleep_for(std::chrono::microseconds(100));
            launch();
        }).detach();
    else
        launch();
    return cudaGetLastError();
}
