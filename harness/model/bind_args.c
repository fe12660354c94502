#include "harness/model/bind_args.h"

#include "harness/model/bind_tensor_map.h"

#include <inttypes.h>

enum { POINTER_BYTES = 8 };

typedef struct {
    const number *variables;
    const job *j;
    job_stage *stage;
    tl_error *err;
} binder;

/* What a member, with all its own, takes of a struct. */
typedef struct {
    size_t size, align;
} extent;

/* Only a signed type must keep its sign: a launcher may well pass -1 for all ones. */
static bool integer_fits(dtype type, int64_t value) {
    const dtype_info *row = &DTYPES[type];
    return row->bits == 64 || row->is_bool ||
           ((double)value >= -ldexp(1, row->bits - 1) && (double)value <= dtype_largest(type));
}

static bool bind_scalar(const binder *b, const kernel_arg *arg, bool is_member, job_arg *out) {
    bool wide = b->stage->on_host && !is_member;
    int64_t integer = 0;
    if (!expr_eval(arg->value, b->variables, &out->value, b->err))
        return false;
    dtype real = wide ? DTYPE_F64 : DTYPE_F32, whole = wide ? DTYPE_I64 : DTYPE_I32;
    out->type = arg->has_type ? arg->type : out->value.is_real ? real : whole;
    if (DTYPES[out->type].is_float)
        return true;
    if (!expr_eval_integer(arg->value, b->variables, INT64_MIN, &integer, b->err))
        return false;
    out->value = number_integer(DTYPES[out->type].is_bool ? integer != 0 : integer);
    out->is_too_large = is_member && !arg->has_type && integer > INT32_MAX;
    return integer_fits(out->is_too_large ? DTYPE_U32 : out->type, integer) ||
           error_set_kind(b->err, ERROR_UNSUPPORTED, "the argument %s does not fit in %d bits",
                          arg->source, DTYPES[out->type].bits);
}

static bool bind_displacement(const binder *b, const kernel_arg *arg, job_arg *out) {
    const job_buffer *buffer = &b->j->buffers[arg->buffer];
    int64_t elements = 0;
    if (arg->value &&
        !expr_eval_integer(arg->value, b->variables, -MOST_ELEMENTS, &elements, b->err))
        return false;
    if (elements > MOST_ELEMENTS || elements * DTYPES[buffer->dtype].bits % 8)
        return error_set_kind(b->err, ERROR_UNSUPPORTED, "in %s, the offset %s", arg->source,
                              elements > MOST_ELEMENTS ? "passes the limit of 2^40 elements"
                                                       : "ends inside a byte");
    out->has_offset = arg->value;
    out->displacement = elements * DTYPES[buffer->dtype].bits / 8;
    return true;
}

static bool bind_map(const binder *b, const kernel_arg *arg, job_arg *out) {
    job_stage *stage = b->stage;
    if (stage->map_count == MAX_TENSOR_MAPS)
        return error_set(b->err, "%s: more than the limit of %d tensor maps", arg->where,
                         MAX_TENSOR_MAPS);
    out->map = (uint16_t)stage->map_count++;
    return bind_tensor_map(arg, b->variables, &b->j->buffers[arg->buffer], out->displacement,
                           &stage->maps[out->map], b->err);
}

/* Anything but a struct. */
static bool bind_leaf(const binder *b, const kernel_arg *arg, bool is_member, job_arg *out) {
    *out = (job_arg){.kind = arg->kind, .buffer = arg->buffer};
    switch (arg->kind) {
    case HEADER_ARG_BUFFER: return bind_displacement(b, arg, out);
    case HEADER_ARG_TENSOR_MAP: return bind_displacement(b, arg, out) && bind_map(b, arg, out);
    case HEADER_ARG_SCALAR: return bind_scalar(b, arg, is_member, out);
    case HEADER_ARG_SHARED:
    case HEADER_ARG_ZEROS:
        out->type = DTYPE_I64;
        return expr_eval_integer(arg->value, b->variables, arg->kind == HEADER_ARG_ZEROS,
                                 &out->value.integer, b->err);
    default: return true;
    }
}

