/* Access chains, loads and stores. */
#include "backends/sim/spirv/scalars.h"

#include <inttypes.h>

enum { WIDEST_ACCESS = 16 };

spv_pointer spv_pointer_at(translator *t, spirv_instruction at, uint32_t word) {
    if (entry_at(t, at, word)->value.pointer)
        return *entry_at(t, at, word)->value.pointer;
    spv_value address = spv_operand(t, at, word);
    if (address.type->form != FORM_POINTER)
        spv_damaged(t, "an access goes through something that is no pointer");
    const spv_type *type = spv_type_of(t, address.type->pointee);
    bool is_shared = address.type->storage == SpvStorageClassWorkgroup;
    return (spv_pointer){type,
                         is_shared ? IN_SHARED : IN_GLOBAL,
                         .base = spv_retyped(t, spv_get(t, address, 0), AS_U64),
                         .alignment = 1,
                         .has_layout = !is_shared || t->block_bytes,
                         .name = "reference"};
}

static uint64_t lowest_bit(uint64_t bits) {
    return bits & -bits;
}

void spv_advance(translator *t, spv_pointer *pointer, scalar index, uint64_t stride) {
    bool with_sign = is_signed(index.type);
    if (pointer->space == IN_REGISTERS) {
        spv_lacks(t, "this use of a pointer to a private variable");
        return;
    }
    if (index.is_constant) {
        pointer->offset += spv_resized(t, index, 64, with_sign).bits * stride;
        return;
    }
    index = spv_wide_integer(t, index, with_sign);
    if (bits_of(index.type) == 32 && stride <= INT32_MAX)
        pointer->base = COMPUTE(t, AS_U64, with_sign ? "mad.wide.s32" : "mad.wide.u32", index,
                                word_of(stride), pointer->base);
    else
        pointer->base = COMPUTE(t, AS_U64, "mad.lo.s64", spv_resized(t, index, 64, with_sign),
                                constant_of(AS_U64, stride), pointer->base);
    pointer->alignment = lowest_bit(pointer->alignment | stride);
}

static void enter_member(translator *t, spv_pointer *pointer, scalar index) {
    if (!index.is_constant || index.bits >= pointer->type->length) {
        spv_damaged(t, "a struct has no such member");
        return;
    }
    const spv_member *member = &pointer->type->members[index.bits];
    if (pointer->space == IN_REGISTERS)
        pointer->registers += member->first_scalar;
    else
        pointer->offset += pointer->has_layout ? member->offset : member->packed_offset;
    pointer->type = member->type;
    pointer->matrix_stride = member->matrix_stride;
    pointer->is_row_major = member->is_row_major;
    pointer->is_volatile |= member->is_volatile;
    pointer->is_incoherent &= !member->is_coherent;
    pointer->name = *member->name ? member->name : pointer->name;
}

static uint64_t stride_of(const spv_pointer *pointer) {
    const spv_type *type = pointer->type;
    if (!pointer->has_layout || type->form == FORM_COOPERATIVE)
        return type->element->packed_bytes;
    if (type->form == FORM_VECTOR)
        return pointer->lane_stride ? pointer->lane_stride : type->element->packed_bytes;
    if (type->form == FORM_MATRIX)
        return pointer->is_row_major ? type->alignment : pointer->matrix_stride;
    return type->stride;
}

static void enter_element(translator *t, spv_pointer *pointer, scalar index) {
    const spv_type *type = pointer->type;
    bool is_inside = index.is_constant && index.bits < type->length;
    if (!is_inside && type->form != FORM_RUNTIME_ARRAY) {
        spv_index *check = arena_alloc(&t->pool, 1, sizeof(*check));
        *check = (spv_index){index, type->length, pointer->name, pointer->indices};
        pointer->indices = check;
    }
    if (pointer->space != IN_REGISTERS || !index.is_constant || !type->length)
        spv_advance(t, pointer, index, stride_of(pointer));
    else if (is_inside)
        pointer->registers += index.bits * type->element->scalars;
    if (type->form == FORM_MATRIX && pointer->is_row_major)
        pointer->lane_stride = pointer->matrix_stride;
    pointer->type = type->element;
}

static void enter(translator *t, spv_pointer *pointer, scalar index) {
    if (pointer->type->form == FORM_STRUCT)
        enter_member(t, pointer, index);
    else if (pointer->type->form >= FORM_VECTOR)
        enter_element(t, pointer, index);
    else
        spv_damaged(t, "an access chain is too long");
}

