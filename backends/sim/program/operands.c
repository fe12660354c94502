#include "backends/sim/program/operands.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Names of arrays */

/* The last name in a mangled symbol, such as `tile` in _ZZ6kernelPfE4tile_0. */
static const char *plain_name(arena *pool, const char *symbol) {
    for (const char *at = symbol + strlen(symbol);
         string_starts_with(symbol, "_Z") && --at > symbol;) {
        char *name = NULL;
        size_t length = isdigit((unsigned char)*at) ? strtoul(at, &name, 10) : 0;
        if (length && length <= strlen(name) &&
            !name[length + strspn(name + length, "_E0123456789")])
            return arena_copy(pool, name, length);
    }
    return arena_string(pool, symbol);
}

static program_array describe_array(builder *b, const ptx_variable *variable) {
    program_array array = {.space = variable->space, .bytes = variable->bytes};
    const char *name = variable->name;
    if (variable->type != TYPE_B8)
        array.element_bytes = (size_t)TYPES[variable->type].bits / 8;
    FOR_EACH (known, b->module->source_variables) {
        if (!known.is_in_frame && string_equal(known.symbol, variable->name)) {
            name = known.name;
            array.element_bytes = known.element_bytes;
            array.shape = known.shape;
        }
    }
    array.name = plain_name(&b->out->pool, name);
    return array;
}

/* Variables */

static uint64_t variable_address(builder *b, const ptx_variable *variable) {
    uint32_t index = variable_index(b, variable);
    return b->out->variables.items[index].address;
}

static uint64_t literal_bits(const ptx_operand *literal, value_type type) {
    union {
        uint64_t bits;
        double wide;
        float narrow;
    } value = {literal->bits}, converted = {0};
    if (literal->form == WRITTEN_F64 && type == TYPE_F32)
        converted.narrow = (float)value.wide;
    else if (type == TYPE_PRED)
        converted.bits = value.bits ? UINT32_MAX : 0;
    else
        converted = value;
    return converted.bits;
}

static void initialise(builder *b, const ptx_variable *variable, const ptx_operand *value,
                       unsigned char *data, size_t *filled) {
    size_t size = (size_t)MIN(TYPES[variable->type].bits / 8, 8);
    for (size_t i = 0; i < value->count; i++)
        initialise(b, variable, &value->items[i], data, filled);
    if (value->form == WRITTEN_LIST || *filled + size > variable->bytes)
        return;
    uint64_t bits = literal_bits(value, variable->type);
    const ptx_variable *target = value->variable;
    if (target && (target->space == SPACE_GLOBAL || target->space == SPACE_CONST))
        bits = (bits + variable_address(b, target)) >> 8 * MAX(value->byte - 1, 0);
    else if (!target && value->form == WRITTEN_NAME)
        bits = ptx_function_address(b->module, value->name) >> 8 * MAX(value->byte - 1, 0);
    memcpy(data + *filled, &bits, size);
    *filled += size;
}

uint32_t variable_index(builder *b, const ptx_variable *variable) {
    uint64_t *known = number_map_place(&b->arrays, (uintptr_t)variable);
    if (*known)
        return (uint32_t)*known - 1;
    uint32_t index = (uint32_t)b->out->variables.count;
    *known = index + 1;
    b->is_lacking |= index >= MOST_WINDOWS;
    program_array array = describe_array(b, variable);
    array.address = window_address(WINDOW_VARIABLE, index);
    array.data = arena_alloc(&b->out->pool, array.bytes + 1, 1);
    ARRAY_PUSH(&b->out->variables, array);
    if (variable->initial.count)
        initialise(b, variable, &variable->initial, array.data, &(size_t){0});
    return index;
}

/* Shared arrays lie one after another, as the real compilers put them. */
uint32_t shared_index(builder *b, const ptx_variable *variable) {
    program *p = b->out;
    uint64_t *known = number_map_place(&b->arrays, (uintptr_t)variable);
    if (!*known) {
        program_array array = describe_array(b, variable);
        size_t offset = ROUND_UP(p->static_shared_end, variable->align);
        p->static_shared_end = (uint32_t)MIN(offset + array.bytes, 1 << 30);
        array.address = shared_address((uint32_t)p->shared.count, (uint32_t)offset);
        *known = p->shared.count;
        ARRAY_PUSH(&p->shared, array);
    }
    return (uint32_t)*known;
}

static operand shared_pointer(builder *b, const ptx_variable *variable) {
    program *p = b->out;
    if (!variable->bytes) {
        program_array array = describe_array(b, variable);
        p->shared.items[DYNAMIC_SHARED_ARRAY].name = array.name;
        b->dynamic_shared_align = MAX(b->dynamic_shared_align, (uint32_t)variable->align);
        return b->dynamic_shared;
    }
    uint32_t index = shared_index(b, variable);
    return constant(b, p->shared.items[index].address, 64);
}

/* Private memory */

