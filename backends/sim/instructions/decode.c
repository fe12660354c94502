#include "backends/sim/instructions/decode.h"

#include "backends/sim/instructions/library.h"
#include "backends/sim/machine/findings.h"
#include "backends/sim/program/work.h"

#include <string.h>

enum { LONGEST_NAME = 5 };

static bool lack(bank *b, const instruction *in, uint32_t lanes) {
    (void)lanes;
    return machine_lacks(b->of->machine, in, in->text);
}

void emit_lacking(builder *b, const char *what) {
    emit_on_bank(b, lack, NO_OPERANDS, NO_OPERANDS)->text = arena_string(&b->out->pool, what);
}

static void decode_unsupported(builder *b) {
    const char *what = written(b, 0)->name;
    emit_lacking(b, what ? what : "something");
}

static const opcode_row *row_named(const char *name, size_t length) {
    static const opcode_row OWN[] = {{"sim.unsupported", decode_unsupported}, {0}};
    static const opcode_row *const TABLES[] = {ARITHMETIC_OPCODES,
                                               BIT_OPCODES,
                                               COMPARISON_OPCODES,
                                               CONVERSION_OPCODES,
                                               MOVE_OPCODES,
                                               ACCESS_OPCODES,
                                               ATOMIC_OPCODES,
                                               CONTROL_OPCODES,
                                               WARP_OPCODES,
                                               SUBGROUP_OPCODES,
                                               COPY_OPCODES,
                                               GROUP_COPY_OPCODES,
                                               BULK_OPCODES,
                                               MATRIX_OPCODES,
                                               MATRIX_MOVE_OPCODES,
                                               WARPGROUP_OPCODES,
                                               MEMORY_BARRIER_OPCODES,
                                               SIMD_GROUP_OPCODES,
                                               OWN};
    static number_map index;
    for (size_t i = index.count ? COUNT_OF(TABLES) : 0; i < COUNT_OF(TABLES); i++)
        for (const opcode_row *next = TABLES[i]; next->name; next++)
            *number_map_place(&index, key_of_string(next->name)) = (uintptr_t)next;
    return (const opcode_row *)(uintptr_t)number_map_get(&index, key_of_text(name, length));
}

void decode_begin(builder *b, const ptx_statement *statement) {
    b->statement = statement;
    b->first_temporary = (uint32_t)b->register_rows.count;
    b->is_lacking = false;
    b->unknown_name = NULL;
    b->guard = (operand){0};
    b->guard_flip = 0;
    if (statement->guard) {
        ptx_operand plain = *statement->guard;
        plain.is_negated = false;
        b->guard = source_of(b, &plain, TYPE_PRED);
        b->guard_flip = statement->guard->is_negated ? UINT32_MAX : 0;
    }
    string_copy(b->opcode, sizeof(b->opcode), statement->opcode);
    b->word_count = 0;
    for (char *dot = b->opcode; b->word_count < MOST_MODIFIERS && (dot = strchr(dot, '.'));) {
        *dot++ = '\0';
        b->words[b->word_count++] = dot;
    }
}

static const opcode_row *take_row(builder *b) {
    for (size_t count = MIN(b->word_count + 1, LONGEST_NAME); count--;) {
        const char *last = count ? b->words[count - 1] : b->opcode;
        const opcode_row *found =
            row_named(b->statement->opcode, (size_t)(last - b->opcode) + strlen(last));
        if (found) {
            memset(b->words, 0, count * sizeof(*b->words));
            return found;
        }
    }
    return NULL;
}

void decode_statement(builder *b) {
    size_t first = b->out->code.count;
    const opcode_row *found = take_row(b);
    if (found) {
        b->name = found->name;
        found->decode(b);
    }
    for (size_t i = 0; i < b->word_count; i++)
        b->is_lacking |= b->words[i] != NULL;
    if (b->out->code.count > first)
        b->out->code.items[first].work = work_of_statement(b->statement);
    if (found && !b->is_lacking)
        return;
    b->out->code.count = first;
    emit_lacking(b, arena_format(&b->scratch, "the instruction %s%s%s", b->statement->opcode,
                                 b->unknown_name ? " with " : "",
                                 b->unknown_name ? b->unknown_name : ""));
}

void decode_library_call(builder *b, const char *name, const ptx_operand *results,
                         const ptx_operand *args) {
    size_t first = b->out->code.count;
    if (args && library_decode(b, name, results, args) && !b->is_lacking)
        return;
    b->out->code.count = first;
    emit_lacking(b, arena_format(&b->scratch, "the function %s", name));
}