static void follow_chain(translator *t, spirv_instruction at) {
    spv_pointer *pointer = arena_alloc(&t->pool, 1, sizeof(*pointer));
    uint32_t word = 4;
    *pointer = spv_pointer_at(t, at, 3);
    if (!t->failed &&
        (spirv_op(at) == SpvOpPtrAccessChain || spirv_op(at) == SpvOpInBoundsPtrAccessChain)) {
        uint64_t stride = entry_at(t, at, 3)->value.type->stride;
        spv_advance(t, pointer, spv_wide_integer(t, scalar_at(t, at, word++), true),
                    pointer->has_layout ? stride : pointer->type->packed_bytes);
    }
    for (; word < spirv_length(at) && spv_spend(t, 1); word++) {
        bool is_inner =
            pointer->type->form >= FORM_VECTOR && pointer->type->element->form >= FORM_VECTOR;
        enter(t, pointer, scalar_at(t, at, word));
        if (is_inner)
            pointer->name = arena_format(&t->pool, "%s[...]", pointer->name);
    }
    entry_at(t, at, 2)->value = (spv_value){spv_type_of(t, spirv_word(at, 1)), .pointer = pointer};
}

static void check_from_outside(translator *t, const spv_index *check, int depth) {
    enum { DEEPEST_CHAIN = 128 };
    if (!check || depth > DEEPEST_CHAIN)
        return;
    check_from_outside(t, check->outer, depth + 1);
    bool with_sign = is_signed(check->index.type);
    scalar index = spv_wide_integer(t, check->index, with_sign);
    EFFECT(t,
           arena_format(&t->pool, "sim.index.%c# $, %" PRIu64 ", \"%s\"", with_sign ? 's' : 'u',
                        check->length, check->name),
           index);
}

void spv_check_indices(translator *t, const spv_pointer *pointer) {
    check_from_outside(t, pointer->indices, 0);
}

/* One instruction for `count` scalars that lie side by side. */
static void access_scalars(translator *t, spv_pointer at, scalar *scalars, uint64_t count,
                           bool writes) {
    scalar_type type = scalars[0].type == AS_BOOL ? AS_U32 : scalars[0].type;
    scalar operands[MOST_OPERANDS];
    if (at.offset > INT32_MAX) {
        at.base = spv_address(t, &at);
        at.offset = 0;
    }
    operands[writes ? 0 : count] = code_in_register(&t->code, at.base);
    for (uint64_t i = 0; i < count; i++)
        operands[writes + i] = !writes ? code_register(&t->code, type)
                               : scalars[i].type == AS_BOOL
                                   ? spv_choose(t, scalars[i], word_of(1), word_of(0))
                                   : spv_wide_integer(t, scalars[i], false);
    bool signals = at.is_volatile && (at.space == IN_SHARED || at.space == IN_GLOBAL);
    const char *data = count == 1 ? "$" : count == 2 ? "{$, $}" : "{$, $, $, $}";
    const char *address = arena_format(&t->pool, "[$+%" PRIu64 "]", at.offset);
    code_add(&t->code, STEP_EFFECT,
             arena_format(&t->pool, "%s%s.%s%s.u%u %s, %s", writes ? "st" : "ld",
                          signals                                      ? ".volatile"
                          : !at.is_incoherent || at.space != IN_GLOBAL ? ""
                          : at.is_nonprivate                           ? ".nonprivate"
                                                                       : ".incoherent",
                          space_name(at.space),
                          count == 1   ? ""
                          : count == 2 ? ".v2"
                                       : ".v4",
                          bits_of(type), writes ? address : data, writes ? data : address),
             writes ? 0 : count, operands, count + 1);
    for (uint64_t i = 0; !writes && i < count; i++)
        scalars[i] = scalars[i].type == AS_BOOL ? holds(t, "setp.ne.u32", operands[i], word_of(0))
                                                : operands[i];
}

static bool is_one_access(const spv_pointer *pointer) {
    const spv_type *type = pointer->type;
    return type->form == FORM_VECTOR && (type->length == 2 || type->length == 4) &&
           type->packed_bytes <= WIDEST_ACCESS && !pointer->lane_stride &&
           lowest_bit(pointer->alignment | pointer->offset) >= type->packed_bytes;
}

