/* A debug build makes the address of s[i][j] from that of s, with one addition for each index that
 * is not 0. So the second must stay within a row. Pointer arithmetic looks just the same and may
 * leave the row, which is why this holds only on lines that do nothing but subscript the array.
 *
 * NVRTC's debug information leaves out shared arrays. Their shapes are taken from the factors by
 * which such lines multiply the indices. */
#include "backends/sim/program/subscripts.h"

#include "backends/sim/instructions/accesses.h"

/* What a register holds: an address in an array, or else a multiple of `factors[0]`. */
typedef struct {
    const source_variable *described;
    uint32_t shared; /* the array's index, if it is not described; else 0 */
    uint32_t additions, place;
    uint64_t factors[MOST_DIMENSIONS]; /* of the additions */
    bool has_constant;                 /* among them */
    bool is_pointer;                   /* so another with longer rows may share its register */
} holding;

struct subscript_check {
    size_t position;
    holding address;
    struct subscript_check *next;
};

static bool is_register(const ptx_operand *value) {
    return value->variable && value->variable->space == SPACE_REGISTER;
}

static bool is_address(holding value) {
    return value.described || value.shared;
}

static holding array_named(const builder *b, const char *symbol, bool is_in_frame,
                           uint64_t offset) {
    const source_variable *all = b->module->source_variables.items;
    for (size_t i = 0; i < b->module->source_variables.count; i++)
        if (all[i].is_in_frame == is_in_frame && (!is_in_frame || all[i].offset == offset) &&
            string_equal(all[i].symbol, symbol))
            return (holding){.described = &all[i]};
    return (holding){0};
}

static holding held_by(builder *b, const ptx_operand *value) {
    const ptx_variable *variable = value->variable;
    if (is_register(value)) {
        uintptr_t known = number_map_get(&b->frame->subscripted, value->number);
        return known ? *(const holding *)known : (holding){0};
    }
    if (!variable || value->bits)
        return (holding){0};
    holding array = array_named(b, variable->name, false, 0);
    if (!array.described && variable->space == SPACE_SHARED && variable->bytes)
        array.shared = shared_index(b, variable);
    return array;
}

static const char *name_of(const builder *b, holding address) {
    return address.described ? address.described->name : b->out->shared.items[address.shared].name;
}

/* How many subscripts the line gives the array, if the next addition is one of them; else 0. */
static uint32_t subscripts_here(const builder *b, holding address) {
    if (!is_address(address) || (address.additions && address.place != b->place))
        return 0;
    uint64_t count = ptx_subscripts_on_line(b->module, b->frame->position, name_of(b, address));
    return address.additions < count && count <= MOST_DIMENSIONS ? (uint32_t)count : 0;
}

/* `value` is a register, or the address from which one is loaded. */
static bool is_kept_in(builder *b, const row_pointer *pointer, const ptx_operand *value) {
    if (pointer->held_in)
        return is_register(value) && string_equal(pointer->held_in, value->name) &&
               string_equal(pointer->rows.symbol, b->frame->function->name);
    if (value->form != WRITTEN_ADDRESS || value->count != 1)
        return false;
    private_place place = private_place_of(b, value->items);
    return place.frame && string_equal(place.frame->name, pointer->rows.symbol) &&
           place.offset - place.first == (int64_t)pointer->rows.offset;
}

/* The pointer to rows that is kept there, if the line subscripts just one such. */
static holding pointer_in(builder *b, const ptx_operand *value) {
    holding found = {0};
    for (size_t i = 0; i < b->module->row_pointers.count; i++) {
        const row_pointer *pointer = &b->module->row_pointers.items[i];
        holding next = {.described = &pointer->rows, .is_pointer = true};
        if (!is_kept_in(b, pointer, value) || !subscripts_here(b, next))
            continue;
        if (found.described)
            return (holding){0};
        found = next;
    }
    return found;
}

/* Shapes */

/* Of each element of the given dimension. */
static uint64_t stride_of(const array_shape *shape, size_t element_bytes, uint32_t dimension) {
    uint64_t bytes = element_bytes;
    for (uint32_t i = dimension + 1; i < shape->rank; i++)
        bytes *= shape->dims[i];
    return MAX(bytes, 1);
}

/* Where lines disagree, the widest rows win, for they raise no false alarm. */
static void infer_shape(program_array *array, holding element) {
    array_shape shape = {0};
    uint64_t whole = array->bytes;
    for (uint32_t i = 0; i < element.additions; whole = element.factors[i++]) {
        if (whole % element.factors[i] || (i && whole == element.factors[i]))
            return;
        shape_add_dimension(&shape, whole / element.factors[i]);
    }
    if (!array->shape.rank || shape.dims[0] < array->shape.dims[0] ||
        (shape.dims[0] == array->shape.dims[0] && whole > array->element_bytes)) {
        array->shape = shape;
        array->element_bytes = whole;
    }
}

/* Statements */

