/* tlbench
op: softmax
args: x, y, rows, cols
compiler: icpx
options: -fsycl -fp-model=precise
*/
// SYCL on oneAPI's CPU runtime, whose kernels can use the host's pointers.
#include <cmath>
#include <cstdio>
#include <sycl/sycl.hpp>
#include <tlbench.h>

int softmax(const tlbench_call *call) try {
    static sycl::queue queue{sycl::cpu_selector_v};
    auto *x = static_cast<const float *>(call->args[0].pointer);
    auto *y = static_cast<float *>(call->args[1].pointer);
    size_t rows = call->args[2].integer, cols = call->args[3].integer;
    queue.parallel_for(rows, [=](size_t row) {
        float top = -INFINITY;
        double total = 0;
        for (size_t i = row * cols; i < (row + 1) * cols; i++)
            top = sycl::fmax(top, x[i]);
        for (size_t i = row * cols; i < (row + 1) * cols; i++)
            total += y[i] = sycl::exp(x[i] - top);
        for (size_t i = row * cols; i < (row + 1) * cols; i++)
            y[i] /= static_cast<float>(total);
    });
    queue.wait_and_throw(); // the cpu backend has no queue: the call's return ends its time
    return 0;
} catch (const sycl::exception &error) {
    snprintf(call->message, TLBENCH_MESSAGE_SIZE, "%s", error.what());
    return 1;
}
