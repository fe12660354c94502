/* A linked program's buffers and scalars. */
#include "backends/opengl/device.h"
#include "backends/shared/toolchain/scalars.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 256 };

typedef struct {
    const char *name, *vector_prefix; /* in GLSL */
    GLenum types[4];                  /* with 1 to 4 lanes */
    param_kind kind;
    uint32_t size;
    bool is_signed;
} scalar_type;

#define LANES(name, suffix)                                                                        \
    {                                                                                              \
        GL_##name##suffix, GL_##name##_VEC2##suffix, GL_##name##_VEC3##suffix,                     \
            GL_##name##_VEC4##suffix                                                               \
    }

static const scalar_type SCALAR_TYPES[] = {
    {"float", "vec", LANES(FLOAT, ), PARAM_REAL, 4, true},
    {"double", "dvec", LANES(DOUBLE, ), PARAM_REAL, 8, true},
    {"int", "ivec", LANES(INT, ), PARAM_INTEGER, 4, true},
    {"uint", "uvec", LANES(UNSIGNED_INT, ), PARAM_INTEGER, 4, false},
    {"bool", "bvec", LANES(BOOL, ), PARAM_INTEGER, 4, false},
    {"int64_t", "i64vec", LANES(INT64, _ARB), PARAM_INTEGER, 8, true},
    {"uint64_t", "u64vec", LANES(UNSIGNED_INT64, _ARB), PARAM_INTEGER, 8, false},
    {"float16_t", "f16vec", LANES(FLOAT16, _NV), PARAM_REAL, 2, true},
    {"int16_t", "i16vec", LANES(INT16, _NV), PARAM_INTEGER, 2, true},
    {"uint16_t", "u16vec", LANES(UNSIGNED_INT16, _NV), PARAM_INTEGER, 2, false},
    {"int8_t", "i8vec", LANES(INT8, _NV), PARAM_INTEGER, 1, true},
    {"uint8_t", "u8vec", LANES(UNSIGNED_INT8, _NV), PARAM_INTEGER, 1, false},
};

/* By columns and rows, from 2 on. */
static const GLenum FLOAT_MATRICES[3][3] = {
    {GL_FLOAT_MAT2, GL_FLOAT_MAT2x3, GL_FLOAT_MAT2x4},
    {GL_FLOAT_MAT3x2, GL_FLOAT_MAT3, GL_FLOAT_MAT3x4},
    {GL_FLOAT_MAT4x2, GL_FLOAT_MAT4x3, GL_FLOAT_MAT4},
};

typedef struct {
    const scalar_type *scalar; /* NULL for a type that cannot be passed */
    int lanes, columns;
} value_type;

/* One member of a program's interface. */
typedef struct {
    GLuint program;
    GLenum interface;
    GLuint index;
} resource;

static value_type type_by_number(GLint number) {
    for (size_t i = 0; i < COUNT_OF(SCALAR_TYPES); i++)
        for (int lanes = 1; lanes <= 4; lanes++)
            if (SCALAR_TYPES[i].types[lanes - 1] == (GLenum)number)
                return (value_type){&SCALAR_TYPES[i], lanes, 1};
    for (int i = 0; i < 9; i++)
        if (FLOAT_MATRICES[i / 3][i % 3] == (GLenum)number)
            return (value_type){&SCALAR_TYPES[0], 2 + i % 3, 2 + i / 3};
    return (value_type){0};
}

static value_type type_by_name(const char *name) {
    for (size_t i = 0; i < COUNT_OF(SCALAR_TYPES); i++) {
        const scalar_type *scalar = &SCALAR_TYPES[i];
        size_t length = strlen(scalar->vector_prefix);
        if (string_equal(name, scalar->name))
            return (value_type){scalar, 1, 1};
        if (string_starts_with(name, scalar->vector_prefix) && name[length] >= '2' &&
            name[length] <= '4' && !name[length + 1])
            return (value_type){scalar, name[length] - '0', 1};
    }
    return (value_type){0};
}

static GLuint count_resources(GLuint program, GLenum interface) {
    GLint count = 0;
    gl.GetProgramInterfaceiv(program, interface, GL_ACTIVE_RESOURCES, &count);
    return (GLuint)count;
}

static GLint property(resource of, GLenum name) {
    GLint value = 0;
    gl.GetProgramResourceiv(of.program, of.interface, of.index, 1, &name, 1, NULL, &value);
    return value;
}

static const char *name_of(resource of, char name[NAME_SIZE]) {
    name[0] = '\0';
    gl.GetProgramResourceName(of.program, of.interface, of.index, NAME_SIZE, NULL, name);
    return name;
}

