/* A module's buffers, scalars and shared memory. */
#include "backends/shared/glsl/spirv.h"

#include <math.h>
#include <stdio.h>

enum { MOST_STEPS = 1 << 16, DEEPEST_TYPE = 64 };

typedef struct {
    const spirv_module *module;
    spirv_layout *layout;
    int steps; /* a damaged module's types may form a cycle */
    tl_error *err;
} reflector;

/* Where a value lies in its block. */
typedef struct {
    const char *name;
    uint32_t offset, matrix_stride, lane_stride;
    bool row_major;
    int depth;
} place;

static const spirv_id *operand(const reflector *in, const spirv_id *of, uint32_t index) {
    return spirv_operand(in->module, of->definition, index);
}

static const spirv_id *pointee(const reflector *in, const spirv_id *variable) {
    return operand(in, operand(in, variable, 1), 3);
}

static uint32_t member_count(const spirv_id *structure) {
    return MAX(spirv_length(structure->definition), 2) - 2;
}

static bool is_sequence(uint32_t op) {
    return op == SpvOpTypeVector || op == SpvOpTypeMatrix || op == SpvOpTypeArray ||
           op == SpvOpTypeRuntimeArray;
}

static uint64_t sequence_length(const reflector *in, const spirv_id *type) {
    bool is_array = spirv_op(type->definition) == SpvOpTypeArray;
    return is_array ? operand(in, type, 3)->value : spirv_word(type->definition, 3);
}

static double size_of(reflector *in, const spirv_id *type, int depth) {
    uint32_t op = spirv_op(type->definition);
    if (depth > DEEPEST_TYPE || in->steps++ > MOST_STEPS)
        return 0;
    if (op == SpvOpTypeInt || op == SpvOpTypeFloat)
        return spirv_word(type->definition, 2) / 8.0;
    if (is_sequence(op))
        return (double)sequence_length(in, type) * size_of(in, operand(in, type, 2), depth + 1);
    double size = op == SpvOpTypeBool ? 4 : 0;
    for (uint32_t i = 0; op == SpvOpTypeStruct && i < member_count(type); i++)
        size += size_of(in, operand(in, type, 2 + i), depth + 1);
    return fmin(size, 1e18);
}

static place member_place(const reflector *in, const spirv_id *structure, uint32_t member,
                          place outer) {
    place inner = {.name = "", .offset = outer.offset, .depth = outer.depth + 1};
    SPIRV_EACH(at, in->module) {
        if (spirv_op(at) == SpvOpFunction)
            break;
        if (spirv_operand(in->module, at, 1) != structure || spirv_word(at, 2) != member)
            continue;
        uint32_t decoration = spirv_op(at) == SpvOpMemberDecorate ? spirv_word(at, 3) : 0;
        if (spirv_op(at) == SpvOpMemberName)
            inner.name = spirv_string(at, 3);
        else if (decoration == SpvDecorationOffset)
            inner.offset += spirv_word(at, 4);
        else if (decoration == SpvDecorationMatrixStride)
            inner.matrix_stride = spirv_word(at, 4);
        else if (decoration == SpvDecorationRowMajor)
            inner.row_major = true;
    }
    return inner;
}

static bool flatten(reflector *in, const spirv_id *type, place at);

static bool flatten_sequence(reflector *in, const spirv_id *type, place at) {
    const spirv_id *item = operand(in, type, 2);
    uint32_t op = spirv_op(type->definition), stride = type->array_stride;
    char name[sizeof(in->layout->shader.scalars[0].param.name)];
    place inner = at;
    inner.name = name;
    inner.depth++;
    if (op == SpvOpTypeVector) {
        stride = at.lane_stride ? at.lane_stride : spirv_word(item->definition, 2) / 8;
    } else if (op == SpvOpTypeMatrix && at.row_major) {
        stride = spirv_word(operand(in, item, 2)->definition, 2) / 8;
        inner.lane_stride = at.matrix_stride;
    } else if (op == SpvOpTypeMatrix) {
        stride = at.matrix_stride;
    }
    for (uint32_t i = 0; i < sequence_length(in, type); i++) {
        snprintf(name, sizeof(name), "%s[%u]", at.name, i);
        inner.offset = at.offset + i * stride;
        if (!flatten(in, item, inner))
            return false;
    }
    return true;
}