private_place private_allocate(builder *b, const ptx_variable *variable) {
    size_t first = ROUND_UP(b->private_top, MAX(variable->align, 4));
    size_t end = MIN(first + variable->bytes, MOST_PRIVATE_BYTES + 1);
    b->private_top = (uint32_t)ROUND_UP(end, 4);
    b->private_bytes = MAX(b->private_bytes, b->private_top);
    bool is_frame = string_starts_with(variable->name, "__local_depot");
    private_place place = {true, (int64_t)first, (uint32_t)first, (uint32_t)end,
                           .frame = is_frame ? variable : NULL};
    if (!is_frame && variable->space == SPACE_LOCAL) {
        program_array array = describe_array(b, variable);
        place.name = array.name;
        place.element_bytes = array.element_bytes;
        place.shape = array.shape;
    }
    return place;
}

private_place private_place_in_frame(builder *b, private_place frame, int64_t offset) {
    private_place place = frame;
    place.offset += offset;
    place.frame = NULL;
    size_t largest = 0;
    FOR_EACH (known, b->module->source_variables) {
        if (frame.frame && known.is_in_frame && known.offset == (size_t)offset &&
            known.bytes > largest && known.offset + known.bytes <= frame.end - frame.first &&
            string_equal(known.symbol, frame.frame->name)) {
            largest = known.bytes;
            place.first = (uint32_t)place.offset;
            place.end = place.first + (uint32_t)known.bytes;
            place.name = arena_string(&b->out->pool, known.name);
            place.element_bytes = known.element_bytes;
            place.shape = known.shape;
        }
    }
    return place;
}

private_place private_place_of(builder *b, const ptx_operand *name) {
    const ptx_variable *variable = name->variable;
    private_place place = {0};
    if (variable && variable->space == SPACE_REGISTER) {
        uintptr_t known = number_map_get(&b->frame->pointers, name->number);
        place = known ? *(const private_place *)known : place;
    } else if (variable && (variable->space == SPACE_LOCAL || variable->space == SPACE_PARAM)) {
        place = b->frame->storage[variable->number];
    }
    place.offset = (int64_t)((uint64_t)place.offset + name->bits);
    return place;
}

static uint64_t private_address(builder *b, private_place place) {
    uint64_t *known =
        number_map_place(&b->arrays, key_of_pair(key_of_string(place.name ? place.name : ""),
                                                 (uint64_t)place.first << 32 | place.end));
    if (!*known) {
        b->is_lacking |= b->out->privates.count >= MOST_WINDOWS;
        *known = window_address(WINDOW_PRIVATE, (uint32_t)b->out->privates.count);
        ARRAY_PUSH(&b->out->privates,
                   (program_array){place.name, SPACE_LOCAL, *known + place.first,
                                   place.end - place.first, .element_bytes = place.element_bytes,
                                   .shape = place.shape});
    }
    return *known + (uint64_t)place.offset;
}

operand private_pointer(builder *b, const ptx_operand *result, private_place place) {
    if (result->variable && result->variable->space == SPACE_REGISTER && !b->guard.bits &&
        b->frame->assignments[result->number] == 1) {
        private_place *kept = arena_alloc(&b->scratch, 1, sizeof(*kept));
        *kept = place;
        *number_map_place(&b->frame->pointers, result->number) = (uintptr_t)kept;
    }
    return constant(b, private_address(b, place), 64);
}

operand private_word(int64_t offset, int bits) {
    return (operand){(uint32_t)(offset / 4), (uint8_t)bits, .area = AREA_PRIVATE};
}

/* Special registers */

static operand special(builder *b, special_kind kind, int axis) {
    size_t position = 0;
    program *p = b->out;
    while (position < p->specials.count &&
           (p->specials.items[position].kind != kind || p->specials.items[position].axis != axis))
        position++;
    if (position == p->specials.count)
        ARRAY_PUSH(&p->specials, (special_register){kind, axis});
    return (operand){(uint32_t)position, 32, .area = AREA_SPECIAL};
}

/* The driver gives a cooperative launch this address in two registers. */
static uint64_t grid_workspace(builder *b) {
    static const ptx_variable WORKSPACE = {"grid", SPACE_GLOBAL, TYPE_U32, .bytes = 16};
    b->out->grid_workspace = (int)variable_index(b, &WORKSPACE);
    return variable_address(b, &WORKSPACE);
}

/* Cooperative groups keep the barriers and sums of tiles wider than a warp in the part of shared
 * memory that the driver reserves, which lies before the kernel's own. */
static uint32_t reserved_shared(builder *b) {
    enum { OFFSET = 64, BYTES = 288 };
    program *p = b->out;
    uint64_t *known = number_map_place(&b->arrays, key_of_string("%reserved_smem_offset_1"));
    if (!*known) {
        *known = shared_address((uint32_t)p->shared.count, OFFSET);
        ARRAY_PUSH(&p->shared, (program_array){"cooperative_groups::scratch", SPACE_SHARED, *known,
                                               .bytes = BYTES});
    }
    return (uint32_t)*known;
}

