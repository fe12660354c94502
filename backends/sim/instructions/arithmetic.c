/* Adding, multiplying and the like, in every type. */
#include "backends/sim/arithmetic/operations.h"
#include "backends/sim/instructions/opcodes.h"

#include <string.h>

/* The statement's operands after its result, all of one type. */
static size_t gather_sources(builder *b, value_type type, operand sources[MOST_LANEWISE_SOURCES]) {
    size_t count = MIN(b->statement->operand_count - 1, MOST_LANEWISE_SOURCES);
    for (size_t i = 0; i < count; i++)
        sources[i] = source_at(b, i + 1, type);
    return count;
}

static small_operation small_operation_of(builder *b) {
    static const char *const NAMES[] = {
        [DO_ADD] = "add", "sub", "mul", "fma", "min", "max", "neg", "abs", "ex2", "tanh"};
    for (small_operation operation = DO_ADD; operation <= DO_TANH; operation++)
        if (is_opcode(b, NAMES[operation]))
            return operation;
    b->is_lacking = true;
    return DO_ADD;
}

static uint16_t take_flags(builder *b) {
    return (take(b, "ftz") ? FLAG_FLUSHES : 0) | (take(b, "sat") ? FLAG_SATURATES : 0) |
           (take(b, "relu") ? FLAG_RECTIFIES : 0) | (take(b, "NaN") ? FLAG_KEEPS_NAN : 0);
}

static void emit_half(builder *b, value_type type, operand result, operand *sources, size_t count) {
    take_one_of(b, WORDS("rn", "approx"));
    b->is_lacking |= TYPES[TYPES[type].element].bits != 16;
    instruction *in = compute(b, result, sources, count, type_is_pair(type) ? "halves" : "half");
    in->type = type;
    in->operation = small_operation_of(b);
    in->flags = take_flags(b);
}

static const char *real_operation(builder *b, bool is_approximate) {
    if (is_opcode(b, "min") || is_opcode(b, "max"))
        return !take(b, "NaN") ? b->name : is_opcode(b, "min") ? "min_nan" : "max_nan";
    if (is_opcode(b, "div") && is_approximate)
        return "div_approx";
    return is_opcode(b, "mad") ? "fma" : b->name;
}

static void emit_wide_real(builder *b, value_type type, operand result, operand *sources,
                           size_t count) {
    bool is_approximate = take_one_of(b, WORDS("approx", "full")) == 0, saturates = take(b, "sat");
    bool is_coarse = is_approximate && type == TYPE_F64 && take(b, "ftz");
    const char *held = take_real_name(b, type), *operation = real_operation(b, is_approximate);
    b->is_lacking |= count > 2 && !string_equal(operation, "fma");
    if (is_coarse)
        sources[0] = COMPUTED(b, 64, sources, 1, "upper_word_f64");
    operand first = saturates || is_coarse ? new_register(b, TYPES[type].bits) : result;
    compute(b, first, sources, count, "%s_%s", operation, held)->host_rounding = take_rounding(b);
    if (saturates || is_coarse)
        compute(b, result, OPERANDS(first), "%s_%s", saturates ? "saturate" : "upper_word", held);
}

/* With .xorsign.abs, min and max compare sizes, and the result has the sign of the product. */
static void decode_real(builder *b, value_type type) {
    operand sources[MOST_LANEWISE_SOURCES], result = result_at(b, 0, type);
    size_t count = gather_sources(b, type, sources);
    __typeof__(emit_half) *emit_real =
        type == TYPE_F32 || type == TYPE_F64 ? emit_wide_real : emit_half;
    if (count != 2 || !take(b, "xorsign") || !take(b, "abs")) {
        emit_real(b, type, result, sources, count);
        return;
    }
    uint32_t signs = type == TYPE_F32 ? 0x80000000 : 0x80008000;
    operand size = new_register(b, 32), sign = COMPUTED(b, 32, sources, 2, "xor_32");
    sign = COMPUTED(b, 32, OPERANDS(sign, constant(b, signs, 32)), "and_32");
    for (size_t i = 0; i < count; i++)
        sources[i] = COMPUTED(b, 32, OPERANDS(sources[i], constant(b, ~signs, 32)), "and_32");
    emit_real(b, type, size, sources, count);
    compute(b, result, OPERANDS(size, sign), "or_32");
}

static instruction *emit_packed(builder *b, const value_type types[3], small_operation operation,
                                operand addend) {
    instruction *in =
        compute(b, result_at(b, 0, TYPE_U32),
                OPERANDS(source_at(b, 1, TYPE_U32), source_at(b, 2, TYPE_U32), addend), "packed");
    in->type = types[0], in->source_type = types[1], in->other_type = types[2];
    in->operation = operation;
    in->flags = take_flags(b);
    return in;
}

