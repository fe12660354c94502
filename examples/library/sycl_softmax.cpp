/* tlbench
op: softmax
args: x, y, rows, cols
options: -fp-model=precise
*/
// SYCL on any Intel device. One group of threads works on each row.
#include <cmath>
#include <tlbench_sycl.h>

int softmax(const tlbench_call *call) {
    constexpr size_t THREADS = 64;
    auto *all_x = static_cast<const float *>(call->args[0].pointer);
    auto *all_y = static_cast<float *>(call->args[1].pointer);
    size_t rows = call->args[2].integer, cols = call->args[3].integer;
    sycl::nd_range<1> range{rows * THREADS, THREADS};
    tlbench_queue(call).parallel_for(range, [=](sycl::nd_item<1> item) {
        const float *x = all_x + item.get_group(0) * cols;
        float *y = all_y + item.get_group(0) * cols;
        size_t first = item.get_local_id(0);
        float top = -INFINITY, total = 0;
        for (size_t i = first; i < cols; i += THREADS)
            top = sycl::fmax(top, x[i]);
        top = sycl::reduce_over_group(item.get_group(), top, sycl::maximum<float>());
        for (size_t i = first; i < cols; i += THREADS)
            total += sycl::exp(x[i] - top);
        total = sycl::reduce_over_group(item.get_group(), total, sycl::plus<float>());
        for (size_t i = first; i < cols; i += THREADS)
            y[i] = sycl::exp(x[i] - top) / total;
    });
    return 0;
}
