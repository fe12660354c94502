/* Cooperative matrices. Each lane holds an equal share of the elements.
 *
 * A matrix is seen as lines of terms: the lines of B are its columns, and those of the others their
 * rows. Vulkan does not say how the elements are dealt out. This is how NVIDIA's driver does it for
 * 16 x 16, so that shaders which rely on that can run. */
#include "backends/sim/spirv/scalars.h"

enum { USE_A, USE_B };
enum { BY_ROWS, BY_COLUMNS };
enum { A_SIGNED = 1, B_SIGNED = 2, C_SIGNED = 4, RESULT_SIGNED = 8, SATURATES = 16 };

/* `across` neighbouring lanes share a line, and take turns with `run` terms each. All of these
 * numbers are powers of two. */
typedef struct {
    uint32_t across, run;
    uint32_t down;     /* lines that the lanes cover at once */
    uint32_t per_line; /* terms that a lane holds of one line */
} dealing;

static dealing dealing_of(const translator *t, const spv_type *type) {
    uint32_t width = (uint32_t)t->target->subgroup_size;
    uint32_t lines = type->use == USE_B ? type->columns : type->rows;
    uint32_t terms = type->use == USE_B ? type->rows : type->columns;
    uint32_t across = MAX(4, width / lines);
    return (dealing){across, MIN(2, terms / across), width / across, terms / across};
}

/* Of element `i` of lane 0. Other lanes add `own_line` and `own_term`. */
static uint32_t line_of(dealing deal, uint32_t i) {
    return i / deal.per_line * deal.down;
}

static uint32_t term_of(dealing deal, uint32_t i) {
    return i % deal.run + i % deal.per_line / deal.run * deal.run * deal.across;
}

static scalar own_line(translator *t, dealing deal, scalar lane) {
    return binary(t, "shr.u32", lane, word_of((uint32_t)__builtin_ctz(deal.across)));
}

static scalar own_term(translator *t, dealing deal, scalar lane) {
    return binary(t, "mul.lo.u32", binary(t, "and.b32", lane, word_of(deal.across - 1)),
                  word_of(deal.run));
}

static bool is_cooperative(translator *t, const spv_type *type) {
    if (type->form != FORM_COOPERATIVE)
        spv_damaged(t, "an operand is no cooperative matrix");
    return !t->failed;
}

static scalar meet(translator *t) {
    code_add(&t->code, STEP_EFFECT, "sim.meet", 0, NULL, 0);
    return fetched(t, AS_U32, "mov.u32 $, %laneid");
}

/* `word` has the layout, and the next one the stride. */
static void transfer(translator *t, spirv_instruction at, spv_pointer corner, spv_value matrix,
                     uint32_t word) {
    uint64_t layout = spv_known(t, at, word);
    if (layout > BY_COLUMNS)
        spv_lacks(t, "the blocked layouts of cooperative matrices");
    if (!is_cooperative(t, matrix.type))
        return;
    dealing deal = dealing_of(t, matrix.type);
    const spv_type *element = matrix.type->element;
    bool lies_by_lines = (layout == BY_COLUMNS) == (matrix.type->use == USE_B);
    uint64_t unit = corner.type->packed_bytes;
    scalar stride = spv_resized(t, scalar_at(t, at, word + 1), 32, false), lane = meet(t);
    scalar line = own_line(t, deal, lane), term = own_term(t, deal, lane);
    spv_check_indices(t, &corner);
    corner.indices = NULL;
    corner.type = element;
    spv_advance(t, &corner, lies_by_lines ? term : line, element->packed_bytes);
    spv_advance(t, &corner, binary(t, "mul.lo.u32", lies_by_lines ? line : term, stride), unit);
    for (uint32_t i = 0; i < matrix.type->scalars && spv_spend(t, 1); i++) {
        uint32_t far = lies_by_lines ? line_of(deal, i) : term_of(deal, i);
        uint32_t near = lies_by_lines ? term_of(deal, i) : line_of(deal, i);
        spv_pointer place = corner;
        if (far)
            spv_advance(t, &place, stride, far * unit);
        place.offset += near * element->packed_bytes;
        if (spirv_op(at) == OP_COOPERATIVE_STORE)
            spv_store(t, &place, (spv_value){element, .scalars = &matrix.scalars[i]});
        else
            matrix.scalars[i] = spv_get(t, spv_load(t, &place), 0);
    }
}

/* A factor of a product, as far as this lane needs it. */
typedef struct {
    dealing deal;
    scalar *wide;      /* this lane's own elements */
    scalar first_lane; /* of those that hold the line which it needs first */
} factor;

static scalar widened(translator *t, scalar value, bool with_sign) {
    return is_real(value.type) ? spv_wide_real(t, value) : spv_resized(t, value, 32, with_sign);
}

