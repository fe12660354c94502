/* Moving values and addresses between registers. */
#include "backends/sim/instructions/moves.h"

#include "backends/sim/machine/taint.h"

static bool forget(bank *b, const instruction *in, uint32_t lanes) {
    rows_forget(b, in->results[0].slot, in->bytes / 4, lanes);
    for (uint32_t r = 0; r < in->bytes / 4; r++)
        b->names[in->results[0].slot + r] = in->text;
    return true;
}

static void emit_forgetting_rows(builder *b, operand first, uint32_t bytes, const char *name) {
    instruction *in = emit_on_bank(b, forget, OPERANDS(first), NO_OPERANDS);
    in->bytes = bytes;
    in->text = name;
    in->effect = EFFECT_NONE;
}

void emit_forgetting(builder *b, private_place place) {
    uint32_t first = ROUND_UP(place.first, 4), end = ROUND_UP(place.end, 4);
    if (end > first)
        emit_forgetting_rows(b, private_word(first, 32), end - first, NULL);
}

static void decode_forget(builder *b) {
    if (b->statement->operand_count > 1) {
        operand result = result_at(b, 0, take_type(b));
        const char *name = written(b, 1)->name;
        emit_forgetting_rows(b, result, 4 * operand_rows(result),
                             name ? arena_string(&b->out->pool, name) : NULL);
        return;
    }
    private_place place = private_place_of(b, written(b, 0));
    b->is_lacking |= !place.is_known;
    emit_forgetting(b, place);
}

static bool unset_named(bank *b, const instruction *in, uint32_t lanes) {
    FOR_EACH_SET (lane, lanes)
        lane_write(b, in->results[0], lane, 0, origin_of_unset(b, in, lane, in->text));
    return true;
}

static void decode_unset(builder *b) {
    operand result = result_at(b, 0, take_type(b));
    const char *name = b->statement->operand_count > 1 ? written(b, 1)->name : NULL;
    if (!name) {
        emit_forgetting_rows(b, result, 4 * operand_rows(result), NULL);
        return;
    }
    instruction *in = emit_on_bank(b, unset_named, OPERANDS(result), NO_OPERANDS);
    in->text = arena_string(&b->out->pool, name);
    in->effect = EFFECT_NONE;
}

operand piece_of_word(builder *b, operand word, int bits, size_t position) {
    if (position)
        word = COMPUTED(b, 32,
                        OPERANDS(part_of(word, 0, 32), constant(b, (uint64_t)bits * position, 32)),
                        "shr_u32");
    return part_of(word, 0, bits);
}

operand word_of_pieces(builder *b, const operand *pieces, size_t count) {
    if (count == 1)
        return *pieces;
    operand low = word_of_pieces(b, pieces, count / 2),
            high = word_of_pieces(b, pieces + count / 2, count / 2);
    return COMPUTED(b, MIN(2 * low.bits, 64), OPERANDS(low, high), "join_%d", low.bits);
}

static void unpack(builder *b, value_type type) {
    const ptx_operand *results = written(b, 0);
    int bits = TYPES[type].bits / (int)results->count, each = MAX(32 / MAX(bits, 1), 1);
    operand whole = source_at(b, 1, type);
    for (size_t i = 0; i < results->count; i++) {
        operand word = part_of(whole, bits * (int)i / 32, bits);
        emit_move(b, result_of(b, &results->items[i], integer_type(bits, false)),
                  piece_of_word(b, word, bits, i % (size_t)each));
    }
}

static bool pack_wide(bank *b, const instruction *in, uint32_t lanes) {
    for (uint32_t r = 0; r < 4; r++) {
        uint32_t from = in->sources[r / 2].slot + r % 2, to = in->results[0].slot + r;
        row_write(b, to, &b->rows[from], lanes);
        FOR_EACH_SET (lane, b->tainted[from] & lanes)
            taint_set(b, to, lane, taint_held(b, from, lane));
    }
    return true;
}

static void pack(builder *b, value_type type) {
    const ptx_operand *sources = written(b, 1);
    operand pieces[4], result = result_at(b, 0, type);
    size_t count = sources->count;
    b->is_lacking |= (count != 2 && count != 4) || result.bits != TYPES[type].bits;
    for (size_t i = 0; i < count && !b->is_lacking; i++)
        pieces[i] =
            source_of(b, &sources->items[i], integer_type(TYPES[type].bits / (int)count, false));
    if (b->is_lacking)
        return;
    operand low = word_of_pieces(b, pieces, count / 2),
            high = word_of_pieces(b, pieces + count / 2, count / 2);
    if (type == TYPE_B128)
        emit_on_bank(b, pack_wide, OPERANDS(result), OPERANDS(low, high))->effect = EFFECT_NONE;
    else
        compute(b, result, OPERANDS(low, high), "join_%d", low.bits);
}

