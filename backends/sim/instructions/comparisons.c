/* Comparing and selecting. */
#include "backends/sim/instructions/opcodes.h"

typedef struct {
    const char *word, *operation;
    bool swaps;
} relation;

static const relation RELATIONS[] = {
    {"eq", "eq", false},   {"ne", "ne", false},   {"lt", "lt", false},   {"le", "le", false},
    {"gt", "lt", true},    {"ge", "le", true},    {"lo", "lt", false},   {"ls", "le", false},
    {"hi", "lt", true},    {"hs", "le", true},    {"equ", "equ", false}, {"neu", "neu", false},
    {"ltu", "ltu", false}, {"leu", "leu", false}, {"gtu", "ltu", true},  {"geu", "leu", true},
    {"num", "num", false}, {"nan", "nan", false}};

typedef struct {
    const relation *relation;
    value_type type;
    const char *held;  /* how the operation's name spells what it compares */
    const char *logic; /* that joins the outcome with a predicate, or NULL */
    bool flushes_halves;
} comparison;

static comparison take_comparison(builder *b, value_type type) {
    static const char *const LOGIC[] = {"and", "or", "xor", NULL};
    comparison found = {RELATIONS, .type = type};
    while (found.relation < RELATIONS + COUNT_OF(RELATIONS) - 1 && !take(b, found.relation->word))
        found.relation++;
    take(b, "nan");
    int logic = take_one_of(b, LOGIC);
    found.logic = logic < 0 ? NULL : LOGIC[logic];
    bool is_half = TYPES[TYPES[type].element].bits == 16 && type_is_real(type);
    found.flushes_halves = is_half && take(b, "ftz");
    found.held = is_half              ? "f32"
                 : type_is_real(type) ? take_real_name(b, type)
                                      : integer_name(type);
    return found;
}

static operand compared_value(builder *b, const comparison *how, size_t position, int half) {
    value_type element = TYPES[how->type].element;
    operand value = source_at(b, position, how->type);
    if (element != TYPE_F16 && element != TYPE_BF16)
        return value;
    if (half)
        value = COMPUTED(b, 32, OPERANDS(value, constant(b, 16, 32)), "shr_u32");
    value = COMPUTED(b, 32, OPERANDS(part_of(value, 0, 16)), "f32_of_%s", TYPES[element].name);
    /* This scale makes f16's subnormal numbers f32's. */
    return how->flushes_halves
               ? COMPUTED(b, 32, OPERANDS(value, constant(b, 15U << 23, 32)), "mul_ftz")
               : value;
}

static void emit_comparison(builder *b, const comparison *how, operand result, int half,
                            bool inverts) {
    bool swaps = how->relation->swaps;
    operand first = how->logic || inverts ? new_register(b, 32) : result;
    compute(
        b, first,
        OPERANDS(compared_value(b, how, 1 + swaps, half), compared_value(b, how, 2 - swaps, half)),
        "%s_%s", how->relation->operation, how->held);
    if (inverts)
        first = compute(b, how->logic ? new_register(b, 32) : result, OPERANDS(first), "not_32")
                    ->results[0];
    if (how->logic)
        compute(b, result, OPERANDS(first, source_at(b, 3, TYPE_PRED)), "%s_32", how->logic);
}

/* A second result is the opposite, or for a pair the outcome of the upper halves. */
static void decode_setp(builder *b) {
    comparison how = take_comparison(b, take_type(b));
    const ptx_operand *results = written(b, 0);
    operand first = result_of(b, written_item(b, results, 0), TYPE_PRED);
    if (written_count(results) == 1) {
        emit_comparison(b, &how, first, 0, false);
        return;
    }
    operand second = result_of(b, written_item(b, results, 1), TYPE_PRED),
            kept = new_register(b, 32);
    emit_comparison(b, &how, kept, 0, false);
    emit_comparison(b, &how, second, type_is_pair(how.type), !type_is_pair(how.type));
    emit_move(b, first, kept);
}

static void emit_selection(builder *b, operand result, operand yes, operand no, operand predicate) {
    compute(b, result, OPERANDS(yes, no, predicate), "select_%d", 32 * (int)operand_rows(result))
        ->is_selection = true;
}

static void decode_set(builder *b) {
    value_type type = take_type(b), element = TYPES[type].element;
    comparison how = take_comparison(b, take_type(b));
    uint32_t one = element == TYPE_F32    ? 0x3f800000
                   : element == TYPE_F16  ? 0x3c00
                   : element == TYPE_BF16 ? 0x3f80
                                          : UINT32_MAX;
    operand result = result_at(b, 0, type), halves[2];
    for (int half = 0; half <= type_is_pair(how.type); half++) {
        operand holds = new_register(b, 32);
        emit_comparison(b, &how, holds, half, false);
        halves[half] = type_is_pair(how.type) ? new_register(b, 16) : result;
        emit_selection(b, halves[half], constant(b, one, 32), constant(b, 0, 32), holds);
    }
    if (type_is_pair(how.type))
        compute(b, result, halves, 2, "join_16");
}

static void decode_selp(builder *b) {
    value_type type = take_type(b);
    emit_selection(b, result_at(b, 0, type), source_at(b, 1, type), source_at(b, 2, type),
                   source_at(b, 3, TYPE_PRED));
}

static void decode_slct(builder *b) {
    value_type type = take_type(b), tested = take_type(b);
    operand holds = COMPUTED(b, 32, OPERANDS(constant(b, 0, 32), source_at(b, 3, tested)), "le_%s",
                             take_real_name(b, tested));
    emit_selection(b, result_at(b, 0, type), source_at(b, 1, type), source_at(b, 2, type), holds);
}

static void decode_testp(builder *b) {
    value_type type = take_type(b);
    const char *property = take_prefixed(b, "");
    compute(b, result_at(b, 0, TYPE_PRED), OPERANDS(source_at(b, 1, type)), "is_%s_%s",
            property ? property : "", TYPES[type].name);
}

const opcode_row COMPARISON_OPCODES[] = {{"setp", decode_setp},   {"set", decode_set},
                                         {"selp", decode_selp},   {"slct", decode_slct},
                                         {"testp", decode_testp}, {0}};