static bool flatten(reflector *in, const spirv_id *type, place at) {
    uint32_t op = spirv_op(type->definition), bits = spirv_word(type->definition, 2);
    if (at.depth > DEEPEST_TYPE || in->steps++ > MOST_STEPS)
        return error_set_kind(in->err, ERROR_BUILD, "the SPIR-V module's types have no end");
    if (op == SpvOpTypeInt || (op == SpvOpTypeFloat && spirv_length(type->definition) == 3))
        return interface_add_scalar(&in->layout->shader, at.name,
                                    op == SpvOpTypeInt ? PARAM_INTEGER : PARAM_REAL, bits / 8,
                                    at.offset, in->err);
    if (is_sequence(op))
        return flatten_sequence(in, type, at);
    if (op != SpvOpTypeStruct)
        return error_set_kind(in->err, ERROR_UNSUPPORTED,
                              "the scalar %s is an address or another type that cannot be passed",
                              at.name);
    for (uint32_t i = 0; i < member_count(type); i++)
        if (!flatten(in, operand(in, type, 2 + i), member_place(in, type, i, at)))
            return false;
    return true;
}

/* The element of a block that is one array of numbers or vectors. */
static bool element_of(const reflector *in, const spirv_id *block, dtype *element) {
    const spirv_id *type = operand(in, block, 2);
    for (int depth = 0; depth < DEEPEST_TYPE && is_sequence(spirv_op(type->definition)); depth++)
        type = operand(in, type, 2);
    uint32_t op = spirv_op(type->definition), bits = spirv_word(type->definition, 2);
    bool is_signed = spirv_word(type->definition, 3);
    if (op == SpvOpTypeFloat && spirv_length(type->definition) == 3)
        *element = dtype_of_ieee_float((int)bits);
    else if (op == SpvOpTypeInt)
        *element = dtype_of_integer((int)bits, is_signed);
    else
        return false;
    return *element != DTYPE_COUNT && member_count(block) == 1;
}

static bool add_buffer(reflector *in, const spirv_id *variable) {
    const spirv_id *block = pointee(in, variable);
    const char *name = member_place(in, block, 0, (place){0}).name;
    if (variable->set != 0)
        return !variable->used ||
               error_set_kind(in->err, ERROR_UNSUPPORTED,
                              "the buffer %s is in descriptor set %u; tensors go to set 0", name,
                              variable->set);
    dtype element = DTYPE_F32;
    return interface_add_buffer(&in->layout->shader, variable->binding, name,
                                element_of(in, block, &element) ? &element : NULL, variable->used,
                                in->err);
}

/* A block that the shader reads wins over one that it only declares. */
static bool choose_scalars(reflector *in, const spirv_id *variable, const spirv_id **chosen) {
    if (*chosen && (*chosen)->used && variable->used)
        return interface_scattered_scalars(in->err);
    if (!*chosen || variable->used)
        *chosen = variable;
    return true;
}

static bool add_variable(reflector *in, const spirv_id *variable, const spirv_id **scalars) {
    uint32_t storage = spirv_word(variable->definition, 3);
    const spirv_id *type = pointee(in, variable);
    if (storage == SpvStorageClassWorkgroup && variable->used) {
        /* Shared blocks lie over each other. */
        int64_t size = (int64_t)fmin(size_of(in, type, 0), 1e12), *sum = &in->layout->shared_bytes;
        *sum = type->is_block ? MAX(*sum, size) : *sum + size;
        return true;
    }
    if (storage != SpvStorageClassUniformConstant && storage != SpvStorageClassUniform &&
        storage != SpvStorageClassStorageBuffer && storage != SpvStorageClassPushConstant)
        return true;
    if (spirv_op(type->definition) != SpvOpTypeStruct)
        return !variable->used ||
               error_set_kind(in->err, ERROR_UNSUPPORTED,
                              "'%s' is an image, a sampler or an array of descriptors; only "
                              "buffers and scalars can be passed",
                              variable->name);
    if (storage == SpvStorageClassStorageBuffer || type->is_buffer_block)
        return add_buffer(in, variable);
    return choose_scalars(in, variable, scalars);
}

bool spirv_reflect(const spirv_module *module, spirv_layout *layout, tl_error *err) {
    reflector in = {.module = module, .layout = layout, .err = err};
    const spirv_id *scalars = NULL;
    for (uint32_t id = 1; id < module->bound; id++)
        if (spirv_op(module->ids[id].definition) == SpvOpVariable &&
            !add_variable(&in, &module->ids[id], &scalars))
            return false;
    if (!scalars)
        return true;
    const spirv_id *block = pointee(&in, scalars);
    if (spirv_word(scalars->definition, 3) == SpvStorageClassUniform)
        layout->uniform_block = spirv_word(scalars->definition, 2);
    layout->has_plain_uniforms = string_equal(block->name, "gl_DefaultUniformBlock");
    return flatten(&in, block, (place){.name = ""});
}
