/* SYCL functions as kernels. A .cpp file that includes this header runs on Intel's OpenCL devices:
 *
 *     int my_kernel(const tlbench_call *call) {
 *         auto *y = static_cast<float *>(call->args[0].pointer);
 *         tlbench_queue(call).parallel_for(n, [=](size_t i) { y[i] = 0; });
 *         return 0;
 *     }
 *
 * Tensors are device USM in the queue's context. See docs/oneapi.md. */
#ifndef TLBENCH_SYCL_H
#define TLBENCH_SYCL_H

#ifndef TLBENCH_SYCL
#error "tlbench must compile this, and the kernel's own file must include <tlbench_sycl.h>"
#endif

#include "tlbench.h"

#include <cstdio>
#include <exception>
#include <sycl/backend/opencl.hpp>
#include <sycl/sycl.hpp>

namespace tlbench_detail {

/* Never destroyed, for the runtime may be gone by then. */
inline sycl::queue *queue;

inline void rethrow(sycl::exception_list errors) {
    for (const std::exception_ptr &error : errors)
        std::rethrow_exception(error);
}

inline sycl::queue *wrap(cl_command_queue native) {
    cl_context context = nullptr;
    clGetCommandQueueInfo(native, CL_QUEUE_CONTEXT, sizeof(context), &context, nullptr);
    return new sycl::queue(sycl::make_queue<sycl::backend::opencl>(
        native, sycl::make_context<sycl::backend::opencl>(context, rethrow), rethrow));
}

/* No exception may reach tlbench, which is in C. */
template <class Body> int catching(char *message, Body body) {
    enum { RAISED = 0x52414953 };
    try {
        return body();
    } catch (const sycl::exception &error) {
        std::snprintf(message, TLBENCH_MESSAGE_SIZE, "%s", error.what());
        return error.code() == sycl::errc::kernel_not_supported ? int(TLBENCH_SKIP) : int(RAISED);
    } catch (const std::exception &error) {
        std::snprintf(message, TLBENCH_MESSAGE_SIZE, "%s", error.what());
    } catch (...) {
        std::snprintf(message, TLBENCH_MESSAGE_SIZE, "an exception that is no std::exception");
    }
    return RAISED;
}

} // namespace tlbench_detail

/* The queue on the device under test. Its kernels and copies run in order. */
inline sycl::queue &tlbench_queue(const tlbench_call *call) {
    if (!tlbench_detail::queue)
        tlbench_detail::queue = tlbench_detail::wrap(static_cast<cl_command_queue>(call->stream));
    return *tlbench_detail::queue;
}

/* tlbench calls these two. */
extern "C" __attribute__((weak)) int tlbench_sycl_call(tlbench_function *function,
                                                       const tlbench_call *call) {
    return tlbench_detail::catching(call->message, [&] { return function(call); });
}

extern "C" __attribute__((weak)) int tlbench_sycl_wait(char *message) {
    return tlbench_detail::catching(message, [] {
        if (tlbench_detail::queue)
            tlbench_detail::queue->wait_and_throw();
        return 0;
    });
}

#endif
