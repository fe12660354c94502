/* Types, with their sizes in scalars and in memory. */
#include "backends/sim/spirv/scalars.h"

/* Sizes stop growing here. Nothing so large is ever a value or a variable. */
#define LARGEST_SIZE (1ULL << 31)

enum { DEEPEST_TYPE = 64, ENCODING_BFLOAT16 = 0, SHORTEST_SIDE = 8, LONGEST_SIDE = 128 };

static void make_scalar(spv_type *type, type_form form, scalar_type number) {
    type->form = form;
    type->number = number;
    type->scalars = 1;
    type->packed_bytes = type->alignment = number == AS_BOOL ? 4 : bits_of(number) / 8;
}

static void make_number(translator *t, spirv_instruction at, spv_type *type) {
    uint32_t bits = spirv_word(at, 2), last = spirv_word(at, 3);
    bool is_plain = bits == 16 || bits == 32 || bits == 64;
    if (spirv_op(at) == SpvOpTypeInt && (is_plain || bits == 8))
        make_scalar(type, FORM_SCALAR, integer_type(bits, last));
    else if (spirv_op(at) == SpvOpTypeInt)
        spv_lacks(t, "integers of %u bits", bits);
    else if (is_plain && spirv_length(at) == 3)
        make_scalar(type, FORM_SCALAR, bits == 16 ? AS_F16 : bits == 32 ? AS_F32 : AS_F64);
    else if (bits == 16 && last == ENCODING_BFLOAT16)
        make_scalar(type, FORM_SCALAR, AS_BF16);
    else
        spv_lacks(t, "SPIR-V's floats of %u bits", bits);
}

static void make_sequence(translator *t, spirv_instruction at, spv_type *type, type_form form,
                          uint64_t length) {
    const spv_type *element = spv_type_of(t, spirv_word(at, 2));
    if (form != FORM_ARRAY && form != FORM_RUNTIME_ARRAY &&
        element->form != (form == FORM_MATRIX ? FORM_VECTOR : FORM_SCALAR))
        spv_damaged(t, "a vector or a matrix has the wrong kind of element");
    type->form = form;
    type->element = element;
    type->number = element->number;
    type->length = form == FORM_RUNTIME_ARRAY ? 0 : MIN(MAX(length, 1), LARGEST_SIZE);
    type->scalars = MIN(type->length * element->scalars, LARGEST_SIZE);
    type->packed_bytes = MIN(type->length * element->packed_bytes, LARGEST_SIZE);
    type->alignment = element->alignment;
    type->depth = element->depth + 1;
}

static void read_member_note(translator *t, spirv_instruction at, spv_member *member) {
    if (spirv_op(at) == SpvOpMemberName) {
        member->name = spv_plain_name(t, spirv_string(at, 3));
        return;
    }
    switch (spirv_word(at, 3)) {
    case SpvDecorationOffset: member->offset = spirv_word(at, 4); break;
    case SpvDecorationMatrixStride: member->matrix_stride = spirv_word(at, 4); break;
    case SpvDecorationRowMajor: member->is_row_major = true; break;
    case SpvDecorationCoherent: member->is_coherent = true; break;
    case SpvDecorationVolatile: member->is_volatile = true; break;
    default: break;
    }
}

static void make_struct(translator *t, spirv_instruction at, spv_type *type) {
    type->form = FORM_STRUCT;
    type->length = MAX(spirv_length(at), 2) - 2;
    type->members = arena_alloc(&t->pool, type->length, sizeof(*type->members));
    for (uint32_t i = 0; i < type->length; i++) {
        const spv_type *part = spv_type_of(t, spirv_word(at, 2 + i));
        uint64_t offset = ROUND_UP(type->packed_bytes, part->alignment);
        type->members[i] = (spv_member){part, "", type->scalars, .packed_offset = offset};
        type->scalars = MIN(type->scalars + part->scalars, LARGEST_SIZE);
        type->packed_bytes = MIN(offset + part->packed_bytes, LARGEST_SIZE);
        type->alignment = MAX(type->alignment, part->alignment);
        type->depth = MAX(type->depth, part->depth + 1);
    }
    type->packed_bytes = ROUND_UP(type->packed_bytes, type->alignment);
    for (const spv_note *note = entry_at(t, at, 1)->notes; note; note = note->next)
        if (spirv_op(note->at) != SpvOpDecorate && spirv_word(note->at, 2) < type->length)
            read_member_note(t, note->at, &type->members[spirv_word(note->at, 2)]);
}

