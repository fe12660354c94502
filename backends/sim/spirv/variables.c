/* Gives each variable its home: registers, an array of its own, or a parameter's buffer. */
#include "backends/sim/spirv/scalars.h"

#include <inttypes.h>

enum { MOST_REGISTERS = 256, MOST_ARRAY_BYTES = 512 << 10, ARRAY_ALIGNMENT = 16 };

static int binding_count(const shader_interface *shader) {
    int count = MAX_ARGS;
    while (count && !shader->used[count - 1])
        count--;
    return count;
}

static const char *parameter_type(translator *t, const function_param *param) {
    char kind = param->kind == PARAM_INTEGER ? 'u' : param->size == 2 ? 'b' : 'f';
    return arena_format(&t->pool, "%c%zu", kind, 8 * param->size);
}

void spv_declare_parameters(translator *t) {
    text *out = &t->code.parameters;
    for (int i = 0; i < binding_count(t->shader); i++) {
        text_separate(out, ",");
        text_printf(out, "\n\t.param .u64 binding%d", i);
    }
    for (size_t i = 0; i < t->shader->scalar_count; i++) {
        const shader_scalar *given = &t->shader->scalars[i];
        text_separate(out, ",");
        text_printf(out, "\n\t.param .%s scalar%zu", parameter_type(t, &given->param), i);
    }
}

static spv_value scalars_of_launch(translator *t, const spv_type *block) {
    spv_value value = spv_new_value(t, block);
    if (value.type->scalars != t->declared->scalar_count)
        spv_damaged(t, "its block of scalars is malformed");
    for (size_t i = 0; !t->failed && i < t->declared->scalar_count; i++) {
        size_t place = 0;
        while (t->shader->scalars[place].offset != t->declared->scalars[i].offset)
            place++;
        const char *load = arena_format(&t->pool, "ld.param.u%u $, [scalar%zu]",
                                        bits_of(value.scalars[i].type), place);
        value.scalars[i] = fetched(t, value.scalars[i].type, load);
    }
    return value;
}

static void place_buffer(translator *t, const spirv_id *variable, spv_pointer *pointer) {
    if (variable->binding >= MAX_ARGS || !t->shader->used[variable->binding])
        spv_damaged(t, "a buffer has no binding");
    scalar given = fetched(
        t, AS_U64, arena_format(&t->pool, "ld.param.u64 $, [binding%u]", variable->binding));
    pointer->space = IN_GLOBAL;
    pointer->base = COMPUTE(t, AS_U64, "cvta.to.global.u64", given);
    pointer->alignment = (uint64_t)MAX(t->target->offset_align, 1);
    pointer->has_layout = true;
}

static void point_at(translator *t, const char *symbol, spv_space space, spv_pointer *pointer) {
    pointer->space = space;
    pointer->base = fetched(t, AS_U64, arena_format(&t->pool, "mov.u64 $, %s", symbol));
    pointer->alignment = ARRAY_ALIGNMENT;
}

/* Leaves the declaration open, for an initialiser or a semicolon. */
static const char *declare_array(translator *t, uint32_t id, spv_space space,
                                 const spv_pointer *pointer, uint64_t bytes, text *out) {
    const char *symbol = arena_format(&t->pool, "%s%u", space_name(space), id);
    const spv_type *element = pointer->type;
    const char *lengths = "";
    for (; element->form == FORM_ARRAY; element = element->element)
        lengths = arena_format(&t->pool, "%s %" PRIu64, lengths, element->length);
    if (bytes > MOST_ARRAY_BYTES)
        spv_lacks(t, "room for the %" PRIu64 " bytes of %s", bytes, pointer->name);
    text_printf(&t->code.globals, ".pragma \"sim.array %s %s %" PRIu64 "%s\";\n", symbol,
                pointer->name, MAX(element->packed_bytes, 1), lengths);
    text_printf(out, ".%s .align %d .b8 %s[%" PRIu64 "]", space_name(space), ARRAY_ALIGNMENT,
                symbol, MAX(bytes, 1));
    return symbol;
}

static void place_local(translator *t, uint32_t id, spv_pointer *pointer) {
    spv_entry *variable = entry_of(t, id);
    if (!variable->symbol) {
        variable->symbol =
            declare_array(t, id, IN_LOCAL, pointer, pointer->type->packed_bytes, &t->code.locals);
        text_append(&t->code.locals, ";\n");
    }
    if (t->last_call > 1)
        code_add(&t->code, STEP_EFFECT, arena_format(&t->pool, "sim.forget %s", variable->symbol),
                 0, NULL, 0);
    point_at(t, variable->symbol, IN_LOCAL, pointer);
}

static const scalar *pack(const spv_type *type, const scalar *next, unsigned char *bytes) {
    if (type->form == FORM_SCALAR || type->form == FORM_POINTER) {
        for (uint64_t i = 0; i < type->packed_bytes; i++)
            bytes[i] = (unsigned char)(next->bits >> 8 * i);
        return next + 1;
    }
    for (uint64_t i = 0; type->scalars && i < type->length; i++)
        next = type->members
                   ? pack(type->members[i].type, next, bytes + type->members[i].packed_offset)
                   : pack(type->element, next, bytes + i * type->element->packed_bytes);
    return next;
}

static bool is_table(spv_value value, const spv_type *type) {
    bool is_constant = value.type == type && !value.pointer && type->scalars;
    for (uint64_t i = 0; is_constant && i < type->scalars; i++)
        is_constant = value.scalars[i].is_constant;
    return is_constant;
}