/* It counts steps, so that a kernel which waits for some time goes on. */
static bool read_clock(bank *b, const instruction *in, uint32_t lanes) {
    FOR_EACH_SET (lane, lanes)
        lane_write(b, in->results[0], lane, b->of->machine->steps * 64, 0);
    return true;
}

static void emit_pointer_move(builder *b, value_type type) {
    operand result = result_at(b, 0, type);
    private_place place = private_place_of(b, written(b, 1));
    b->is_lacking |= place.is_known && result.bits != 64;
    emit_move(b, result,
              place.is_known ? private_pointer(b, written(b, 0), place) : source_at(b, 1, type));
}

static void decode_mov(builder *b) {
    value_type type = take_type(b);
    const char *name = written(b, 1)->variable ? NULL : written(b, 1)->name;
    if (written(b, 0)->count > 1)
        unpack(b, type);
    else if (written(b, 1)->count > 1)
        pack(b, type);
    else if (name &&
             (string_starts_with(name, "%clock") || string_starts_with(name, "%globaltimer")))
        emit_on_bank(b, read_clock, OPERANDS(result_at(b, 0, type)), NO_OPERANDS);
    else
        emit_pointer_move(b, type);
}

static operand shared_window(builder *b) {
    return constant(b, window_address(WINDOW_SHARED, 0) >> 32, 32);
}

/* Only shared addresses differ from generic ones. */
static void decode_cvta(builder *b) {
    bool is_to_space = take(b, "to");
    value_type type = take_type(b);
    if (take_space(b) != SPACE_SHARED) {
        emit_pointer_move(b, type);
        return;
    }
    operand result = result_at(b, 0, type), low = source_at(b, 1, TYPE_U32);
    if (is_to_space)
        emit_extension(b, result, low, TYPE_U32);
    else
        compute(b, result, OPERANDS(low, shared_window(b)), "join_32");
}

static void decode_isspacep(builder *b) {
    state_space space = take_space(b);
    operand upper = part_of(source_at(b, 1, TYPE_U64), 1, 32), result = result_at(b, 0, TYPE_PRED);
    operand kind = COMPUTED(
        b, 32, OPERANDS(upper, constant(b, WINDOW_BITS + WINDOW_INDEX_BITS - 32, 32)), "shr_u32");
    b->is_lacking |= space != SPACE_GLOBAL && space != SPACE_SHARED && space != SPACE_LOCAL;
    compute(b, result,
            OPERANDS(kind, constant(b, space == SPACE_SHARED ? WINDOW_SHARED : WINDOW_PRIVATE, 32)),
            space == SPACE_GLOBAL ? "lt_u32" : "eq_u32");
}

static void decode_mapa(builder *b) {
    take_space(b);
    value_type type = take_type(b);
    operand rank = new_register(b, TYPES[type].bits);
    emit_extension(
        b, rank, COMPUTED(b, 32, OPERANDS(source_at(b, 2, TYPE_U32), constant(b, 1, 32)), "add_32"),
        TYPE_U32);
    compute(b, result_at(b, 0, type),
            OPERANDS(rank, source_at(b, 1, type), constant(b, SHARED_RANK_SHIFT, 32),
                     constant(b, 32 - SHARED_RANK_SHIFT, 32)),
            "bfi_%d", TYPES[type].bits);
}

static bool find_rank(bank *b, const instruction *in, uint32_t lanes) {
    FOR_EACH_SET (lane, lanes) {
        uint32_t rank = (uint32_t)lane_value(b, in->sources[0], lane) >> SHARED_RANK_SHIFT;
        lane_write(b, in->results[0], lane, rank ? rank - 1 : b->of->group->rank,
                   origin_of(b, in, in->sources[0], lane));
    }
    return true;
}

static void decode_getctarank(builder *b) {
    decode_nothing(b);
    emit_on_bank(b, find_rank, OPERANDS(result_at(b, 0, TYPE_U32)),
                 OPERANDS(source_at(b, 1, TYPE_U32)));
}

static void decode_createpolicy(builder *b) {
    decode_nothing(b);
    emit_move(b, result_at(b, 0, TYPE_U64), constant(b, 0, 64));
}

const opcode_row MOVE_OPCODES[] = {{"mov", decode_mov},
                                   {"cvta", decode_cvta},
                                   {"isspacep", decode_isspacep},
                                   {"mapa", decode_mapa},
                                   {"getctarank", decode_getctarank},
                                   {"createpolicy", decode_createpolicy},
                                   {"sim.unset", decode_unset},
                                   {"sim.forget", decode_forget},
                                   {0}};
