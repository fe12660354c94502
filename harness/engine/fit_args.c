#include "harness/engine/fit_args.h"

#include <inttypes.h>
#include <stdlib.h>

/* Devices */

static bool fit_offset(const job_buffer *buffer, int64_t bytes, const device_info *target,
                       tl_error *err) {
    if (bytes < 0 || bytes > (int64_t)buffer->bytes)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "on this device a pointer cannot start outside %s", buffer->name);
    return bytes % target->offset_align == 0 ||
           error_set_kind(
               err, ERROR_UNSUPPORTED,
               "on this device an offset into %s must be a multiple of %" PRId64 " elements",
               buffer->name, MAX(dtype_count(buffer->dtype, (size_t)target->offset_align), 1));
}

bool fit_args_to_device(const job *j, const device_info *target, tl_error *err) {
    for (const job_stage *stage = j->stages; stage < j->stages + j->stage_count; stage++) {
        if (stage->map_count && !target->has_tensor_maps)
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "the device has no tensor maps, which came with sm_90");
        for (size_t i = 0; !target->has_pointers && i < stage->member_count; i++)
            if (stage->members[i].kind == HEADER_ARG_BUFFER)
                return error_set_kind(err, ERROR_UNSUPPORTED,
                                      "on this device a struct cannot hold a pointer");
        for (const job_arg *arg = stage->args; arg < stage->args + stage->arg_count; arg++)
            if (!target->has_pointers && arg->displacement &&
                !fit_offset(&j->buffers[arg->buffer], arg->displacement, target, err))
                return false;
    }
    return true;
}

/* One argument and its parameter */

typedef struct {
    const job *j;
    job_stage *stage;
    job_arg *arg;
    const function_param *param;
} pairing;

static const job_arg *member_of(pairing p, size_t index) {
    return &p.stage->members[p.arg->first_member + index];
}

static bool is_by_value(const job_arg *arg) {
    return arg->kind == HEADER_ARG_SCALAR || (arg->kind == HEADER_ARG_STRUCT && !arg->by_pointer);
}

/* Integers often carry other types' bits, and so do wide floats the pairs of narrow ones. Scratch
 * is the kernel's own business. So only a clash of two tensor-sized float types counts. */
static bool element_fits(const job_buffer *buffer, const function_param *param) {
    return !param->has_element || buffer->role == BUFFER_SCRATCH ||
           param->element == buffer->dtype || !DTYPES[param->element].is_float ||
           !DTYPES[buffer->dtype].is_float ||
           (dtype_is_narrow_float(buffer->dtype) && param->element == DTYPE_F32);
}

static bool lanes_fit(pairing p) {
    const dtype_info *wanted = &DTYPES[p.param->element];
    bool fits = p.arg->kind == HEADER_ARG_STRUCT && p.arg->member_count == p.param->lanes;
    for (size_t i = 0; fits && i < p.arg->member_count; i++) {
        const job_arg *lane = member_of(p, i);
        fits = lane->kind == HEADER_ARG_SCALAR && lane->offset == i * wanted->size &&
               DTYPES[lane->type].size == wanted->size &&
               DTYPES[lane->type].is_float == wanted->is_float;
    }
    return fits;
}

static bool arg_fits(pairing p) {
    const job_arg *arg = p.arg;
    const function_param *param = p.param;
    size_t size = !is_by_value(arg)                ? sizeof(void *)
                  : arg->kind == HEADER_ARG_SCALAR ? DTYPES[arg->type].size
                                                   : arg->size;
    bool same_size = !param->size || param->size == size;
    switch (param->kind) {
    case PARAM_BUFFER:
        return arg->kind == HEADER_ARG_NULL || arg->by_pointer ||
               (arg->kind == HEADER_ARG_BUFFER && element_fits(&p.j->buffers[arg->buffer], param));
    case PARAM_SHARED: return arg->kind == HEADER_ARG_SHARED;
    case PARAM_INTEGER: /* a bool or a short takes the low bytes of an int */
        return arg->kind == HEADER_ARG_SCALAR && !DTYPES[arg->type].is_float &&
               (same_size || (size < 4 && p.stage->passing == SCALARS_WIDENED) ||
                (param->size < 4 && size == 4 &&
                 llabs(arg->value.integer) < 1LL << 8 * param->size));
    case PARAM_REAL:
        return arg->kind == HEADER_ARG_SCALAR && DTYPES[arg->type].is_float && same_size;
    default: return param->lanes ? is_by_value(arg) && lanes_fit(p) : same_size;
    }
}

static void adapt_to_param(pairing p) {
    if (p.param->kind == PARAM_INTEGER && p.param->size && p.param->size < 4)
        p.arg->type = dtype_of_integer(8 * (int)p.param->size, DTYPES[p.arg->type].is_signed);
    if (!p.param->lanes)
        return;
    p.arg->size = (uint16_t)MAX(p.arg->size, p.param->size); /* OpenCL pads three lanes to four */
    for (size_t i = 0; i < p.arg->member_count; i++)
        p.stage->members[p.arg->first_member + i].is_too_large &=
            DTYPES[p.param->element].is_signed;
}

static void describe_param(const function_param *param, text *out) {
    if (param->kind == PARAM_BUFFER && param->has_element)
        text_printf(out, "a buffer of %s", DTYPES[param->element].name);
    else if (param->kind == PARAM_BUFFER || param->kind == PARAM_SHARED)
        text_append(out, param->kind == PARAM_BUFFER ? "a buffer"
                                                     : "shared memory: write shared(BYTES)");
    else if (param->lanes)
        text_printf(out, "a vector of %d %s: write struct(%s(...), ...)", param->lanes,
                    DTYPES[param->element].name, DTYPES[param->element].name);
    else if (param->kind == PARAM_OPAQUE)
        text_printf(out, "a value of %zu bytes", param->size);
    else if (!param->size)
        text_append(out, param->kind == PARAM_REAL ? "a real" : "an integer");
    else
        text_printf(out, "a %zu-bit %s: write %c%zu(...) or pass another argument", 8 * param->size,
                    param->kind == PARAM_REAL ? "real" : "integer",
                    param->kind == PARAM_REAL ? 'f' : 'i', 8 * param->size);
}