static factor factor_of(translator *t, spv_value matrix, bool with_sign, scalar first_line) {
    factor made = {dealing_of(t, matrix.type),
                   .wide = arena_alloc(&t->pool, matrix.type->scalars, sizeof(scalar))};
    for (uint64_t i = 0; i < matrix.type->scalars; i++)
        made.wide[i] = widened(t, matrix.scalars[i], with_sign);
    made.first_lane = binary(t, "mul.lo.u32", first_line, word_of(made.deal.across));
    return made;
}

/* A term of the line that lies `line` after the first that this lane needs. */
static scalar gather(translator *t, const factor *from, uint32_t line, uint32_t term) {
    dealing deal = from->deal;
    uint32_t turn = term / deal.run;
    uint32_t index =
        line / deal.down * deal.per_line + turn / deal.across * deal.run + term % deal.run;
    uint32_t distance = line % deal.down * deal.across + turn % deal.across;
    scalar lane =
        distance ? binary(t, "add.u32", from->first_lane, word_of(distance)) : from->first_lane;
    return spv_shuffled(t, from->wide[index], lane);
}

static void add_products(translator *t, const factor *a, const factor *b, dealing deal,
                         uint32_t term, scalar *sums, uint64_t count) {
    enum { MOST_PER_LINE = 32 };
    scalar right[MOST_PER_LINE];
    for (uint32_t i = 0; i < deal.per_line; i++)
        right[i] = gather(t, b, term_of(deal, i), term);
    for (uint32_t line = 0; count && spv_spend(t, 1); line += deal.down) {
        scalar left = gather(t, a, line, term);
        for (uint32_t i = 0; i < deal.per_line; i++, sums++, count--)
            *sums = COMPUTE(t, sums->type, is_real(sums->type) ? "fma.rn.f#" : "mad.lo.s32", left,
                            right[i], *sums);
    }
}

static bool fit_together(translator *t, const spv_type *a, const spv_type *b, const spv_type *c) {
    if (is_cooperative(t, a) && is_cooperative(t, b) && is_cooperative(t, c) &&
        (a->use != USE_A || b->use != USE_B || c->use <= USE_B || a->rows != c->rows ||
         a->columns != b->rows || b->columns != c->columns))
        spv_damaged(t, "the shapes of a cooperative product do not fit");
    if (bank_of(a->number) != bank_of(c->number) || bank_of(b->number) != bank_of(c->number) ||
        (!is_real(c->number) && bits_of(c->number) > 32))
        spv_lacks(t, "cooperative products of 64-bit integers, or into 64 bits from fewer");
    return !t->failed;
}

static void multiply_add(translator *t, spirv_instruction at) {
    spv_value a = spv_operand(t, at, 3), b = spv_operand(t, at, 4), c = spv_operand(t, at, 5);
    uint32_t flags = spirv_word(at, 6);
    if (!fit_together(t, a.type, b.type, c.type))
        return;
    dealing deal = dealing_of(t, c.type);
    scalar lane = meet(t);
    factor left = factor_of(t, a, flags & A_SIGNED, own_line(t, deal, lane));
    factor right = factor_of(t, b, flags & B_SIGNED, own_term(t, deal, lane));
    scalar *sums = arena_alloc(&t->pool, c.type->scalars, sizeof(*sums));
    for (uint64_t i = 0; i < c.type->scalars; i++)
        sums[i] = flags & SATURATES ? word_of(0) : widened(t, c.scalars[i], flags & C_SIGNED);
    for (uint32_t term = 0; term < a.type->columns; term++)
        add_products(t, &left, &right, deal, term, sums, c.type->scalars);
    spv_value result = spv_result(t, at);
    for (uint64_t i = 0; i < c.type->scalars; i++) {
        if (flags & SATURATES)
            sums[i] = spv_saturated_sum(t, sums[i], c.scalars[i], bits_of(result.type->number),
                                        flags & RESULT_SIGNED);
        spv_set(t, result, i, spv_narrowed(t, sums[i], result.type->number));
    }
}

bool spv_cooperative_instruction(translator *t, spirv_instruction at) {
    spv_pointer corner;
    switch (spirv_op(at)) {
    case OP_COOPERATIVE_LOAD:
        corner = spv_accessed(t, at, 3, 6);
        transfer(t, at, corner, spv_result(t, at), 4);
        return true;
    case OP_COOPERATIVE_STORE:
        corner = spv_accessed(t, at, 1, 5);
        transfer(t, at, corner, spv_operand(t, at, 2), 3);
        return true;
    case OP_COOPERATIVE_MULTIPLY_ADD: multiply_add(t, at); return true;
    case OP_COOPERATIVE_LENGTH:
        spv_set(t, spv_result(t, at), 0, word_of(spv_type_of(t, spirv_word(at, 3))->length));
        return true;
    default: return false;
    }
}
