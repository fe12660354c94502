/* The timed part of a batch as a CUDA graph. Between the launches of a stream the card idles for
 * a microsecond or more, which a profiler does not count; in a graph it hardly does. */
#include "backends/cuda/cuda.h"

enum { KEPT_GRAPHS = 32 };

typedef struct {
    uint64_t serial;
    gpu_handle executable; /* NULL if the batch could not be captured */
} kept_graph;

/* A worker has one device. */
static kept_graph kept[KEPT_GRAPHS];
static size_t oldest;

static gpu_handle capture(stream_device *dev, const batch *work) {
    gpu_handle graph = NULL, executable = NULL;
    if (cuda.capture_begin(dev->stream, CUDA_CAPTURE_RELAXED))
        return NULL;
    int queued = stream_enqueue(dev, work, work->first_timed, work->count);
    if (cuda.capture_end(dev->stream, &graph) || queued ||
        cuda.graph_instantiate(&executable, graph, 0))
        executable = NULL;
    if (graph)
        cuda.graph_destroy(graph);
    /* Else its first launch would upload it, inside the timed part. */
    if (executable && cuda.graph_upload(executable, dev->stream)) {
        cuda.executable_destroy(executable);
        executable = NULL;
    }
    return executable;
}

gpu_handle cuda_graph_of(stream_device *dev, const batch *work) {
    if (!cuda.graph_instantiate) /* the newest of these calls, from CUDA 11.4 */
        return NULL;
    for (size_t i = 0; i < KEPT_GRAPHS; i++)
        if (kept[i].serial == work->serial)
            return kept[i].executable;
    kept_graph *place = &kept[oldest++ % KEPT_GRAPHS];
    if (place->executable)
        cuda.executable_destroy(place->executable);
    *place = (kept_graph){work->serial, capture(dev, work)};
    return place->executable;
}

int cuda_graph_launch(gpu_handle graph, gpu_handle stream) {
    return cuda.graph_launch(graph, stream);
}

void cuda_graphs_forget(void) {
    for (size_t i = 0; i < KEPT_GRAPHS; i++) {
        if (kept[i].executable)
            cuda.executable_destroy(kept[i].executable);
        kept[i] = (kept_graph){0};
    }
}