/* With the carry flag: it may take one in, and give one out. A card subtracts by adding the
 * complement, so its flag is set where nothing was borrowed. */
static void emit_carrying(builder *b, value_type type, operand first, operand second,
                          bool subtracts) {
    int bits = TYPES[type].bits;
    operand carry = string_ends_with(b->name, "c") ? b->carry : constant(b, subtracts, 32),
            wide = new_register(b, bits);
    if (subtracts)
        second = COMPUTED(b, bits, OPERANDS(second), "not_%d", bits);
    operand next = COMPUTED(b, 32, OPERANDS(first, second, carry), "carry_%d", bits);
    emit_extension(b, wide, carry, TYPE_U32);
    operand partial = COMPUTED(b, bits, OPERANDS(first, second), "add_%d", bits);
    compute(b, result_at(b, 0, type), OPERANDS(partial, wide), "add_%d", bits);
    if (take(b, "cc"))
        emit_move(b, b->carry, next);
}

static bool uses_carry(const builder *b) {
    return string_ends_with(b->name, "c") || strstr(b->statement->opcode, ".cc");
}

static void decode_product(builder *b, value_type type) {
    enum { LOW, HIGH, WIDE };
    int part = take_one_of(b, WORDS("lo", "hi", "wide")), bits = TYPES[type].bits << (part == WIDE);
    bool adds = string_starts_with(b->name, "mad"), is_short = string_ends_with(b->name, "24");
    value_type outer = integer_type(bits, false);
    operand factors[] = {source_at(b, 1, type), source_at(b, 2, type), {0}},
            result = result_at(b, 0, outer);
    factors[2] = adds ? source_at(b, 3, outer) : factors[2];
    b->is_lacking |= part < 0;
    if (adds && part == LOW && !is_short && !uses_carry(b)) {
        compute(b, result, factors, 3, "mad_%d", bits);
        return;
    }
    operand product = adds ? new_register(b, bits) : result;
    if (is_short)
        compute(b, product, factors, 2, "mul24_%s", integer_name(type))->operation =
            part == HIGH ? 16 : 0;
    else if (part == LOW)
        compute(b, product, factors, 2, "mul_%d", bits);
    else
        compute(b, product, factors, 2, part == HIGH ? "mul_hi_%s" : "mul_wide_%s",
                integer_name(type));
    if (uses_carry(b))
        emit_carrying(b, type, product, factors[2], false);
    else if (adds)
        compute(b, result, OPERANDS(product, factors[2]), take(b, "sat") ? "add_sat_s%d" : "add_%d",
                bits);
}

static void decode_integer(builder *b, value_type type) {
    operand sources[MOST_LANEWISE_SOURCES], result = result_at(b, 0, type);
    size_t count = gather_sources(b, type, sources);
    bool wraps = is_opcode(b, "add") || is_opcode(b, "sub") || is_opcode(b, "neg");
    if (uses_carry(b) && count == 2) {
        emit_carrying(b, type, sources[0], sources[1], string_starts_with(b->name, "sub"));
    } else if (wraps) {
        compute(b, result, sources, count, take(b, "sat") ? "%s_sat_s%d" : "%s_%d", b->name,
                TYPES[type].bits);
    } else if (take(b, "relu")) {
        operand plain = COMPUTED(b, 32, sources, count, "%s_s32", b->name);
        compute(b, result, OPERANDS(plain, constant(b, 0, 32)), "max_s32");
    } else {
        compute(b, result, sources, count, "%s_%s", b->name, integer_name(type));
    }
}

/* The sum of a place in private memory and a number is known too. */
static bool decode_private_sum(builder *b) {
    private_place place = private_place_of(b, written(b, 1));
    if (!place.is_known || written(b, 2)->form != WRITTEN_INTEGER ||
        written(b, 2)->bits > MOST_PRIVATE_BYTES)
        return false;
    place = private_place_in_frame(b, place, written_integer(b, 2));
    emit_move(b, result_at(b, 0, TYPE_U64), private_pointer(b, written(b, 0), place));
    return true;
}