static extent extent_of(const job_arg *leaf) {
    switch (leaf->kind) {
    case HEADER_ARG_SCALAR: return (extent){DTYPES[leaf->type].size, DTYPES[leaf->type].size};
    case HEADER_ARG_TENSOR_MAP: return (extent){TENSOR_MAP_BYTES, TENSOR_MAP_ALIGN};
    case HEADER_ARG_ZEROS: return (extent){(size_t)leaf->value.integer, 1};
    default: return (extent){POINTER_BYTES, POINTER_BYTES};
    }
}

static bool is_small(const binder *b, const kernel_arg *arg, size_t bytes) {
    return bytes <= MAX_STRUCT_BYTES ||
           error_set(b->err, "%s: the structs of a launch pass the limit of %d bytes", arg->where,
                     MAX_STRUCT_BYTES);
}

/* Appends the leaves of `arg` to the stage's members, with offsets from its own start. */
static bool bind_member(const binder *b, const kernel_arg *arg, extent *out) {
    job_stage *stage = b->stage;
    *out = (extent){0, 1};
    if (arg->kind != HEADER_ARG_STRUCT) {
        if (stage->member_count == MAX_MEMBERS)
            return error_set(b->err, "%s: the structs of a launch pass the limit of %d members",
                             arg->where, MAX_MEMBERS);
        job_arg *leaf = &stage->members[stage->member_count++];
        if (!bind_leaf(b, arg, true, leaf))
            return false;
        *out = extent_of(leaf);
    }
    for (size_t i = 0; i < arg->member_count && is_small(b, arg, out->size); i++) {
        size_t first = stage->member_count;
        extent own;
        if (!bind_member(b, &arg->members[i], &own))
            return false;
        size_t offset = ROUND_UP(out->size, own.align);
        for (size_t leaf = first; leaf < stage->member_count; leaf++)
            stage->members[leaf].offset += (uint16_t)offset;
        *out = (extent){offset + own.size, MAX(out->align, own.align)};
    }
    out->align = MAX(out->align, arg->align);
    if (arg->kind == HEADER_ARG_STRUCT)
        out->size = ROUND_UP(out->size, out->align);
    return is_small(b, arg, out->size);
}

static bool bind_struct(const binder *b, const kernel_arg *arg, job_arg *out) {
    size_t first = b->stage->member_count;
    extent whole;
    if (!bind_member(b, arg, &whole))
        return false;
    *out = (job_arg){.kind = HEADER_ARG_STRUCT,
                     .first_member = (uint16_t)first,
                     .member_count = (uint16_t)(b->stage->member_count - first),
                     .size = (uint16_t)whole.size,
                     .by_pointer = arg->by_pointer};
    return true;
}

bool bind_args(const kernel *k, const kernel_stage *stage, const number *variables, const job *j,
               job_stage *out, tl_error *err) {
    const binder b = {variables, j, out, err};
    size_t bytes = 0;
    language_family family = LANGUAGES[k->source.language].family;
    out->arg_count = stage->arg_count;
    out->passing = out->on_host || language_is_shader(k->source.language) ? SCALARS_WIDENED
                   : family == FAMILY_OPENCL                              ? SCALARS_EXACT
                                                                          : SCALARS_BY_LOW_BYTES;
    for (size_t i = 0; i < stage->arg_count; i++) {
        const kernel_arg *arg = &stage->args[i];
        bool is_struct = arg->kind == HEADER_ARG_STRUCT || arg->kind == HEADER_ARG_TENSOR_MAP ||
                         arg->kind == HEADER_ARG_ZEROS;
        if (is_struct ? !bind_struct(&b, arg, &out->args[i])
                      : !bind_leaf(&b, arg, false, &out->args[i]))
            return false;
        bytes += MAX(out->args[i].size, POINTER_BYTES);
        if (!is_small(&b, arg, bytes))
            return false;
    }
    return true;
}
