/* Running and timing a batch. */
#include "backends/shared/stream/stream.h"

static int enqueue_all(stream_device *dev, const batch *work, gpu_handle graph) {
    int status = stream_enqueue(dev, work, 0, MIN(work->first_timed, work->count));
    if (status || work->first_timed >= work->count)
        return status;
    status = dev->api->event_record(dev->start, dev->stream);
    if (!status)
        status = graph ? dev->vendor->graph_launch(graph, dev->stream)
                       : stream_enqueue(dev, work, work->first_timed, work->count);
    return status ? status : dev->api->event_record(dev->stop, dev->stream);
}

bool stream_run(device *handle, const batch *work, batch_result *result, tl_error *err) {
    stream_device *dev = (stream_device *)handle;
    const stream_vendor *vendor = dev->vendor;
    if (host_function_in(work))
        return stream_run_host(dev, work, result, err);
    for (size_t i = 0; i < work->count; i++)
        if (work->commands[i].kind == COMMAND_LAUNCH &&
            (!stream_check_blocks(dev, &work->commands[i].launch, err) ||
             !vendor->prepare_launch(dev, &work->commands[i].launch, err)))
            return false;
    bool as_graph = vendor->graph_of && work->serial && work->hold;
    gpu_handle graph = as_graph ? vendor->graph_of(dev, work) : NULL;
    hold state;
    bool holding = work->hold && stream_hold(dev, NULL, &state);
    int queued = enqueue_all(dev, work, graph);
    *result = (batch_result){.held = holding && hold_end(&state)};
    /* A fault explains a failure to queue, so it comes first. */
    if (!stream_check(vendor, dev->api->stream_finish(dev->stream), ERROR_LOST,
                      "the launch faulted", err) ||
        !stream_check(vendor, queued, ERROR_FAILED, "cannot launch the kernel", err))
        return false;
    float ms = 0;
    int status =
        work->first_timed < work->count ? dev->api->event_elapsed(&ms, dev->start, dev->stop) : 0;
    result->elapsed_ns = (double)ms * 1e6;
    return stream_check(vendor, status, ERROR_FAILED, "cannot read the device's clock", err);
}
