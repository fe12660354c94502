/* Looking up types and values, with a check of whatever a damaged module could get wrong. */
#include "backends/sim/spirv/scalars.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_WORK = 1 << 23, MOST_STEPS = 1 << 20, LONGEST_NAME = 64 };

static const spv_type NOTHING = {.number = AS_U32, .element = &NOTHING, .alignment = 1};

void spv_damaged(translator *t, const char *what) {
    if (!t->failed)
        error_record(t->err, ERROR_BUILD, "the SPIR-V module is not valid: %s", what);
    t->failed = true;
}

void spv_lacks(translator *t, const char *format, ...) {
    char what[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(what, sizeof(what), format, arguments);
    va_end(arguments);
    if (!t->failed)
        error_record(t->err, ERROR_UNSUPPORTED, "the simulator lacks %s", what);
    t->failed = true;
}

bool spv_spend(translator *t, uint64_t work) {
    t->work += work;
    if (!t->failed && (t->work > MOST_WORK || t->code.steps.count > MOST_STEPS))
        spv_lacks(t, "room for a shader that is so large once its calls are inlined");
    return !t->failed;
}

spirv_instruction spv_decoration(const translator *t, uint32_t id, SpvDecoration wanted) {
    for (const spv_note *note = entry_of(t, id)->notes; note; note = note->next)
        if (spirv_op(note->at) == SpvOpDecorate && spirv_word(note->at, 2) == wanted)
            return note->at;
    return NULL;
}

const char *spv_plain_name(translator *t, const char *name) {
    char *plain = arena_copy(&t->pool, name, strnlen(name, LONGEST_NAME));
    for (char *at = plain; *at; at++)
        if (!isalnum((unsigned char)*at))
            *at = '_';
    return plain;
}

const spv_type *spv_type_of(translator *t, uint32_t id) {
    if (entry_of(t, id)->type)
        return entry_of(t, id)->type;
    spv_damaged(t, "a type is used before it is declared");
    return &NOTHING;
}

static scalar *fill_with_zeros(const spv_type *type, scalar *next) {
    if (type->form == FORM_SCALAR || type->form == FORM_POINTER)
        *next++ = constant_of(type->number, 0);
    for (uint64_t i = 0; type->form >= FORM_STRUCT && type->scalars && i < type->length; i++)
        next = fill_with_zeros(type->members ? type->members[i].type : type->element, next);
    return next;
}

spv_value spv_new_value(translator *t, const spv_type *type) {
    if (type->scalars > MOST_SCALARS)
        spv_lacks(t, "values of more than %d numbers", MOST_SCALARS);
    if (!spv_spend(t, type->scalars))
        type = &NOTHING;
    spv_value made = {type, .scalars = arena_alloc(&t->pool, type->scalars, sizeof(scalar))};
    fill_with_zeros(type, made.scalars);
    return made;
}

spv_value spv_new_registers(translator *t, const spv_type *type) {
    spv_value made = spv_new_value(t, type);
    for (uint64_t i = 0; i < made.type->scalars; i++)
        made.scalars[i] = code_register(&t->code, made.scalars[i].type);
    return made;
}

spv_value spv_result(translator *t, spirv_instruction at) {
    return entry_at(t, at, 2)->value = spv_new_value(t, spv_type_of(t, spirv_word(at, 1)));
}

scalar spv_address(translator *t, const spv_pointer *pointer) {
    if (pointer->space == IN_REGISTERS)
        spv_lacks(t, "this use of a pointer to a private variable");
    if (t->failed)
        return constant_of(AS_U64, 0);
    scalar base = code_in_register(&t->code, pointer->base);
    return pointer->offset
               ? COMPUTE(t, AS_U64, "add.s64", base, constant_of(AS_U64, pointer->offset))
               : base;
}

spv_value spv_operand(translator *t, spirv_instruction at, uint32_t word) {
    spv_value found = entry_at(t, at, word)->value;
    if (!found.type)
        spv_damaged(t, "a value is used before it is defined");
    if (found.type && !found.pointer)
        return found;
    spv_value address = spv_new_value(t, found.type ? found.type : &NOTHING);
    if (found.pointer)
        spv_set(t, address, 0, spv_address(t, found.pointer));
    return address;
}

scalar spv_retyped(translator *t, scalar value, scalar_type type) {
    if (bank_of(value.type) == bank_of(type))
        return (scalar){value.bits, type, value.is_constant};
    spv_damaged(t, "an operand has the wrong size");
    return constant_of(type, 0);
}

static bool has_scalar(translator *t, spv_value value, uint64_t index) {
    if (index >= value.type->scalars)
        spv_damaged(t, "a value has too few components");
    return index < value.type->scalars;
}

scalar spv_get(translator *t, spv_value value, uint64_t index) {
    index = value.type->scalars == 1 ? 0 : index;
    return has_scalar(t, value, index) ? value.scalars[index] : word_of(0);
}

void spv_set(translator *t, spv_value value, uint64_t index, scalar to) {
    if (has_scalar(t, value, index))
        value.scalars[index] = spv_retyped(t, to, value.scalars[index].type);
}

uint64_t spv_known(translator *t, spirv_instruction at, uint32_t word) {
    scalar number = scalar_at(t, at, word);
    if (!number.is_constant)
        spv_lacks(t, "the operation on specialization constants that gives a size or a scope");
    return number.is_constant ? number.bits : 0;
}

void spv_assign(translator *t, const scalar *registers, const spv_type *type, spv_value from) {
    for (uint64_t i = 0; i < type->scalars && spv_spend(t, 1); i++)
        code_copy(&t->code, registers[i], spv_retyped(t, spv_get(t, from, i), registers[i].type));
}

void spv_map(translator *t, spirv_instruction at, uint32_t first_word, scalar_rule *rule) {
    enum { MOST_INPUTS = 4 };
    spv_value operands[MOST_INPUTS];
    uint32_t count = 0;
    for (; count < MOST_INPUTS && first_word + count < spirv_length(at); count++)
        operands[count] = spv_operand(t, at, first_word + count);
    spv_value result = spv_result(t, at);
    for (uint64_t i = 0; i < result.type->scalars && spv_spend(t, 1); i++) {
        scalar in[MOST_INPUTS];
        for (uint32_t k = 0; k < MOST_INPUTS; k++)
            in[k] = k < count ? spv_get(t, operands[k], i) : word_of(0);
        spv_set(t, result, i, rule(t, at, result.scalars[i].type, in));
    }
}
