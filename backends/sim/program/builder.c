#include "backends/sim/program/builder.h"

#include "backends/sim/arithmetic/operations.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const ptx_operand NOTHING = {.form = WRITTEN_LIST};

const char *take_prefixed(builder *b, const char *prefix) {
    for (size_t i = 0; i < b->word_count; i++) {
        const char *word = b->words[i];
        if (word && string_starts_with(word, prefix)) {
            b->words[i] = NULL;
            return word + strlen(prefix);
        }
    }
    return NULL;
}

int take_one_of(builder *b, const char *const *words) {
    for (size_t i = 0; i < b->word_count; i++) {
        for (int j = 0; b->words[i] && words[j]; j++) {
            if (*b->words[i] == *words[j] && string_equal(b->words[i], words[j])) {
                b->words[i] = NULL;
                return j;
            }
        }
    }
    return -1;
}

bool take(builder *b, const char *word) {
    return take_one_of(b, (const char *[]){word, NULL}) == 0;
}

value_type take_type(builder *b) {
    value_type type = TYPE_NONE;
    for (size_t i = 0; i < b->word_count && !type; i++)
        if (b->words[i] && (type = type_named(b->words[i])))
            b->words[i] = NULL;
    return type;
}

state_space take_space(builder *b) {
    state_space space = SPACE_GENERIC;
    for (size_t i = 0; i < b->word_count && !space; i++)
        if (b->words[i] && (space = space_named(b->words[i])))
            b->words[i] = NULL;
    return space;
}

rounding take_rounding(builder *b) {
    int found = take_one_of(b, (const char *[]){"rn", "rz", "rm", "rp", "rna", NULL});
    return (rounding)MAX(found, 0);
}

const ptx_operand *written(builder *b, size_t position) {
    b->is_lacking |= position >= b->statement->operand_count;
    return position < b->statement->operand_count ? &b->statement->operands[position] : &NOTHING;
}

size_t written_count(const ptx_operand *list) {
    return list->form == WRITTEN_LIST || list->form == WRITTEN_ADDRESS ? list->count : 1;
}

const ptx_operand *written_item(builder *b, const ptx_operand *list, size_t position) {
    b->is_lacking |= position >= written_count(list);
    if (position >= written_count(list))
        return &NOTHING;
    return list->items ? &list->items[position] : list;
}

int64_t written_integer(builder *b, size_t position) {
    const ptx_operand *number = written(b, position);
    b->is_lacking |= number->form != WRITTEN_INTEGER;
    return (int64_t)number->bits;
}

operand constant(builder *b, uint64_t value, int bits) {
    bool is_wide = bits > 32;
    value = is_wide ? value : (uint32_t)value;
    b->is_lacking |= bits > 64;
    uint64_t *known = number_map_place(&b->constants, key_of_pair(is_wide, value));
    if (!*known) {
        *known = b->out->constants.count + 1;
        ARRAY_PUSH(&b->out->constants, (uint32_t)value);
        if (is_wide)
            ARRAY_PUSH(&b->out->constants, (uint32_t)(value >> 32));
    }
    return (operand){(uint32_t)*known - 1, (uint8_t)bits, .area = AREA_CONSTANT};
}

operand new_register(builder *b, int bits) {
    operand fresh = {(uint32_t)b->register_rows.count, (uint8_t)bits, .area = AREA_REGISTER};
    ARRAY_PUSH(&b->register_rows, (uint8_t)MAX(operand_rows(fresh), 1));
    return fresh;
}

operand part_of(operand value, int part, int bits) {
    value.part = (uint8_t)(value.part + part);
    value.bits = (uint8_t)bits;
    return value;
}

uint32_t new_label(builder *b) {
    return b->label_count++;
}

instruction *emit(builder *b, run_kind run, const operand *results, size_t result_count,
                  const operand *sources, size_t source_count) {
    size_t room = result_count + MAX(source_count, MOST_LANEWISE_SOURCES);
    operand *all = arena_alloc(&b->scratch, room, sizeof(operand));
    for (size_t i = 0; i < result_count + source_count; i++) {
        all[i] = i < result_count ? results[i] : sources[i - result_count];
        b->is_lacking |= !all[i].bits;
    }
    b->is_lacking |= room > UINT16_MAX;
    ARRAY_PUSH(&b->out->code, (instruction){.run = run,
                                            .results = all,
                                            .sources = all + result_count,
                                            .result_count = (uint16_t)result_count,
                                            .source_count = (uint16_t)source_count,
                                            .guard = b->guard,
                                            .guard_flip = b->guard_flip,
                                            .place = b->place});
    return &b->out->code.items[b->out->code.count - 1];
}

void emit_label(builder *b, uint32_t label) {
    ARRAY_PUSH(&b->out->code, (instruction){.run = RUN_LABEL, .target = label, .place = b->place});
}

void emit_branch(builder *b, uint32_t label) {
    emit(b, RUN_BRANCH, NO_OPERANDS, NO_OPERANDS)->target = label;
}

static bool fits(const lanewise_operation *operation, const instruction *in) {
    bool ok = operand_rows(in->results[0]) == operation->result_rows;
    for (size_t i = 0; i < MOST_LANEWISE_SOURCES; i++)
        ok &=
            operation->source_rows[i] <= (i < in->source_count ? operand_rows(in->sources[i]) : 0);
    return ok && in->source_count <= MOST_LANEWISE_SOURCES;
}

instruction *compute(builder *b, operand result, const operand *sources, size_t source_count,
                     const char *format, ...) {
    char name[64];
    va_list args;
    va_start(args, format);
    vsnprintf(name, sizeof(name), format, args);
    va_end(args);
    const lanewise_operation *operation = lanewise_operation_named(name);
    instruction *in = emit(b, RUN_LANEWISE, &result, 1, sources, source_count);
    in->effect = EFFECT_NONE;
    b->is_lacking |= !operation || !fits(operation, in);
    if (operation) {
        in->compute = operation->compute;
        in->spread = operation->spread;
        in->steering = operation->steering;
    }
    /* A guard would make a step on the way live from the program's start. */
    if (result.area == AREA_REGISTER && result.slot >= b->first_temporary)
        in->guard = (operand){0};
    return in;
}

void emit_move(builder *b, operand result, operand source) {
    compute(b, result, OPERANDS(source), "move_%d", 32 * (int)operand_rows(result));
}

void emit_extension(builder *b, operand result, operand source, value_type type) {
    int bits = TYPES[type].bits;
    char sign = type_is_signed(type) ? 's' : 'u';
    if (result.bits <= bits) {
        emit_move(b, result, part_of(source, 0, result.bits));
        return;
    }
    source.bits = (uint8_t)bits;
    compute(b, result, OPERANDS(source), "extend_%c%d_to_%d", sign, bits, MAX(result.bits, 32));
}