/* Mesa calls a buffer unreferenced unless it has a constant index somewhere, so an array that
 * the source indexes counts too. */
static bool is_used(resource block, const token_list *tokens) {
    GLuint count = count_resources(block.program, GL_BUFFER_VARIABLE);
    for (resource member = {block.program, GL_BUFFER_VARIABLE, 0}; member.index < count;
         member.index++) {
        char name[NAME_SIZE];
        if (property(member, GL_BLOCK_INDEX) != (GLint)block.index)
            continue;
        name_of(member, name);
        name[strcspn(name, "[")] = '\0';
        const char *array = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
        for (size_t at = 0; at < tokens->count; at++)
            if (tokens_have_at(tokens, at, array) && !tokens_have_at(tokens, at + 2, "]") &&
                tokens_have_at(tokens, at + 1, "["))
                return true;
    }
    return property(block, GL_REFERENCED_BY_COMPUTE_SHADER);
}

static bool add_buffer(resource block, const token_list *tokens, shader_interface *shader,
                       tl_error *err) {
    char name[NAME_SIZE] = "";
    value_type type = {0};
    if (property(block, GL_NUM_ACTIVE_VARIABLES) == 1) {
        resource member = {block.program, GL_BUFFER_VARIABLE,
                           (GLuint)property(block, GL_ACTIVE_VARIABLES)};
        bool in_struct = strstr(name_of(member, name), "].") != NULL;
        if (!in_struct && property(member, GL_OFFSET) == 0)
            type = type_by_number(property(member, GL_TYPE));
        name[strcspn(name, "[")] = '\0';
    }
    dtype element =
        type.scalar ? dtype_of_scalar(type.scalar->kind, type.scalar->size, type.scalar->is_signed)
                    : DTYPE_COUNT;
    return interface_add_buffer(shader, (uint32_t)property(block, GL_BUFFER_BINDING), name,
                                element != DTYPE_COUNT ? &element : NULL, is_used(block, tokens),
                                err);
}

static bool cannot_pass(const char *name, tl_error *err) {
    return error_set_kind(err, ERROR_UNSUPPORTED,
                          "the uniform %s is of a type or form that cannot be passed", name);
}

static bool add_block_member(resource member, shader_interface *shader, tl_error *err) {
    char name[NAME_SIZE];
    value_type type = type_by_number(property(member, GL_TYPE));
    name_of(member, name);
    if (!type.scalar)
        return cannot_pass(name, err);
    GLint size = (GLint)type.scalar->size, matrix_stride = property(member, GL_MATRIX_STRIDE);
    bool row_major = type.columns > 1 && property(member, GL_IS_ROW_MAJOR);
    GLint values = type.lanes * type.columns;
    for (GLint i = 0; i < MAX(property(member, GL_ARRAY_SIZE), 1) * values; i++) {
        GLint column = i % values / type.lanes, lane = i % type.lanes;
        GLint offset = property(member, GL_OFFSET) +
                       i / values * property(member, GL_ARRAY_STRIDE) +
                       (row_major ? lane * matrix_stride + column * size
                                  : column * matrix_stride + lane * size);
        if (!interface_add_scalar(shader, name, type.scalar->kind, (size_t)size, (uint32_t)offset,
                                  err))
            return false;
    }
    return true;
}

/* In a std140 block all members are active, and their offsets rise as they were declared. */
static bool add_block(resource block, opengl_function *function, tl_error *err) {
    GLuint count = count_resources(block.program, GL_UNIFORM);
    for (GLint last = -1;;) {
        resource next = {0};
        GLint lowest = INT32_MAX;
        for (resource member = {block.program, GL_UNIFORM, 0}; member.index < count;
             member.index++) {
            GLint offset = property(member, GL_OFFSET);
            if (property(member, GL_BLOCK_INDEX) == (GLint)block.index && offset > last &&
                offset < lowest) {
                next = member;
                lowest = offset;
            }
        }
        if (!next.program)
            break;
        if (!add_block_member(next, &function->shader, err))
            return false;
        last = lowest;
    }
    gl.UniformBlockBinding(block.program, block.index, 0);
    function->block_bytes = ROUND_UP(
        MAX((size_t)property(block, GL_BUFFER_DATA_SIZE), function->shader.scalar_bytes), 16);
    return true;
}

