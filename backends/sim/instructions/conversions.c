/* cvt, as a chain of the few conversions that backends/sim/arithmetic has. */
#include "backends/sim/arithmetic/operations.h"
#include "backends/sim/instructions/opcodes.h"

typedef struct {
    value_type to, from;
    rounding mode;
    const char *to_whole; /* the operation that rounds to a whole number, or NULL */
    uint16_t flags;
} conversion;

static bool is_wide_real(value_type type) {
    return type == TYPE_F32 || type == TYPE_F64;
}

static operand extended(builder *b, operand value, value_type type, int bits) {
    if (TYPES[type].bits >= bits)
        return value;
    operand wide = new_register(b, bits);
    emit_extension(b, wide, value, type);
    return wide;
}

static operand saturated(builder *b, operand value, value_type from, value_type to, int bits) {
    instruction *in = compute(b, new_register(b, 64), OPERANDS(extended(b, value, from, 64)),
                              "saturate_%s", from == TYPE_U64 ? "u64" : "s64");
    in->type = to;
    in->bytes = (uint32_t)bits;
    return in->results[0];
}

static void between_integers(builder *b, const conversion *c, operand result, operand value) {
    int bits = TYPES[c->to].bits;
    if (c->flags & FLAG_SATURATES)
        emit_extension(b, result, saturated(b, value, c->from, c->to, bits), c->to);
    else if (bits > TYPES[c->from].bits && result.bits == bits)
        emit_extension(b, result, value, c->from);
    else
        emit_extension(b, result, extended(b, value, c->from, bits), c->to);
}

/* Exactly, in f32 or f64; `c->from` becomes that. A card flushes nothing on the way to f16. */
static operand as_wide_real(builder *b, conversion *c, operand value) {
    if (!is_wide_real(c->from)) {
        value = COMPUTED(b, 32, OPERANDS(value), "f32_of_%s", TYPES[c->from].name);
        c->from = TYPE_F32;
    } else if (c->from == TYPE_F32 && c->flags & FLAG_FLUSHES && c->to != TYPE_F16) {
        value = COMPUTED(b, 32, OPERANDS(value), "same_ftz");
    }
    return c->to_whole ? COMPUTED(b, TYPES[c->from].bits, OPERANDS(value), "%s_%s", c->to_whole,
                                  TYPES[c->from].name)
                       : value;
}

static void real_to_integer(builder *b, const conversion *c, operand result, operand value) {
    int bits = TYPES[c->to].bits;
    value_type whole = integer_type(MAX(bits, 32), type_is_signed(c->to));
    operand first = bits < 32 || result.bits > bits ? new_register(b, MAX(bits, 32)) : result;
    compute(b, first, OPERANDS(value), "%s_of_%s", TYPES[whole].name, TYPES[c->from].name);
    if (bits < 32)
        first = part_of(saturated(b, first, whole, c->to, bits), 0, 32);
    if (bits < 32 && c->from == TYPE_F64) { /* whose NaN gives the top bit at any width */
        operand is_nan = COMPUTED(b, 32, OPERANDS(value), "is_notanumber_f64");
        first = COMPUTED(b, 32, OPERANDS(constant(b, 1U << (bits - 1), 32), first, is_nan),
                         "select_32");
    }
    if (bits < 32 || result.bits > bits)
        emit_extension(b, result, first, c->to);
}

static void to_wide_real(builder *b, const conversion *c, operand result, operand value) {
    const char *to = TYPES[c->to].name,
               *held = c->flags & FLAG_FLUSHES && c->to == TYPE_F32 ? "ftz" : to;
    bool has_last_step = c->flags & (FLAG_SATURATES | FLAG_FLUSHES);
    operand first = has_last_step ? new_register(b, TYPES[c->to].bits) : result;
    if (c->from == c->to)
        emit_move(b, first, value);
    else
        compute(b, first, OPERANDS(value), "%s_of_%s", c->from == TYPE_F64 ? held : to,
                TYPES[c->from].name)
            ->host_rounding = c->mode;
    if (has_last_step)
        compute(b, result, OPERANDS(first), "%s_%s",
                c->flags & FLAG_SATURATES ? "saturate" : "same", held);
}