static operand built_in(builder *b, const char *name) {
#define X(id, spelling) spelling,
    static const char *const NAMES[] = {EACH_SPECIAL_TRIPLE(X) EACH_SPECIAL_SINGLE(X)};
#undef X
    for (special_kind kind = 0; kind < COUNT_OF(NAMES); kind++) {
        const char *rest = string_starts_with(name, NAMES[kind]) ? name + strlen(NAMES[kind]) : "?";
        if (kind >= SPECIAL_LANE && !*rest)
            return special(b, kind, 0);
        if (kind < SPECIAL_LANE && rest[0] == '.' && rest[1] >= 'x' && rest[1] <= 'z')
            return special(b, kind, rest[1] - 'x');
    }
    if (ptx_function_address(b->module, name))
        return constant(b, ptx_function_address(b->module, name), 32);
    if (string_equal(name, "WARP_SZ"))
        return constant(b, (uint64_t)b->out->subgroup_size, 32);
    if (string_equal(name, "%nwarpid"))
        return constant(b, 64, 32);
    if (string_equal(name, "%is_explicit_cluster"))
        return constant(b, b->frame->function->cluster[0] ? UINT32_MAX : 0, 32);
    if (string_equal(name, "%envreg1") || string_equal(name, "%envreg2"))
        return constant(b, grid_workspace(b) >> (string_ends_with(name, "1") ? 32 : 0), 32);
    if (string_equal(name, "%reserved_smem_offset_1"))
        return constant(b, reserved_shared(b), 32);
    b->is_lacking = true;
    b->unknown_name = name;
    return constant(b, 0, 64);
}

/* Any operand */

static operand register_of(builder *b, const ptx_operand *name) {
    int bits = TYPES[name->variable->type].bits;
    b->is_lacking |= name->variable->bytes * 8 != (size_t)bits; /* a vector */
    uint32_t *known = &b->frame->registers[name->number];
    if (!*known)
        *known = new_register(b, bits).slot + 1;
    b->first_temporary = MAX(b->first_temporary, *known);
    return (operand){*known - 1, (uint8_t)bits, .area = AREA_REGISTER};
}

static bool is_register(const ptx_operand *value) {
    return value->variable && value->variable->space == SPACE_REGISTER;
}

/* Without the number that is added to it. */
static operand named_value(builder *b, const ptx_operand *name) {
    ptx_operand bare = *name;
    bare.bits = 0;
    if (!name->variable)
        return built_in(b, name->name);
    if (is_register(name))
        return register_of(b, name);
    if (name->variable->space == SPACE_SHARED)
        return shared_pointer(b, name->variable);
    private_place place = private_place_of(b, &bare);
    return constant(
        b, place.is_known ? private_address(b, place) : variable_address(b, name->variable), 64);
}

operand source_of(builder *b, const ptx_operand *value, value_type type) {
    int bits = TYPES[type].bits;
    if (value->form == WRITTEN_LIST && value->count == 1)
        return source_of(b, value->items, type);
    if (value->form != WRITTEN_NAME) {
        b->is_lacking |= value->form > WRITTEN_F64;
        return constant(b, literal_bits(value, type), bits);
    }
    operand found = named_value(b, value);
    if (bits == 64 && !value->variable)
        found = COMPUTED(b, 64, OPERANDS(found), "extend_u32_to_64");
    b->is_lacking |= (int)operand_rows(found) * 32 < bits;
    found.bits = (uint8_t)bits;
    if (value->bits)
        found = COMPUTED(b, bits, OPERANDS(found, constant(b, value->bits, bits)), "add_%d", bits);
    return value->is_negated ? COMPUTED(b, 32, OPERANDS(found), "not_32") : found;
}

operand whole_source(builder *b, const ptx_operand *value, value_type otherwise) {
    return source_of(b, value, is_register(value) ? value->variable->type : otherwise);
}

operand result_of(builder *b, const ptx_operand *value, value_type type) {
    if (value->form == WRITTEN_LIST && value->count == 1)
        return result_of(b, value->items, type);
    if (is_register(value))
        return register_of(b, value);
    b->is_lacking |= !string_equal(value->name, "_");
    return new_register(b, TYPES[type].bits);
}

operand source_at(builder *b, size_t position, value_type type) {
    return source_of(b, written(b, position), type);
}

operand result_at(builder *b, size_t position, value_type type) {
    return result_of(b, written(b, position), type);
}

address_operand address_at(builder *b, size_t position) {
    const ptx_operand *place = written_item(b, written(b, position), 0);
    if (place->form != WRITTEN_NAME)
        return (address_operand){source_of(b, place, TYPE_U64), 0};
    address_operand address = {named_value(b, place), (int64_t)place->bits};
    b->is_lacking |= address.base.bits != 32 && address.base.bits != 64;
    return address;
}
