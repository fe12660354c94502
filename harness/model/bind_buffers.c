#include "harness/model/bind_buffers.h"

#include "harness/model/case_strides.h"
#include "harness/model/old_output.h"
#include "source/tokens.h"

#include <stdlib.h>
#include <string.h>

static const buffer_role BUFFER_ROLES[] = {[ROLE_READ] = BUFFER_INPUT,
                                           [ROLE_WRITTEN] = BUFFER_OUTPUT,
                                           [ROLE_UPDATED] = BUFFER_INPLACE,
                                           [ROLE_ADDED_TO] = BUFFER_INPLACE,
                                           [ROLE_LEFT_OUT] = BUFFER_UNUSED};

static void bind_layout(const test_case *c, int index, job_buffer *buffer) {
    const tensor_shape *shape = &c->tensors[index];
    memcpy(buffer->strides, shape->strides, sizeof(buffer->strides));
    buffer->packed_bytes = shape->bytes;
    buffer->partly_used = shape->is_strided || shape->role == ROLE_UPDATED;
    buffer->is_strided = shape->is_strided;
    if (!shape->is_strided)
        return;
    buffer->layout = case_strided(c, index);
    buffer->bytes = strided_image_bytes(&buffer->layout);
    size_t row_step = (size_t)buffer->layout.strides[MAX(shape->rank - 2, 0)] * buffer->layout.size;
    buffer->row_bytes = MAX(buffer->row_bytes, row_step);
}

/* A case may make an output one that is added to, as a header does for all cases. */
static tensor_role role_in_case(const kernel *k, const test_case *c, int tensor) {
    return old_output_factor(c, tensor) != 0 ? ROLE_ADDED_TO : k->buffers[tensor].role;
}

static bool bind_tensor(const kernel *k, const test_case *c, int index, job *out, tl_error *err) {
    const tensor_shape *shape = &c->tensors[index];
    job_buffer *buffer = &out->buffers[index];
    buffer->role = BUFFER_ROLES[role_in_case(k, c, index)];
    buffer->dtype = shape->dtype;
    buffer->rank = shape->rank;
    memcpy(buffer->dims, shape->dims, sizeof(buffer->dims));
    buffer->bytes = shape->bytes;
    buffer->row_bytes = dtype_bytes(shape->dtype, shape->dims[shape->rank - 1]);
    buffer->input_offset = shape->input_offset;
    buffer->output_offset = shape->output_offset;
    if (role_in_case(k, c, index) == ROLE_ADDED_TO)
        buffer->input_offset = starting_values_offset(c) + shape->output_offset;
    bind_layout(c, index, buffer);
    if (!buffer->bytes && buffer->measured)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the source uses .length(), and no empty buffer can be bound");
    if (k->source.language == LANGUAGE_PORTABLE &&
        MAX(shape->count, dtype_count(shape->dtype, buffer->bytes)) > INT32_MAX)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the portable dialect's indices end at 2^31 elements");
    if (k->buffers[index].same_as == index)
        return true;
    if (role_in_case(k, c, index) == ROLE_ADDED_TO)
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "%s is written over an input, so it has no old values", buffer->name);
    job_buffer *input = &out->buffers[k->buffers[index].same_as];
    if (input->packed_bytes != buffer->packed_bytes || input->dtype != buffer->dtype)
        return error_set(err, "%s: inplace: %s and %s differ in size or type", k->stages[0].where,
                         buffer->name, input->name);
    buffer->role = BUFFER_UNUSED;
    input->role = BUFFER_INPLACE;
    input->output_offset = shape->output_offset;
    return true;
}

static bool bind_scratch(const kernel_buffer *spec, const test_case *c, const number *variables,
                         job_buffer *buffer, tl_error *err) {
    int64_t count = 0;
    if (!expr_eval_integer(spec->count, variables, 0, &count, err))
        return false;
    if (count > MOST_ELEMENTS)
        return error_set_kind(err, ERROR_UNSUPPORTED, "%s would pass the limit of 2^40 elements",
                              spec->name);
    dtype real = c->dtype == DTYPE_F64 ? DTYPE_F64 : DTYPE_F32;
    buffer->role = BUFFER_SCRATCH;
    buffer->dtype = spec->typing == SCRATCH_FIXED  ? spec->dtype
                    : spec->typing == SCRATCH_REAL ? real
                                                   : c->dtype;
    buffer->rank = 1;
    buffer->strides[0] = 1;
    buffer->dims[0] = MAX(count, 1);
    buffer->bytes = dtype_bytes(buffer->dtype, MAX(count, 1));
    return true;
}