static void place_table(translator *t, uint32_t constant, spv_pointer *pointer) {
    spv_entry *table = entry_of(t, constant);
    uint64_t size = pointer->type->packed_bytes;
    if (!table->symbol) {
        unsigned char *bytes = arena_alloc(&t->pool, size, 1);
        pack(pointer->type, table->value.scalars, bytes);
        table->symbol = declare_array(t, constant, IN_CONST, pointer, size, &t->code.globals);
        for (uint64_t i = 0; i < size; i++)
            text_printf(&t->code.globals, "%s%d", i ? ", " : " = {", bytes[i]);
        text_append(&t->code.globals, "};\n");
    }
    point_at(t, table->symbol, IN_CONST, pointer);
}

static void place_private(translator *t, uint32_t id, uint32_t initialiser, spv_value initial,
                          spv_pointer *pointer) {
    const spv_entry *variable = entry_of(t, id);
    uint32_t constant = variable->first_value ? variable->first_value : initialiser;
    if (!variable->needs_memory && pointer->type->scalars <= MOST_REGISTERS) {
        spv_value registers = spv_new_registers(t, pointer->type);
        pointer->registers = registers.scalars;
        for (uint64_t i = 0; !initial.type && i < registers.type->scalars; i++)
            code_copy(&t->code, registers.scalars[i],
                      spv_unset(t, registers.scalars[i].type, pointer->name));
    } else if (!variable->is_changed && is_table(entry_of(t, constant)->value, pointer->type)) {
        place_table(t, constant, pointer);
    } else {
        place_local(t, id, pointer);
    }
    if (initial.type)
        spv_store(t, pointer, initial);
}

/* The threads share the work, and meet before they go on. */
static void fill_with_zeros(translator *t, const spv_pointer *array, uint64_t bytes) {
    const uint32_t *size = t->shader->local;
    uint32_t again = code_label(&t->code), done = code_label(&t->code);
    uint64_t unit = bytes % 4 ? 1 : 4;
    scalar index = code_register(&t->code, AS_U32);
    spv_pointer element = *array;
    code_copy(&t->code, index, spv_thread_index(t));
    code_flow(&t->code, STEP_LABEL, again, index);
    code_flow(&t->code, STEP_JUMP_IF, done, holds(t, "setp.ge.u32", index, word_of(bytes / unit)));
    spv_advance(t, &element, index, unit);
    EFFECT(t, unit == 1 ? "st.shared.u8 [$], $" : "st.shared.u32 [$], $", element.base, word_of(0));
    code_copy(&t->code, index, binary(t, "add.u32", index, word_of(size[0] * size[1] * size[2])));
    code_flow(&t->code, STEP_JUMP, again, index);
    code_flow(&t->code, STEP_LABEL, done, index);
    code_add(&t->code, STEP_EFFECT, "sim.barrier.shared", 0, NULL, 0);
}

/* Blocks lie over each other, in the array of entry 0. */
static void place_shared(translator *t, uint32_t id, bool starts_as_zeros, spv_pointer *pointer) {
    pointer->has_layout = pointer->type->is_block;
    id = pointer->has_layout ? 0 : id;
    uint64_t bytes = pointer->has_layout ? t->block_bytes : pointer->type->packed_bytes;
    spv_entry *array = entry_of(t, id);
    if (!array->symbol) {
        array->symbol = declare_array(t, id, IN_SHARED, pointer, bytes, &t->code.globals);
        text_append(&t->code.globals, ";\n");
    }
    point_at(t, array->symbol, IN_SHARED, pointer);
    if (starts_as_zeros)
        fill_with_zeros(t, pointer, bytes);
}

void spv_variable(translator *t, spirv_instruction at) {
    uint32_t id = spirv_word(at, 2), storage = spirv_word(at, 3), initialiser = spirv_word(at, 4);
    const spirv_id *variable = spirv_find(t->module, id);
    const spv_type *type = spv_type_of(t, spirv_word(at, 1));
    spv_pointer *pointer = arena_alloc(&t->pool, 1, sizeof(*pointer));
    *pointer = (spv_pointer){spv_type_of(t, type->pointee),
                             .is_volatile = spv_decoration(t, id, SpvDecorationVolatile) != NULL,
                             .name = *variable->name ? spv_plain_name(t, variable->name) : ""};
    pointer->name = *pointer->name ? pointer->name : "unnamed";
    pointer->is_incoherent = !spv_decoration(t, id, SpvDecorationCoherent);
    spirv_instruction built_in = spv_decoration(t, id, SpvDecorationBuiltIn);
    if (storage == SpvStorageClassStorageBuffer ||
        (storage == SpvStorageClassUniform &&
         spirv_find(t->module, type->pointee)->is_buffer_block))
        place_buffer(t, variable, pointer);
    else if (storage == SpvStorageClassWorkgroup)
        place_shared(t, id, initialiser != 0, pointer);
    else if (storage == SpvStorageClassUniform || storage == SpvStorageClassPushConstant)
        place_private(t, id, 0, scalars_of_launch(t, pointer->type), pointer);
    else if (storage == SpvStorageClassInput && built_in)
        place_private(t, id, 0, spv_built_in(t, spirv_word(built_in, 3), pointer->type), pointer);
    else if (storage == SpvStorageClassPrivate || storage == SpvStorageClassFunction)
        place_private(t, id, initialiser, initialiser ? spv_operand(t, at, 4) : (spv_value){0},
                      pointer);
    else
        spv_lacks(t, "SPIR-V's storage class %u, which %s has", storage, pointer->name);
    entry_of(t, id)->value = (spv_value){type, .pointer = pointer};
}
