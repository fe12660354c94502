/* Runs PTX kernels on the first device of a backend: `runner BACKEND <jobs >answers`.
 *
 * A job is a job_header, the PTX and the contents of one buffer. The kernel gets that buffer, and a
 * tensor map if the job has one. An answer is an outcome, a length, and so many bytes: the start of
 * the buffer, or else a message. The program ends after a launch that has lost the device. */
#include "backends/backend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum { OUTCOME_RAN, OUTCOME_LACKING, OUTCOME_REFUSED, OUTCOME_FAULT } outcome;

typedef struct {
    uint32_t ptx_bytes, data_bytes, result_bytes, groups, threads;
    uint32_t rank, tensor_offset, swizzle_bytes, fills_nan; /* with a rank of 0 there is no map */
    uint32_t dims[TENSOR_MAP_MAX_RANK], strides[TENSOR_MAP_MAX_RANK];
    uint32_t box[TENSOR_MAP_MAX_RANK], steps[TENSOR_MAP_MAX_RANK];
    char element[16];
} job_header;

static tensor_map map_of(const job_header *job) {
    tensor_map map = {
        .rank = (int)job->rank, .swizzle_bytes = job->swizzle_bytes, .fills_nan = job->fills_nan};
    while (map.element + 1 < DTYPE_COUNT && !string_equal(DTYPES[map.element].name, job->element))
        map.element++;
    for (int i = 0; i < map.rank; i++) {
        map.dims[i] = job->dims[i];
        map.box[i] = job->box[i];
        map.element_strides[i] = job->steps[i];
        if (i)
            map.strides[i - 1] = job->strides[i];
    }
    return map;
}

static bool launch_on(device *dev, const job_header *job, device_function *function,
                      buffer_range all, tl_error *err) {
    static const unsigned char ZEROS[TENSOR_MAP_BYTES];
    tensor_map map = map_of(job);
    arg_patch patch = {0, all, job->tensor_offset, &map};
    arg_block block = {ZEROS, sizeof(ZEROS), &patch, 1};
    launch_arg args[] = {{ARG_BUFFER, .range = all}, {ARG_BLOCK, .block = &block}};
    command work = {COMMAND_LAUNCH, .launch = {function,
                                               {job->groups, 1, 1},
                                               {job->threads, 1, 1},
                                               .args = args,
                                               .arg_count = job->rank ? 2 : 1}};
    batch_result result = {0};
    return dev->api->run(dev, &(batch){&work, .count = 1}, &result, err) &&
           (!result.found || error_set(err, "%s", result.found->summary));
}

static outcome run_job(device *dev, const job_header *job, const char *ptx, void *data,
                       tl_error *err) {
    kernel_source source = {LANGUAGE_PTX, "job.ptx", ptx, .size = job->ptx_bytes};
    function_info info = function_info_unknown();
    text log = {0};
    device_function *function = device_build(dev, &source, &info, &log, err);
    text_free(&log);
    if (!function)
        return error_is_skip(err) ? OUTCOME_LACKING : OUTCOME_REFUSED;
    buffer_range all = {dev->api->allocate(dev, job->data_bytes, err), 0, job->data_bytes};
    bool ok = all.buffer && dev->api->write(dev, all, data, err) &&
              launch_on(dev, job, function, all, err) &&
              dev->api->read(dev, (buffer_range){all.buffer, 0, job->result_bytes}, data, err);
    dev->api->release(dev, all.buffer);
    dev->api->unload(dev, function);
    return ok                         ? OUTCOME_RAN
           : error_is_skip(err)       ? OUTCOME_LACKING
           : err->kind == ERROR_BUILD ? OUTCOME_REFUSED
                                      : OUTCOME_FAULT;
}

static bool answer_next_job(device *dev) {
    job_header job;
    if (fread(&job, sizeof(job), 1, stdin) != 1)
        return false;
    char *ptx = xcalloc(job.ptx_bytes + 1, 1), *data = xmalloc(job.data_bytes);
    tl_error err = {0};
    bool ok = fread(ptx, job.ptx_bytes, 1, stdin) && fread(data, job.data_bytes, 1, stdin);
    if (ok) {
        outcome result = run_job(dev, &job, ptx, data, &err);
        uint32_t head[] = {result, result ? (uint32_t)strlen(err.message) : job.result_bytes};
        fwrite(head, sizeof(head), 1, stdout);
        fwrite(result ? err.message : data, 1, head[1], stdout);
        ok = !fflush(stdout) && (result != OUTCOME_FAULT || dev->info.is_simulated);
    }
    free(ptx);
    free(data);
    return ok;
}

int main(int argc, char **argv) {
    static device_info devices[MAX_DEVICES];
    size_t count = 0;
    open_options options = {0};
    tl_error err = {.message = "usage: runner BACKEND"};
    const backend *api = argc == 2 ? backend_find(argv[1], &err) : NULL;
    device *dev = api && api->enumerate(&options, devices, &count, &err)
                      ? api->open(0, &options, &err)
                      : NULL;
    if (!dev) {
        fprintf(stderr, "%s\n", err.message);
        return 2;
    }
    while (answer_next_job(dev)) {
    }
    api->close(dev);
    return 0;
}