static bool bind_spare(const kernel_buffer *spec, const number *variables, job_buffer *buffer,
                       tl_error *err) {
    enum { MOST_SPARE_BYTES = 1 << 20 };
    int64_t count = 0;
    if (spec->spare && !expr_eval_integer(spec->spare, variables, 0, &count, err))
        return false;
    if (count > dtype_count(buffer->dtype, MOST_SPARE_BYTES))
        return error_set_kind(err, ERROR_UNSUPPORTED,
                              "the spare room of %s would pass the limit of 1 MiB", spec->name);
    buffer->spare_bytes = MAX(buffer->spare_bytes, dtype_bytes(buffer->dtype, count));
    return true;
}

/* Whether it reaches the simulator as a shader. Real devices bind buffers at 16 bytes or more, and
 * shaders rely on that to reach narrow elements through wider ones. */
static bool is_simulated_shader(const kernel *k, const device_info *device) {
    language built =
        k->source.language == LANGUAGE_PORTABLE ? device->dialect_target : k->source.language;
    return device->is_simulated && language_is_shader(built);
}

static void skew_buffer(const kernel *k, const device_info *device, job_buffer *buffer) {
    /* The dialect's vectors are four elements, or four words of bytes. */
    size_t size = DTYPES[buffer->dtype].size;
    size_t natural = k->source.language == LANGUAGE_PORTABLE ? MAX(16, 4 * size) : size;
    size_t needed = MAX((size_t)k->align, natural);
    size_t least = is_simulated_shader(k, device) ? 16 : (size_t)device->offset_align;
    buffer->skew = MAX(needed, least) % 256;
    buffer->is_overaligned = needed < least;
}

static bool declares_unsized(const token_list *tokens, const char *name) {
    for (const token *at = tokens->items; at->kind != TOKEN_END; at++)
        if (token_is(at, name) && token_is(at + 1, "[") && token_is(at + 2, "]"))
            return true;
    return false;
}

/* Whether WGSL has arrayLength, or GLSL has NAME.length() for an array that it declares as NAME[].
 */
static bool measures_buffer(const kernel_text *source) {
    if (source->language == LANGUAGE_WGSL)
        return code_has_name(source->text, "arrayLength");
    if (source->language != LANGUAGE_GLSL || !strstr(source->text, "length"))
        return false;
    arena pool = {0};
    token_list tokens = tokens_of(&pool, source->text);
    bool found = false;
    for (const token *at = tokens.items; !found && at->kind != TOKEN_END; at++)
        found = token_is(at + 1, ".") && token_is(at + 2, "length") && token_is(at + 3, "(") &&
                declares_unsized(&tokens, at->text);
    free(tokens.items);
    arena_free(&pool);
    return found;
}

bool bind_buffers(const kernel *k, const test_case *c, const device_info *device,
                  const number *variables, job *out, tl_error *err) {
    bool measured = measures_buffer(&k->source);
    out->buffer_count = k->buffer_count;
    for (int i = 0; i < (int)k->buffer_count; i++) {
        job_buffer *buffer = &out->buffers[i];
        string_copy(buffer->name, sizeof(buffer->name), k->buffers[i].name);
        buffer->measured = measured;
        if (i < c->op->tensor_count ? !bind_tensor(k, c, i, out, err)
                                    : !bind_scratch(&k->buffers[i], c, variables, buffer, err))
            return false;
        bool is_skewed = c->options.unaligned || (device->is_simulated && k->align);
        if (is_skewed && buffer->role != BUFFER_SCRATCH)
            skew_buffer(k, device, buffer);
        if (!bind_spare(&k->buffers[i], variables, &out->buffers[k->buffers[i].same_as], err))
            return false;
        number fill;
        if (c->op->inputs & TENSOR_BIT(i) || !k->buffers[i].fill || old_output_factor(c, i) != 0)
            continue;
        if (!expr_eval(k->buffers[i].fill, variables, &fill, err))
            return false;
        buffer->filled = true;
        buffer->fill = number_value(fill);
    }
    return true;
}