static bool is_usual_side(uint64_t side) {
    return side >= SHORTEST_SIDE && side <= LONGEST_SIDE && (side & (side - 1)) == 0;
}

static void make_cooperative(translator *t, spirv_instruction at, spv_type *type) {
    type->rows = (uint32_t)spv_known(t, at, 4);
    type->columns = (uint32_t)spv_known(t, at, 5);
    type->use = (uint32_t)spv_known(t, at, 6);
    if (spv_known(t, at, 3) != SpvScopeSubgroup)
        spv_lacks(t, "cooperative matrices of a whole group (GL_NV_cooperative_matrix2)");
    else if (!is_usual_side(type->rows) || !is_usual_side(type->columns))
        spv_lacks(t, "cooperative matrices of %u x %u", type->rows, type->columns);
    make_sequence(t, at, type, FORM_COOPERATIVE,
                  (uint64_t)type->rows * type->columns / (uint64_t)t->target->subgroup_size);
}

/* A pointer that was declared ahead keeps its identity, for structs hold it already. */
static spv_type *make_pointer(translator *t, spirv_instruction at, spv_type *type) {
    spv_type *ahead = entry_at(t, at, 1)->type;
    type = ahead && ahead->form == FORM_POINTER ? ahead : type;
    make_scalar(type, FORM_POINTER, AS_U64);
    type->storage = spirv_word(at, 2);
    type->pointee = spirv_word(at, 3);
    return type;
}

bool spv_type_instruction(translator *t, spirv_instruction at) {
    uint32_t op = spirv_op(at);
    if ((op < SpvOpTypeVoid || op > SpvOpTypeForwardPointer) &&
        op != SPIRV_OP_TYPE_COOPERATIVE_MATRIX)
        return false;
    const spirv_id *id = spirv_operand(t->module, at, 1);
    spv_type *type = arena_alloc(&t->pool, 1, sizeof(*type));
    *type = (spv_type){.number = AS_U32, .element = type, .alignment = 1};
    switch (op) {
    case SpvOpTypeBool: make_scalar(type, FORM_SCALAR, AS_BOOL); break;
    case SpvOpTypeInt:
    case SpvOpTypeFloat: make_number(t, at, type); break;
    case SpvOpTypeVector: make_sequence(t, at, type, FORM_VECTOR, spirv_word(at, 3)); break;
    case SpvOpTypeMatrix: make_sequence(t, at, type, FORM_MATRIX, spirv_word(at, 3)); break;
    case SpvOpTypeArray: make_sequence(t, at, type, FORM_ARRAY, spv_known(t, at, 3)); break;
    case SpvOpTypeRuntimeArray: make_sequence(t, at, type, FORM_RUNTIME_ARRAY, 0); break;
    case SpvOpTypeStruct: make_struct(t, at, type); break;
    case SPIRV_OP_TYPE_COOPERATIVE_MATRIX: make_cooperative(t, at, type); break;
    case SpvOpTypeForwardPointer:
    case SpvOpTypePointer: type = make_pointer(t, at, type); break;
    default: break; /* functions, and images, whose use reflection has refused */
    }
    if (type->depth > DEEPEST_TYPE)
        spv_lacks(t, "types that nest more than %d deep", DEEPEST_TYPE);
    type->stride = id->array_stride;
    type->is_block = id->is_block || id->is_buffer_block;
    entry_at(t, at, 1)->type = type;
    return true;
}