/* Gives the scalar after the last that it has loaded or stored. */
static scalar *access_all(translator *t, const spv_pointer *pointer, scalar *next, bool writes) {
    const spv_type *type = pointer->type;
    if (!type->scalars)
        return next;
    if (type->form <= FORM_POINTER || is_one_access(pointer)) {
        access_scalars(t, *pointer, next, type->scalars, writes);
        return next + type->scalars;
    }
    for (uint64_t i = 0; i < type->length && spv_spend(t, 1); i++) {
        spv_pointer part = *pointer;
        enter(t, &part, word_of(i));
        next = access_all(t, &part, next, writes);
    }
    return next;
}

spv_value spv_load(translator *t, const spv_pointer *from) {
    spv_value value = spv_new_registers(t, from->type);
    spv_check_indices(t, from);
    if (!t->failed && from->space == IN_REGISTERS)
        spv_assign(t, value.scalars, value.type,
                   (spv_value){value.type, .scalars = (scalar *)from->registers});
    else if (!t->failed)
        access_all(t, from, value.scalars, false);
    return value;
}

void spv_store(translator *t, const spv_pointer *to, spv_value value) {
    spv_check_indices(t, to);
    if (value.type->scalars != to->type->scalars)
        spv_damaged(t, "a store's value does not fit its place");
    if (t->failed || to->space == IN_CONST) /* a table holds its one value already */
        return;
    if (to->space == IN_REGISTERS)
        spv_assign(t, to->registers, to->type, value);
    else
        access_all(t, to, value.scalars, true);
}

/* In Vulkan's memory model each access tells how far it is coherent. */
spv_pointer spv_accessed(translator *t, spirv_instruction at, uint32_t word, uint32_t flags_word) {
    spv_pointer pointer = spv_pointer_at(t, at, word);
    uint32_t flags = spirv_word(at, flags_word);
    uint32_t scope_word = flags_word + 1 + ((flags & SpvMemoryAccessAlignedMask) != 0);
    bool has_scope =
        flags & (SpvMemoryAccessMakePointerAvailableMask | SpvMemoryAccessMakePointerVisibleMask);
    pointer.is_volatile |= (flags & SpvMemoryAccessVolatileMask) != 0;
    pointer.is_nonprivate = flags & SpvMemoryAccessNonPrivatePointerMask;
    if (pointer.is_nonprivate && has_scope && reaches_other_groups(spv_known(t, at, scope_word)))
        pointer.is_incoherent = false;
    return pointer;
}

static void measure_array(translator *t, spirv_instruction at) {
    spv_pointer block = spv_pointer_at(t, at, 3), array = block;
    enter(t, &array, word_of(spirv_word(at, 4)));
    if (!array.type->stride)
        spv_damaged(t, "an array has no stride");
    scalar bytes = COMPUTE(t, AS_U64, "sim.size.u64", spv_address(t, &block));
    if (array.type->stride % 4 == 0) /* a binding ends with a whole word */
        bytes = binary(t, "and.b64", binary(t, "add.s64", bytes, constant_of(AS_U64, 3)),
                       constant_of(AS_U64, ~3ULL));
    bytes = binary(t, "sub.s64", bytes, constant_of(AS_U64, array.offset - block.offset));
    bytes = binary(t, "max.s64", bytes, constant_of(AS_U64, 0));
    scalar length = binary(t, "div.u64", bytes, constant_of(AS_U64, array.type->stride));
    spv_value result = spv_result(t, at);
    spv_set(t, result, 0, spv_resized(t, length, MAX(bits_of(result.type->number), 32), false));
}

bool spv_memory_instruction(translator *t, spirv_instruction at) {
    spv_pointer from, to;
    switch (spirv_op(at)) {
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain: follow_chain(t, at); return true;
    case SpvOpArrayLength: measure_array(t, at); return true;
    case SpvOpLoad:
        from = spv_accessed(t, at, 3, 4);
        entry_at(t, at, 2)->value = spv_load(t, &from);
        return true;
    case SpvOpStore:
        to = spv_accessed(t, at, 1, 3);
        spv_store(t, &to, spv_operand(t, at, 2));
        return true;
    case SpvOpCopyMemory:
        to = spv_accessed(t, at, 1, 3);
        from = spv_accessed(t, at, 2, 3);
        spv_store(t, &to, spv_load(t, &from));
        return true;
    default: return false;
    }
}