static bool add_plain_uniform(const glsl_uniform *declared, opengl_function *function,
                              tl_error *err) {
    resource uniform = {function->program, GL_UNIFORM,
                        gl.GetProgramResourceIndex(function->program, GL_UNIFORM, declared->name)};
    bool active = uniform.index != GL_INVALID_INDEX;
    value_type type =
        active ? type_by_number(property(uniform, GL_TYPE)) : type_by_name(declared->type);
    bool settable = type.scalar && type.columns == 1 && type.scalar->size >= 4 &&
                    (type.lanes == 1 || type.scalar->size == 4 || type.scalar->kind == PARAM_REAL);
    if (!settable || declared->length < 0)
        return cannot_pass(declared->name, err);
    uint32_t size = type.scalar->size, offset = ROUND_UP(function->shader.scalar_bytes, size);
    int64_t length = MAX(declared->length, 1);
    for (uint32_t i = 0; i < length * type.lanes; i++)
        if (!interface_add_scalar(&function->shader, declared->name, type.scalar->kind, size,
                                  offset + i * size, err))
            return false;
    if (active) /* an array ends with the last element that is read */
        function->uniforms[function->uniform_count++] =
            (opengl_uniform){property(uniform, GL_LOCATION), type.scalar->types[0], type.lanes,
                             (int)MIN(length, property(uniform, GL_ARRAY_SIZE)), offset};
    return true;
}

/* Counts the plain uniforms that are read, and fails at one that the source did not show. */
static bool count_plain_uniforms(GLuint program, const glsl_uniforms *declared, size_t *count,
                                 tl_error *err) {
    GLuint total = count_resources(program, GL_UNIFORM);
    for (resource uniform = {program, GL_UNIFORM, 0}; uniform.index < total; uniform.index++) {
        char name[NAME_SIZE];
        if (property(uniform, GL_BLOCK_INDEX) >= 0 ||
            string_starts_with(name_of(uniform, name), "gl_"))
            continue;
        if (string_ends_with(name, "[0]"))
            name[strlen(name) - strlen("[0]")] = '\0';
        size_t i = 0;
        while (i < declared->plain.count && !string_equal(declared->plain.items[i].name, name))
            i++;
        if (i == declared->plain.count)
            return cannot_pass(name, err);
        ++*count;
    }
    return true;
}

/* As on Vulkan, what the shader reads wins over what it only declares. */
static bool add_scalars(const glsl_uniforms *declared, opengl_function *function, tl_error *err) {
    size_t plain = 0, blocks_read = 0;
    if (!count_plain_uniforms(function->program, declared, &plain, err))
        return false;
    GLuint blocks = count_resources(function->program, GL_UNIFORM_BLOCK);
    resource chosen = {function->program, GL_UNIFORM_BLOCK, 0};
    for (resource block = chosen; block.index < blocks; block.index++) {
        if (property(block, GL_REFERENCED_BY_COMPUTE_SHADER)) {
            chosen = block;
            blocks_read++;
        }
    }
    if (blocks_read + (plain != 0) > 1)
        return interface_scattered_scalars(err);
    if (blocks && !plain)
        return add_block(chosen, function, err);
    for (size_t i = 0; i < declared->plain.count; i++)
        if (!add_plain_uniform(&declared->plain.items[i], function, err))
            return false;
    return true;
}

bool opengl_reflect(const opengl_device *dev, const rewritten_shader *source,
                    opengl_function *function, function_info *info, tl_error *err) {
    const glsl_uniforms *declared = &source->uniforms;
    GLuint program = function->program, count = count_resources(program, GL_SHADER_STORAGE_BLOCK);
    for (resource block = {program, GL_SHADER_STORAGE_BLOCK, 0}; block.index < count;
         block.index++) {
        char name[NAME_SIZE];
        bool is_watch = dev->watch && string_equal(name_of(block, name), "tl_watch");
        if (!is_watch && !add_buffer(block, &source->tokens, &function->shader, err))
            return false;
    }
    if (dev->watch && dev->watch_binding < MAX_ARGS &&
        function->shader.declared[dev->watch_binding])
        return error_set_kind(err, ERROR_UNSUPPORTED, "binding %u is taken by the loop watch",
                              dev->watch_binding);
    GLint local[3] = {0};
    gl.GetProgramiv(program, GL_COMPUTE_WORK_GROUP_SIZE, local);
    for (int i = 0; i < 3; i++)
        function->shader.local[i] = (uint32_t)local[i];
    if (!add_scalars(declared, function, err) || !interface_describe(&function->shader, info, err))
        return false;
    if (declared->has_block && !function->shader.scalar_count) /* the driver dropped it unread */
        info->param_count = -1;
    return true;
}