static void to_narrow_real(builder *b, const conversion *c, operand result, const operand *values,
                           size_t count) {
    value_type element = TYPES[c->to].element;
    bool is_usual = (element == TYPE_F16 || element == TYPE_BF16) && c->from == TYPE_F32 &&
                    c->mode == ROUND_NEAREST && !(c->flags & ~FLAG_FLUSHES);
    const char *to = is_usual || c->mode == ROUND_AWAY ? TYPES[c->to].name
                     : type_is_pair(c->to)             ? "pair"
                                                       : "narrow";
    instruction *in = compute(b, result, values, count, "%s_of_%s", to,
                              type_is_pair(c->from) ? "pair" : TYPES[c->from].name);
    in->type = c->to;
    in->source_type = c->from;
    in->operation = c->mode;
    in->flags = c->flags;
}

static void from_integer(builder *b, conversion *c, operand result, operand value) {
    value = extended(b, value, c->from, 32);
    c->from = integer_type(MAX(TYPES[c->from].bits, 32), type_is_signed(c->from));
    if (is_wide_real(c->to)) {
        to_wide_real(b, c, result, value);
        return;
    }
    value = COMPUTED(b, 64, OPERANDS(value), value.bits > 32 ? "odd_f64_of_%s" : "f64_of_%s",
                     TYPES[c->from].name);
    c->from = TYPE_F64;
    to_narrow_real(b, c, result, OPERANDS(value));
}

static conversion take_conversion(builder *b) {
    static const char *const TO_WHOLE[] = {"rni", "rzi", "rmi", "rpi", NULL};
    conversion c = {.to = take_type(b)};
    c.from = take_type(b);
    c.mode = take_rounding(b);
    int to_whole = take_one_of(b, TO_WHOLE);
    c.to_whole = to_whole < 0 ? NULL : TO_WHOLE[to_whole];
    c.flags = (take(b, "ftz") ? FLAG_FLUSHES : 0) | (take(b, "sat") ? FLAG_SATURATES : 0) |
              (take(b, "relu") ? FLAG_RECTIFIES : 0) |
              (take(b, "satfinite") ? FLAG_STAYS_FINITE : 0);
    b->is_lacking |= TYPES[c.to].bits < 8 || TYPES[c.from].bits < 8 || TYPES[c.to].bits > 64;
    return c;
}

static void decode_cvt(builder *b) {
    conversion c = take_conversion(b);
    operand result = result_at(b, 0, c.to), value = source_at(b, 1, c.from);
    if (b->is_lacking)
        return;
    if (!type_is_real(c.from) && !type_is_real(c.to)) {
        between_integers(b, &c, result, value);
    } else if (!type_is_real(c.from)) {
        from_integer(b, &c, result, value);
    } else if (type_is_pair(c.to)) {
        operand values[] = {value, type_is_pair(c.from) ? value : source_at(b, 2, c.from)};
        b->is_lacking |= !type_is_real(c.to);
        to_narrow_real(b, &c, result, values, type_is_pair(c.from) ? 1 : 2);
    } else if (c.to == TYPE_F32 && !is_wide_real(c.from) && !c.flags) {
        compute(b, result, OPERANDS(value), "f32_of_%s", TYPES[c.from].name);
    } else {
        value = as_wide_real(b, &c, value);
        if (!type_is_real(c.to))
            real_to_integer(b, &c, result, value);
        else if (is_wide_real(c.to))
            to_wide_real(b, &c, result, value);
        else
            to_narrow_real(b, &c, result, OPERANDS(value));
    }
}

/* Two saturated integers below the low bits of a third. */
static void decode_pack(builder *b) {
    value_type to = take_type(b), from = take_type(b);
    uint64_t bits = (uint64_t)TYPES[to].bits;
    take_type(b);
    take(b, "sat");
    b->is_lacking |= !bits;
    operand packed =
        bits < 16 ? COMPUTED(b, 32, OPERANDS(source_at(b, 3, TYPE_U32), constant(b, 2 * bits, 32)),
                             "shl_32")
                  : constant(b, 0, 32);
    for (size_t position = 2; position && bits; position--) {
        operand value =
            part_of(saturated(b, source_at(b, position, from), from, to, (int)bits), 0, 32);
        operand next = position == 1 ? result_at(b, 0, TYPE_U32) : new_register(b, 32);
        compute(
            b, next,
            OPERANDS(value, packed, constant(b, (2 - position) * bits, 32), constant(b, bits, 32)),
            "bfi_32");
        packed = next;
    }
}

const opcode_row CONVERSION_OPCODES[] = {{"cvt", decode_cvt}, {"cvt.pack", decode_pack}, {0}};
