#include "backends/shared/glsl/interface.h"

#include <math.h>
#include <string.h>

static bool too_many(tl_error *err) {
    return error_set_kind(err, ERROR_UNSUPPORTED,
                          "the shader has more than %d bindings and scalars", MAX_ARGS);
}

bool interface_add_buffer(shader_interface *shader, uint32_t binding, const char *name,
                          const dtype *element, bool used, tl_error *err) {
    if (binding >= MAX_ARGS)
        return !used || too_many(err);
    function_param *param = &shader->bindings[binding];
    if (shader->declared[binding]) {
        param->has_element = param->has_element && element && *element == param->element;
    } else {
        *param = (function_param){.kind = PARAM_BUFFER,
                                  .has_element = element != NULL,
                                  .element = element ? *element : DTYPE_F32};
        string_copy(param->name, sizeof(param->name), name);
    }
    shader->declared[binding] = true;
    shader->used[binding] |= used;
    return true;
}

bool interface_add_scalar(shader_interface *shader, const char *name, param_kind kind, size_t size,
                          uint32_t offset, tl_error *err) {
    if (shader->scalar_count == MAX_ARGS)
        return too_many(err);
    if (offset > UINT16_MAX || size > sizeof(uint64_t))
        return error_set_kind(err, ERROR_UNSUPPORTED, "%s lies beyond 64 KB of scalars", name);
    shader_scalar *scalar = &shader->scalars[shader->scalar_count++];
    *scalar = (shader_scalar){.param = {.kind = kind, .size = size}, .offset = offset};
    string_copy(scalar->param.name, sizeof(scalar->param.name), name);
    shader->scalar_bytes = MAX(shader->scalar_bytes, (uint32_t)ROUND_UP(offset + size, 4));
    return true;
}

bool interface_scattered_scalars(tl_error *err) {
    return error_set_kind(err, ERROR_UNSUPPORTED,
                          "scalars can go to push constants, one uniform block or plain uniforms, "
                          "and the shader reads more than one of these");
}

bool interface_describe(const shader_interface *shader, function_info *info, tl_error *err) {
    size_t count = MAX_ARGS;
    while (count && !shader->used[count - 1])
        count--;
    if (count + shader->scalar_count > MAX_ARGS)
        return too_many(err);
    for (size_t i = 0; i < count; i++)
        info->params[i] =
            shader->used[i] ? shader->bindings[i] : (function_param){.kind = PARAM_OPAQUE};
    for (size_t i = 0; i < shader->scalar_count; i++)
        info->params[count + i] = shader->scalars[i].param;
    info->binds_by_kind = true;
    info->binding_count = (int)count;
    info->param_count = (int)(count + shader->scalar_count);
    memcpy(info->local, shader->local, sizeof(info->local));
    return true;
}

static bool takes_binding(const launch_arg *arg) {
    return arg->kind == ARG_BUFFER || arg->kind == ARG_NULL;
}

/* The shader's type decides the width, so that a 32-bit argument also fills a uint16_t. */
static void store_scalar(const function_param *param, const launch_arg *arg, void *to) {
    bool is_integer = arg->kind == ARG_I32 || arg->kind == ARG_I64;
    int64_t integer = arg->kind == ARG_I32 ? arg->i32 : arg->i64;
    double real = is_integer             ? (double)integer
                  : arg->kind == ARG_F16 ? dtype_get(DTYPE_F16, &arg->f16, 0)
                  : arg->kind == ARG_F32 ? arg->f32
                                         : arg->f64;
    if (param->kind == PARAM_REAL)
        dtype_store(dtype_of_ieee_float(8 * (int)param->size), &integer, 0, 1, &real);
    memcpy(to, &integer, param->size);
}

void interface_pack_scalars(const shader_interface *shader, const launch *call, void *block) {
    size_t next = 0;
    memset(block, 0, shader->scalar_bytes);
    for (size_t i = 0; i < call->arg_count && next < shader->scalar_count; i++) {
        if (takes_binding(&call->args[i]))
            continue;
        const shader_scalar *scalar = &shader->scalars[next++];
        store_scalar(&scalar->param, &call->args[i], (char *)block + scalar->offset);
    }
}

const buffer_range *launch_binding(const launch *call, uint32_t binding) {
    for (size_t i = 0; i < call->arg_count; i++) {
        const launch_arg *arg = &call->args[i];
        if (takes_binding(arg) && binding-- == 0)
            return arg->kind == ARG_BUFFER && arg->range.bytes ? &arg->range : NULL;
    }
    return NULL;
}

bool spec_constant_check_integer(const spec_constant *constant, unsigned bits, tl_error *err) {
    double value = constant->value, span = ldexp(1, (int)bits);
    if (value == floor(value) && value >= -span / 2 && value < span)
        return true;
    return error_set_kind(err, ERROR_BUILD,
                          "specialization constant %u is an integer of %u bits and cannot be %g",
                          constant->id, bits, value);
}

bool spec_constant_unknown(uint32_t id, tl_error *err) {
    return error_set_kind(err, ERROR_BUILD, "the shader has no specialization constant %u", id);
}
