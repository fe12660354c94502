#include "harness/engine/fit.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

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

static bool fit_shared(const job_stage *stage, int64_t declared, const device_info *target,
                       tl_error *err) {
    double bytes = (double)MAX(declared, 0) + (double)stage->shared;
    for (const job_arg *arg = stage->args; arg < stage->args + stage->arg_count; arg++)
        bytes += arg->kind == HEADER_ARG_SHARED ? (double)arg->value.integer : 0;
    return bytes <= (double)target->max_shared ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "beyond the device's limit of %" PRId64 " KiB of shared memory",
                          target->max_shared >> 10);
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
            !fit_shared(stage, 0, target, err))
            return false;
    return true;
}

static void describe_param(const function_param *param, char *out, size_t size) {
    if (param->kind == PARAM_BUFFER && param->has_element)
        snprintf(out, size, "a buffer of %s", DTYPES[param->element].name);
    else if (param->kind == PARAM_BUFFER || param->kind == PARAM_SHARED)
        snprintf(out, size, "%s",
                 param->kind == PARAM_BUFFER ? "a buffer" : "__local memory: write shared(BYTES)");
    else if (param->kind == PARAM_OPAQUE || !param->size)
        snprintf(out, size, "a value of %zu bytes", param->size);
    else
        snprintf(out, size, "a %zu-bit %s: write %c%zu(...) or pass another argument",
                 8 * param->size, param->kind == PARAM_REAL ? "real" : "integer",
                 param->kind == PARAM_REAL ? 'f' : 'i', 8 * param->size);
}

/* Integers often carry other types' bits, and so do wide floats the pairs of narrow ones. Scratch
 * is the kernel's own business. So only a clash of two tensor-sized float types counts. */
static bool element_fits(const job_buffer *buffer, const function_param *param) {
    return !param->has_element || buffer->role == BUFFER_SCRATCH ||
           param->element == buffer->dtype || !DTYPES[param->element].is_float ||
           !DTYPES[buffer->dtype].is_float ||
           (dtype_is_narrow_float(buffer->dtype) && param->element == DTYPE_F32);
}

static bool arg_fits(const job *j, const job_arg *arg, const function_param *param) {
    size_t size = arg->kind == HEADER_ARG_SCALAR ? DTYPES[arg->type].size : sizeof(void *);
    bool same_size = !param->size || param->size == size;
    switch (param->kind) {
    case PARAM_BUFFER:
        return arg->kind == HEADER_ARG_NULL ||
               (arg->kind == HEADER_ARG_BUFFER && element_fits(&j->buffers[arg->buffer], param));
    case PARAM_SHARED: return arg->kind == HEADER_ARG_SHARED;
    case PARAM_INTEGER: /* a bool or a short takes the low bytes of an int */
        return arg->kind == HEADER_ARG_SCALAR && !DTYPES[arg->type].is_float &&
               (same_size || (param->size < 4 && size == 4 &&
                              llabs(arg->value.integer) < 1LL << 8 * param->size));
    case PARAM_REAL:
        return arg->kind == HEADER_ARG_SCALAR && DTYPES[arg->type].is_float && same_size;
    default: return same_size;
    }
}

static bool misfit(const kernel_stage *spec, const job *j, const job_stage *stage, size_t index,
                   const function_param *param, const function_info *function, tl_error *err) {
    const job_arg *arg = &stage->args[index];
    char wanted[96], given[64] = "null";
    describe_param(param, wanted, sizeof(wanted));
    if (arg->kind == HEADER_ARG_BUFFER)
        snprintf(given, sizeof(given), "a buffer of %s",
                 DTYPES[j->buffers[arg->buffer].dtype].name);
    else if (arg->kind != HEADER_ARG_NULL)
        snprintf(given, sizeof(given), "%s",
                 arg->kind == HEADER_ARG_SHARED ? "shared memory" : DTYPES[arg->type].name);
    return error_set_kind(err, ERROR_BUILD,
                          "%s: argument %zu, '%s', is %s, but the parameter %s%sof %s is %s",
                          spec->where, index + 1, spec->args[index].source, given, param->name,
                          *param->name ? " " : "", function->entry, wanted);
}

static bool fit_signature(const kernel_stage *spec, const job *j, const job_stage *stage,
                          const function_info *function, tl_error *err) {
    int count = MIN(function->param_count, MAX_ARGS),
        bindings = MIN(function->binding_count, count);
    int buffers = 0, scalars = 0;
    if (count < 0)
        return true;
    for (size_t i = 0; i < stage->arg_count; i++)
        *(stage->args[i].kind == HEADER_ARG_SCALAR ? &scalars : &buffers) += 1;
    if (!function->binds_by_kind && buffers + scalars != count)
        return error_set_kind(err, ERROR_BUILD, "%s: args has %d arguments, but %s takes %d",
                              spec->where, buffers + scalars, function->entry, count);
    /* A compiler drops a binding or a whole block that the shader never reads. */
    if (function->binds_by_kind &&
        (buffers < bindings || (scalars != count - bindings && count > bindings)))
        return error_set_kind(
            err, ERROR_BUILD,
            "%s: args has %d tensors and %d scalars, but the shader takes %d and %d", spec->where,
            buffers, scalars, bindings, count - bindings);
    buffers = scalars = 0;
    for (size_t i = 0; i < stage->arg_count; i++) {
        bool is_scalar = stage->args[i].kind == HEADER_ARG_SCALAR;
        int index = !function->binds_by_kind ? (int)i
                    : is_scalar              ? bindings + scalars++
                                             : buffers++;
        if (index >= (function->binds_by_kind && !is_scalar ? bindings : count))
            continue;
        if (!arg_fits(j, &stage->args[i], &function->params[index]))
            return misfit(spec, j, stage, i, &function->params[index], function, err);
    }
    return true;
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
    if (!fit_signature(&k->stages[index], j, stage, function, err) ||
        !settle_local(k, &k->stages[index], stage, function, err) ||
        !fit_threads(stage, target->max_local, "device's", target, err) ||
        (function->max_local > 0 &&
         !fit_threads(stage, function->max_local, "compiled kernel's", target, err)) ||
        !fit_shared(stage, function->shared_bytes, target, err))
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
