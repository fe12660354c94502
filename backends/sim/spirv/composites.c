/* Putting values together and taking them apart, which seldom costs an instruction. */
#include "backends/sim/spirv/scalars.h"

static const char UNDEFINED[] = "an undefined value";

static void construct(translator *t, spirv_instruction at, bool repeats) {
    spv_value made = spv_new_value(t, spv_type_of(t, spirv_word(at, 1)));
    repeats |= made.type->form == FORM_COOPERATIVE;
    uint64_t next = 0;
    for (uint32_t word = 3; next < made.type->scalars && spv_spend(t, 1); word += !repeats) {
        spv_value part = spv_operand(t, at, word);
        for (uint64_t i = 0; i < part.type->scalars; i++)
            spv_set(t, made, next++, part.scalars[i]);
    }
    entry_at(t, at, 2)->value = made;
}

/* The first scalar of the part that the literals from `word` on lead to. */
static uint64_t find_part(translator *t, const spv_type *type, spirv_instruction at,
                          uint32_t word) {
    uint64_t first = 0;
    for (; word < spirv_length(at); word++) {
        if (at[word] >= type->length) {
            spv_damaged(t, "a composite has no such part");
            break;
        }
        first += type->members ? type->members[at[word]].first_scalar
                               : at[word] * type->element->scalars;
        type = type->members ? type->members[at[word]].type : type->element;
    }
    return first;
}

static spv_value copy_part(translator *t, spirv_instruction at, spv_value from, uint64_t first) {
    spv_value result = spv_result(t, at);
    for (uint64_t i = 0; i < result.type->scalars; i++)
        spv_set(t, result, i, spv_get(t, from, first + i));
    return result;
}

static void extract(translator *t, spirv_instruction at) {
    spv_value whole = spv_operand(t, at, 3);
    copy_part(t, at, whole, find_part(t, whole.type, at, 4));
}

static void insert(translator *t, spirv_instruction at) {
    spv_value part = spv_operand(t, at, 3), result = copy_part(t, at, spv_operand(t, at, 4), 0);
    uint64_t first = find_part(t, result.type, at, 5);
    for (uint64_t i = 0; i < part.type->scalars; i++)
        spv_set(t, result, first + i, part.scalars[i]);
}

static void shuffle(translator *t, spirv_instruction at) {
    spv_value a = spv_operand(t, at, 3), b = spv_operand(t, at, 4), result = spv_result(t, at);
    for (uint32_t i = 0; i < result.type->scalars; i++) {
        uint32_t from = spirv_word(at, 5 + i);
        spv_set(t, result, i,
                from == UINT32_MAX       ? spv_unset(t, result.type->number, UNDEFINED)
                : from < a.type->scalars ? a.scalars[from]
                                         : spv_get(t, b, from - a.type->scalars));
    }
}

static void index_vector(translator *t, spirv_instruction at, bool inserts) {
    spv_value vector = spv_operand(t, at, 3);
    scalar given = scalar_at(t, at, inserts ? 5 : 4);
    scalar other = inserts ? scalar_at(t, at, 4) : spv_get(t, vector, 0);
    spv_index check = {given, vector.type->scalars, .name = "vector"};
    spv_check_indices(t, &(spv_pointer){.indices = &check});
    scalar index = spv_wide_integer(t, given, false);
    spv_value result = spv_result(t, at);
    for (uint64_t i = !inserts; i < vector.type->scalars && spv_spend(t, 1); i++) {
        scalar is_it = holds(t, "setp.eq.u#", index, constant_of(index.type, i));
        if (inserts)
            spv_set(t, result, i, spv_choose(t, is_it, other, vector.scalars[i]));
        else
            other = spv_choose(t, is_it, vector.scalars[i], other);
    }
    if (!inserts)
        spv_set(t, result, 0, other);
}

static void transpose(translator *t, spirv_instruction at) {
    spv_value from = spv_operand(t, at, 3), result = spv_result(t, at);
    uint64_t rows = MAX(result.type->element->scalars, 1);
    for (uint64_t i = 0; i < result.type->scalars; i++)
        spv_set(t, result, i, spv_get(t, from, i % rows * result.type->length + i / rows));
}

static void leave_unset(translator *t, spirv_instruction at) {
    spv_value result = spv_result(t, at);
    for (uint64_t i = 0; i < result.type->scalars; i++)
        result.scalars[i] = spv_unset(t, result.scalars[i].type, UNDEFINED);
}

bool spv_composite_instruction(translator *t, spirv_instruction at) {
    switch (spirv_op(at)) {
    case SpvOpUndef: leave_unset(t, at); break;
    case SpvOpConstantNull: spv_result(t, at); break;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct: construct(t, at, false); break;
    case OP_CONSTANT_REPLICATE:
    case OP_SPEC_CONSTANT_REPLICATE:
    case OP_CONSTRUCT_REPLICATE: construct(t, at, true); break;
    case SpvOpCompositeExtract: extract(t, at); break;
    case SpvOpCompositeInsert: insert(t, at); break;
    case SpvOpVectorShuffle: shuffle(t, at); break;
    case SpvOpVectorExtractDynamic: index_vector(t, at, false); break;
    case SpvOpVectorInsertDynamic: index_vector(t, at, true); break;
    case SpvOpTranspose: transpose(t, at); break;
    case SpvOpCopyObject: entry_at(t, at, 2)->value = entry_at(t, at, 3)->value; break;
    case SpvOpExpectKHR:
    case SpvOpCopyLogical: copy_part(t, at, spv_operand(t, at, 3), 0); break;
    default: return false;
    }
    return true;
}
