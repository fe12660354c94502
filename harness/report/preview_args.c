#include "harness/report/preview_args.h"

#include "harness/report/layout.h"

#include <inttypes.h>

static void describe_buffer(const job_buffer *buffer, int64_t displacement, text *out) {
    static const char *const ROLES[] = {"input", "output", "input and output", "scratch", ""};
    if (displacement)
        text_printf(out, "element %" PRId64 " of ", displacement * 8 / DTYPES[buffer->dtype].bits);
    text_printf(out, "%s %s", ROLES[buffer->role], DTYPES[buffer->dtype].name);
    dims_format(buffer->dims, buffer->rank, out);
    if (buffer->is_strided) {
        text_append(out, " with the strides ");
        dims_format(buffer->strides, buffer->rank, out);
    }
    if (buffer->filled)
        text_printf(out, ", filled with %g", buffer->fill);
}

/* As the header would write it in full. */
static void describe_map(const tensor_map *map, text *out) {
    int64_t dims[TENSOR_MAP_MAX_RANK], strides[TENSOR_MAP_MAX_RANK] = {0}, box[TENSOR_MAP_MAX_RANK],
                                       steps[TENSOR_MAP_MAX_RANK];
    bool skips = false;
    for (int d = 0; d < map->rank; d++) {
        dims[d] = (int64_t)map->dims[d];
        strides[d] = d ? (int64_t)map->strides[d - 1] : 0;
        box[d] = map->box[d];
        steps[d] = map->element_strides[d];
        skips |= steps[d] != 1;
    }
    text_printf(out, "type=%s, dims=", DTYPES[map->element].name);
    dims_format(dims, map->rank, out);
    text_append(out, ", strides=");
    dims_format(strides + 1, map->rank - 1, out);
    text_append(out, ", box=");
    dims_format(box, map->rank, out);
    if (skips) {
        text_append(out, ", element_strides=");
        dims_format(steps, map->rank, out);
    }
    text_printf(out, ", swizzle=%u", map->swizzle_bytes);
    if (map->interleave_bytes)
        text_printf(out, ", interleave=%u", map->interleave_bytes);
    if (map->l2_bytes)
        text_printf(out, ", l2=%u", map->l2_bytes);
    text_append(out, map->fills_nan ? ", fill=nan" : "");
}

static void describe(const job *j, const job_stage *stage, const job_arg *arg, text *out) {
    switch (arg->kind) {
    case HEADER_ARG_NULL: text_append(out, "a null pointer"); break;
    case HEADER_ARG_BUFFER:
        describe_buffer(&j->buffers[arg->buffer], arg->displacement, out);
        break;
    case HEADER_ARG_STRUCT:
        text_printf(out, "%s%d bytes", arg->by_pointer ? "a pointer to " : "", arg->size);
        break;
    case HEADER_ARG_TENSOR_MAP:
        text_append(out, "a tensor map of ");
        describe_buffer(&j->buffers[arg->buffer], arg->displacement, out);
        text_append(out, ": ");
        describe_map(&stage->maps[arg->map], out);
        break;
    case HEADER_ARG_SCALAR:
        number_format(arg->value, out);
        text_printf(out, " as %s", DTYPES[arg->type].name);
        break;
    default:
        number_format(arg->value, out);
        text_append(out,
                    arg->kind == HEADER_ARG_SHARED ? " bytes of shared memory" : " bytes of zeros");
    }
}

/* The leaves of `written` are the members from `*next` on. */
static void report_members(const kernel_arg *written, const job *j, const job_stage *stage,
                           const job_arg **next, text *out) {
    for (size_t i = 0; i < written->member_count; i++)
        report_members(&written->members[i], j, stage, next, out);
    if (written->kind == HEADER_ARG_STRUCT)
        return;
    const job_arg *member = (*next)++;
    text line = {0};
    describe(j, stage, member, &line);
    layout_line(out, 8, "at %-4d %-12s = %s", member->offset,
                member->kind == HEADER_ARG_TENSOR_MAP ? j->buffers[member->buffer].name
                                                      : written->source,
                line.data);
    text_free(&line);
}

void report_arg(const kernel_stage *spec, const job *j, const job_stage *stage, size_t index,
                text *out) {
    const job_arg *arg = &stage->args[index], *members = stage->members + arg->first_member;
    text line = {0};
    describe(j, stage, arg, &line);
    layout_line(out, 4, "%2zu  %-20s = %s", index + 1, spec->args[index].source, line.data);
    if (arg->kind == HEADER_ARG_STRUCT)
        report_members(&spec->args[index], j, stage, &members, out);
    text_free(&line);
}