static void check_offset(builder *b, holding address, operand offset) {
    const char *name = name_of(b, address);
    for (uint32_t i = 0; i < address.additions; i++)
        name = arena_format(&b->scratch, "%s[..]", name);
    struct subscript_check *check = arena_alloc(&b->scratch, 1, sizeof(*check));
    *check = (struct subscript_check){b->out->code.count, address, b->subscript_checks};
    b->subscript_checks = check;
    emit_index_check(b, offset, offset, name);
}

static holding follow_addition(builder *b, const ptx_operand *left, const ptx_operand *right) {
    holding sum = held_by(b, left);
    bool is_constant = right->form == WRITTEN_INTEGER;
    if (!subscripts_here(b, sum) && pointer_in(b, left).described)
        sum = pointer_in(b, left);
    if (!is_address(sum)) {
        private_place base = private_place_of(b, left);
        if (base.frame && is_constant)
            return array_named(b, base.frame->name, true, right->bits);
        return is_constant && sum.factors[0] && right->bits % sum.factors[0] == 0 ? sum
                                                                                  : (holding){0};
    }
    uint32_t count = subscripts_here(b, sum);
    if (!count || !(is_constant || is_register(right)))
        return (holding){0};
    operand offset = source_of(b, right, TYPE_S64);
    if (sum.additions && !b->is_lacking)
        check_offset(b, sum, offset);
    sum.factors[sum.additions++] = is_constant ? right->bits : MAX(held_by(b, right).factors[0], 1);
    sum.has_constant |= is_constant;
    sum.place = b->place;
    if (sum.shared && sum.additions == count && count > 1 && !sum.has_constant)
        infer_shape(&b->out->shared.items[sum.shared], sum);
    return sum;
}

static holding follow(builder *b, const ptx_statement *statement) {
    const ptx_operand *operands = statement->operands;
    if (statement->operand_count == 2 &&
        (string_equal(b->opcode, "mov") || string_equal(b->opcode, "cvta") ||
         string_equal(statement->opcode, "cvt.u64.u32"))) {
        holding moved = held_by(b, &operands[1]);
        return is_address(moved) ? moved : (holding){0};
    }
    if (statement->operand_count == 2 && string_equal(b->opcode, "ld"))
        return pointer_in(b, &operands[1]);
    if (statement->operand_count != 3 || !string_ends_with(statement->opcode, "64"))
        return (holding){0};
    if (string_equal(b->opcode, "add"))
        return follow_addition(b, &operands[1], &operands[2]);
    if (operands[2].form == WRITTEN_INTEGER && string_equal(b->opcode, "shl"))
        return (holding){.factors = {(uint64_t)1 << operands[2].bits % 64}};
    if (operands[2].form == WRITTEN_INTEGER && string_equal(statement->opcode, "mul.lo.s64"))
        return (holding){.factors = {operands[2].bits}};
    return (holding){0};
}

/* A last index that is a constant becomes part of the access. */
static void follow_access(builder *b, const ptx_operand *place) {
    if (place->form != WRITTEN_ADDRESS || place->count != 1 || !is_register(place->items))
        return;
    holding address = held_by(b, place->items);
    if (place->items->bits && address.additions && subscripts_here(b, address))
        check_offset(b, address, constant(b, place->items->bits, 64));
}

void subscripts_follow(builder *b) {
    const ptx_statement *statement = b->statement;
    const ptx_operand *result = statement->operands;
    if (!b->module->subscripts.count || statement->guard || !statement->operand_count)
        return;
    for (size_t i = 0; i < statement->operand_count; i++)
        follow_access(b, &statement->operands[i]);
    holding made = follow(b, statement);
    if ((is_address(made) || made.factors[0]) && is_register(result) &&
        b->frame->assignments[result->number] == 1) {
        holding *kept = arena_alloc(&b->scratch, 1, sizeof(*kept));
        *kept = made;
        *number_map_place(&b->frame->subscripted, result->number) = (uintptr_t)kept;
    }
}

/* A first addition that is no multiple of a row is in row 0, or on a pointer to it. Both are ways
 * to walk all rows. */
void subscripts_finish(builder *b) {
    for (const struct subscript_check *check = b->subscript_checks; check; check = check->next) {
        holding at = check->address;
        const program_array *shared = &b->out->shared.items[at.shared];
        const array_shape *shape = at.described ? &at.described->shape : &shared->shape;
        size_t element_bytes = at.described ? at.described->element_bytes : shared->element_bytes;
        instruction *in = &b->out->code.items[check->position];
        uint64_t row_bytes = stride_of(shape, element_bytes, 0);
        if (at.additions >= shape->rank || at.factors[0] % row_bytes ||
            (at.is_pointer && !at.has_constant && at.factors[0] != row_bytes)) {
            *in = (instruction){.run = RUN_LABEL, .target = new_label(b), .place = in->place};
            continue;
        }
        in->sources[1] = constant(b, shape->dims[at.additions], 64);
        in->bytes = (uint32_t)stride_of(shape, element_bytes, at.additions);
    }
}
