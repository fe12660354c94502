#include "harness/engine/fit.h"

#include "harness/engine/fit_args.h"

#include <inttypes.h>

static const char AXES[] = "xyz";

size_t job_bytes(const job *j) {
    size_t bytes = 0;
    for (const job_buffer *b = j->buffers; b < j->buffers + j->buffer_count; b++)
        bytes += b->role == BUFFER_UNUSED ? 0 : b->bytes * (job_buffer_is_restored(b) ? 2 : 1);
    return bytes;
}

static bool fit_threads(const job_stage *stage, int64_t most, const char *whose,
                        const device_info *target, tl_error *err) {
    for (int d = 0; d < 3; d++)
        if (stage->local[d] > target->max_local_size[d])
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "a group is beyond the device's limit of %" PRId64
                                  " threads in %c",
                                  target->max_local_size[d], AXES[d]);
    return (double)stage->local[0] * (double)stage->local[1] * (double)stage->local[2] <=
               (double)most ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "a group is beyond the %s limit of %" PRId64 " threads", whose, most);
}

static bool fit_shared(const job_stage *stage, int64_t declared, int64_t most, tl_error *err) {
    double bytes = (double)MAX(declared, 0) + (double)stage->shared;
    for (const job_arg *arg = stage->args; arg < stage->args + stage->arg_count; arg++)
        bytes += arg->kind == HEADER_ARG_SHARED ? (double)arg->value.integer : 0;
    return bytes <= (double)most ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "beyond the device's limit of %" PRId64 " KiB of shared memory",
                          most >> 10);
}

bool fit_device(const job *j, const device_info *target, tl_error *err) {
    size_t most = (size_t)MIN(target->max_range, target->max_buffer);
    for (const job_buffer *b = j->buffers; b < j->buffers + j->buffer_count; b++) {
        if (b->bytes > most)
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "beyond the device's limit of %zu MiB for one buffer",
                                  most >> 20);
        if (b->dtype == DTYPE_F64 && !target->has_f64)
            return error_set_kind(err, ERROR_UNSUPPORTED, "the device has no f64");
    }
    if (job_bytes(j) > (size_t)target->memory / 10 * 9)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "beyond the device's %" PRId64 " MiB of memory",
                              target->memory >> 20);
    for (const job_stage *stage = j->stages; stage < j->stages + j->stage_count; stage++)
        if (!fit_threads(stage, target->max_local, "device's", target, err) ||
            !fit_shared(stage, 0, target->max_shared, err))
            return false;
    return fit_args_to_device(j, target, err);
}

static bool settle_local(const kernel *k, const kernel_stage *spec, job_stage *stage,
                         const function_info *function, tl_error *err) {
    const uint32_t *fixed = function->local;
    for (int d = 0; fixed[0] && d < 3; d++) {
        if (spec->local[0] && stage->local[d] != MAX(fixed[d], 1))
            return error_set_kind(
                err, ERROR_BUILD,
                "%s: local disagrees with the group size in the source, %u, %u, %u",
                spec->local[0]->where, fixed[0], fixed[1], fixed[2]);
        stage->local[d] = MAX(fixed[d], 1);
    }
    language source = k->source.language;
    return stage->local[0] || language_is_host(source) ||
           (source == LANGUAGE_OPENCL && stage->counts_threads) ||
           error_set_kind(err, ERROR_BUILD,
                          "%s: the header needs 'local', for the source fixes no group size",
                          spec->where);
}

bool fit_function(const kernel *k, job *j, size_t index, const function_info *function,
                  const device_info *target, tl_error *err) {
    job_stage *stage = &j->stages[index];
    int64_t most_shared = LANGUAGES[k->source.language].most_shared;
    if (!fit_args_to_function(&k->stages[index], j, stage, function, err) ||
        !settle_local(k, &k->stages[index], stage, function, err) ||
        !fit_threads(stage, target->max_local, "device's", target, err) ||
        (function->max_local > 0 &&
         !fit_threads(stage, function->max_local, "compiled kernel's", target, err)) ||
        !fit_shared(stage, function->shared_bytes, most_shared ? most_shared : target->max_shared,
                    err))
        return false;
    for (int d = 0; stage->local[0] && d < 3; d++) {
        if (stage->counts_threads)
            stage->grid[d] =
                stage->grid[d] / stage->local[d] + (stage->grid[d] % stage->local[d] != 0);
        if (stage->grid[d] > target->max_groups[d])
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "beyond the device's limit of %" PRId64 " groups in %c",
                                  target->max_groups[d], AXES[d]);
    }
    stage->counts_threads = !stage->local[0];
    return true;
}