static void decode_arithmetic(builder *b) {
    value_type type = take_type(b), element = TYPES[type].element;
    if (b->statement->operand_count < 2)
        b->is_lacking = true;
    else if (type_is_real(type))
        decode_real(b, type);
    else if (type_is_pair(type))
        emit_packed(b, (value_type[]){element, element, element}, small_operation_of(b),
                    constant(b, 0, 32));
    else if (string_starts_with(b->name, "mul") || string_starts_with(b->name, "mad"))
        decode_product(b, type);
    else if (!is_opcode(b, "add") || TYPES[type].bits != 64 || !decode_private_sum(b))
        decode_integer(b, type);
}

static void decode_dot(builder *b) {
    value_type first = take_type(b), second = take_type(b);
    operand bytes = source_at(b, 2, TYPE_U32);
    if (take_one_of(b, WORDS("lo", "hi")) == 1)
        bytes = COMPUTED(b, 32, OPERANDS(bytes, constant(b, 16, 32)), "shr_u32");
    compute(b, result_at(b, 0, TYPE_U32),
            OPERANDS(source_at(b, 1, TYPE_U32), bytes, source_at(b, 3, TYPE_U32)), "%s_%s_%s",
            b->name, TYPES[first].name, TYPES[second].name);
}

/* vadd4 and its kin, on the bytes or the halves of a word. */
static void decode_video(builder *b) {
    static const struct {
        const char *stem;
        small_operation operation;
    } STEMS[] = {{"vadd", DO_ADD}, {"vsub", DO_SUB},      {"vmin", DO_MIN},
                 {"vmax", DO_MAX}, {"vavrg", DO_AVERAGE}, {"vabsdiff", DO_DISTANCE}};
    int bits = string_ends_with(b->name, "4") ? 8 : 16;
    int comparison = take_one_of(b, WORDS("eq", "ne", "lt", "le", "gt", "ge"));
    small_operation operation = (small_operation)(DO_EQUAL + comparison);
    for (size_t i = 0; i < COUNT_OF(STEMS); i++)
        operation = string_starts_with(b->name, STEMS[i].stem) ? STEMS[i].operation : operation;
    value_type types[3] = {integer_type(bits, false)};
    for (int i = comparison >= 0; i < 3; i++)
        types[i] = integer_type(bits, type_is_signed(take_type(b)));
    emit_packed(b, types, operation, source_at(b, 3, TYPE_U32))->flags |=
        take(b, "add") ? FLAG_ADDS_UP : 0;
}

static void decode_math(builder *b) {
#define X(name) #name,
    static const char *const NAMES[] = {EACH_UNARY_MATH(X) EACH_BINARY_MATH(X) NULL};
#undef X
    int function = take_one_of(b, NAMES);
    value_type type = take_type(b);
    b->is_lacking |= function < 0;
    if (function == MATH_exp && type == TYPE_F32) {
        compute(b, result_at(b, 0, type), OPERANDS(source_at(b, 1, type)), "exp_f32");
        return;
    }
    compute(b, result_at(b, 0, type),
            OPERANDS(source_at(b, 1, type), source_at(b, function < MATH_pow ? 1 : 2, type)),
            "math_%s", TYPES[type].name)
        ->operation = (uint8_t)function;
}

#define PLAIN(name)                                                                                \
    { name, decode_arithmetic }
#define VIDEO(stem)                                                                                \
    {stem "2", decode_video}, {                                                                    \
        stem "4", decode_video                                                                     \
    }

const opcode_row ARITHMETIC_OPCODES[] = {PLAIN("add"),
                                         PLAIN("addc"),
                                         PLAIN("sub"),
                                         PLAIN("subc"),
                                         PLAIN("mul"),
                                         PLAIN("mad"),
                                         PLAIN("madc"),
                                         PLAIN("mul24"),
                                         PLAIN("mad24"),
                                         PLAIN("fma"),
                                         PLAIN("div"),
                                         PLAIN("rem"),
                                         PLAIN("neg"),
                                         PLAIN("abs"),
                                         PLAIN("min"),
                                         PLAIN("max"),
                                         PLAIN("sad"),
                                         PLAIN("copysign"),
                                         PLAIN("rcp"),
                                         PLAIN("sqrt"),
                                         PLAIN("rsqrt"),
                                         PLAIN("ex2"),
                                         PLAIN("lg2"),
                                         PLAIN("sin"),
                                         PLAIN("cos"),
                                         PLAIN("tanh"),
                                         VIDEO("vadd"),
                                         VIDEO("vsub"),
                                         VIDEO("vmin"),
                                         VIDEO("vmax"),
                                         VIDEO("vavrg"),
                                         VIDEO("vabsdiff"),
                                         VIDEO("vset"),
                                         {"dp4a", decode_dot},
                                         {"dp2a", decode_dot},
                                         {"sim.math", decode_math},
                                         {0}};
