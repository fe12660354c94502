/* The layer that finds a SYCL function's other queues. It must be there when the loader starts, so
 * it has a program of its own. */
#include "backends/opencl/opencl.h"
#include "tests/unit/support/building.h"

#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static void *open_later(void *gate) {
    usleep(50000);
    cl.SetUserEventStatus(gate, CL_COMPLETE);
    return NULL;
}

static cl_int status_of(cl_event event) {
    cl_int status = CL_QUEUED;
    cl.GetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status), &status, NULL);
    return status;
}

static void work_in_another_queue_is_waited_for(void **state) {
    (void)state;
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint count = 0;
    tl_error err;
    if (!opencl_list_platforms(&(open_options){.hosts_sycl = true}, platforms, &count, &err))
        test_skip_missing("opencl", err.message);
    assert_null(getenv("OPENCL_LAYERS"));
    opencl_device *dev = (opencl_device *)opencl_open(0, &(open_options){0}, &err);
    if (!dev || !queue_list.made()) {
        test_skip_missing("opencl", dev ? "the loader takes no layers" : err.message);
        return;
    }
    cl_command_queue other = cl.CreateCommandQueue(dev->context, dev->id, 0, NULL);
    assert_int_equal(queue_list.made(), 2);
    cl_mem word = cl.CreateBuffer(dev->context, CL_MEM_READ_WRITE, sizeof(count), NULL, NULL);
    cl_event gate = cl.CreateUserEvent(dev->context, NULL), filled = NULL;
    cl.EnqueueFillBuffer(other, word, &count, sizeof(count), 0, sizeof(count), 1, &gate, &filled);
    assert_int_equal(queue_list.finish(other), CL_SUCCESS);
    assert_int_not_equal(status_of(filled), CL_COMPLETE);
    pthread_t opener;
    assert_int_equal(pthread_create(&opener, NULL, open_later, gate), 0);
    cl.ReleaseCommandQueue(other);
    assert_int_equal(queue_list.finish(dev->queue), CL_SUCCESS);
    assert_int_equal(status_of(filled), CL_COMPLETE);
    pthread_join(opener, NULL);
    cl.ReleaseEvent(filled);
    cl.ReleaseEvent(gate);
    cl.ReleaseMemObject(word);
    opencl_close(&dev->base);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(work_in_another_queue_is_waited_for)};
    return cmocka_run_group_tests(tests, test_folder_create, test_folder_remove);
}