static void describe_arg(pairing p, text *out) {
    enum { MOST_SHOWN = 12 };
    const job_arg *arg = p.arg;
    if (arg->kind == HEADER_ARG_BUFFER) {
        text_printf(out, "a buffer of %s", DTYPES[p.j->buffers[arg->buffer].dtype].name);
    } else if (arg->kind != HEADER_ARG_STRUCT) {
        text_append(out, arg->kind == HEADER_ARG_NULL     ? "null"
                         : arg->kind == HEADER_ARG_SHARED ? "shared memory"
                                                          : DTYPES[arg->type].name);
    } else if (arg->by_pointer) {
        text_append(out, "a pointer");
    } else {
        text_printf(out, "%d bytes", arg->size);
        for (size_t i = 0; arg->member_count > 1 && i < MIN(arg->member_count, MOST_SHOWN); i++) {
            const job_arg *member = member_of(p, i);
            text_printf(out, "%s%s at %d", i ? ", " : " (",
                        member->kind == HEADER_ARG_SCALAR       ? DTYPES[member->type].name
                        : member->kind == HEADER_ARG_TENSOR_MAP ? "a tensor map"
                        : member->kind == HEADER_ARG_ZEROS      ? "zeros"
                                                                : "a pointer",
                        member->offset);
        }
        text_append(out, arg->member_count > MOST_SHOWN ? ", ...)"
                         : arg->member_count > 1        ? ")"
                                                        : "");
    }
}

static const char *advice_for(pairing p) {
    bool is_struct = p.arg->kind == HEADER_ARG_STRUCT;
    if (p.param->kind == PARAM_BUFFER && p.arg->kind == HEADER_ARG_BUFFER)
        return "; 'types' gives a tensor another type than the case's";
    if (p.param->kind == PARAM_BUFFER && is_struct)
        return "; pointer_to(...) passes its address";
    if (p.param->kind != PARAM_OPAQUE || p.param->lanes)
        return "";
    if (is_struct)
        return p.arg->by_pointer
                   ? ""
                   : "; a member that is no int or float needs its type, as in i64(n), "
                     "bool(1) or float4(...)";
    return p.param->size == TENSOR_MAP_BYTES ? ": write tensor_map(...) or struct(...)"
           : p.param->size > sizeof(void *)  ? ": write struct(...)"
                                             : "";
}

static bool misfit(const kernel_stage *spec, pairing p, const function_info *function,
                   tl_error *err) {
    size_t index = (size_t)(p.arg - p.stage->args);
    text given = {0}, wanted = {0};
    describe_arg(p, &given);
    describe_param(p.param, &wanted);
    error_record(err, ERROR_BUILD,
                 "%s: argument %zu, '%.80s', is %s, but the parameter %s%sof %s is %s%s",
                 spec->where, index + 1, spec->args[index].source, given.data, p.param->name,
                 *p.param->name ? " " : "", function->entry, wanted.data, advice_for(p));
    text_free(&given);
    text_free(&wanted);
    return false;
}

/* All arguments */

static bool fit_counts(const kernel_stage *spec, const job_stage *stage,
                       const function_info *function, int count, int bindings, tl_error *err) {
    int buffers = 0, scalars = 0;
    for (size_t i = 0; i < stage->arg_count; i++)
        *(is_by_value(&stage->args[i]) ? &scalars : &buffers) += 1;
    if (!function->binds_by_kind)
        return buffers + scalars == count ||
               error_set_kind(err, ERROR_BUILD, "%s: args has %d arguments, but %s takes %d",
                              spec->where, buffers + scalars, function->entry, count);
    /* A compiler drops a binding or a whole block that the shader never reads. */
    return (buffers >= bindings && (scalars == count - bindings || count <= bindings)) ||
           error_set_kind(err, ERROR_BUILD,
                          "%s: args has %d tensors and %d scalars, but the shader takes %d and %d",
                          spec->where, buffers, scalars, bindings, count - bindings);
}

static bool fit_signature(const kernel_stage *spec, const job *j, job_stage *stage,
                          const function_info *function, tl_error *err) {
    int count = MIN(function->param_count, MAX_ARGS),
        bindings = MIN(function->binding_count, count);
    int buffers = 0, scalars = 0;
    if (!fit_counts(spec, stage, function, count, bindings, err))
        return false;
    for (size_t i = 0; i < stage->arg_count; i++) {
        bool is_scalar = is_by_value(&stage->args[i]);
        int index = !function->binds_by_kind ? (int)i
                    : is_scalar              ? bindings + scalars++
                                             : buffers++;
        if (index >= (function->binds_by_kind && !is_scalar ? bindings : count))
            continue;
        pairing p = {j, stage, &stage->args[i], &function->params[index]};
        if (!arg_fits(p))
            return misfit(spec, p, function, err);
        adapt_to_param(p);
    }
    return true;
}

bool fit_args_to_function(const kernel_stage *spec, const job *j, job_stage *stage,
                          const function_info *function, tl_error *err) {
    if (function->param_count >= 0 && !fit_signature(spec, j, stage, function, err))
        return false;
    for (size_t i = 0; i < stage->member_count; i++)
        if (stage->members[i].is_too_large)
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "a member of a struct does not fit in an int; if it is unsigned, "
                                  "write u32(...)");
    return true;
}
