/* Steps as the text of a PTX module. */
#include "backends/sim/spirv/code.h"

#include <inttypes.h>
#include <string.h>

static const struct {
    const char *type, *prefix;
} BANKS[BANK_COUNT] = {{"pred", "%p"}, {"b32", "%r"}, {"b64", "%rd"}};

static void list_operand(scalar operand, text *out) {
    if (!operand.is_constant)
        text_printf(out, "%s%" PRIu64, BANKS[bank_of(operand.type)].prefix, operand.bits);
    else if (operand.type == AS_F32)
        text_printf(out, "0f%08" PRIX64, operand.bits);
    else if (operand.type == AS_F64)
        text_printf(out, "0d%016" PRIX64, operand.bits);
    else
        text_printf(out, "%" PRId64,
                    bits_of(operand.type) == 64 ? (int64_t)operand.bits : (int32_t)operand.bits);
}

static void list_instruction(const code_step *step, text *out) {
    const char *rest = step->pattern;
    int next = 0;
    text_append(out, "\t");
    while (*rest) {
        size_t plain = strcspn(rest, "$#");
        text_append_bytes(out, rest, plain);
        rest += plain;
        if (*rest == '$')
            list_operand(step->operands[next++], out);
        else if (*rest == '#')
            text_append(out, bits_of(step->operands[step->result_count].type) == 64 ? "64" : "32");
        rest += *rest != '\0';
    }
    for (int i = next; i < step->count; i++) {
        text_append(out, i ? ", " : " ");
        list_operand(step->operands[i], out);
    }
    text_append(out, ";\n");
}

static void list_step(const code_step *step, text *out) {
    if (step->kind == STEP_LABEL)
        text_printf(out, "L%u:\n", step->label);
    else if (step->kind == STEP_JUMP)
        text_printf(out, "\tbra L%u;\n", step->label);
    else if (is_jump(step))
        text_printf(out, "\t@%s%%p%" PRIu64 " bra L%u;\n", step->kind == STEP_JUMP_IF ? "" : "!",
                    step->operands[0].bits, step->label);
    else
        list_instruction(step, out);
}

/* `inlined_at` means the latest .loc with those numbers. The column holds the depth, which tells a
 * call from a function in the same line. */
static void list_place(const ptx_code *code, uint32_t number, uint32_t listed_caller, text *out) {
    const code_place *place = &code->places.items[number - 1];
    if (place->caller && place->caller != listed_caller)
        list_place(code, place->caller, 0, out);
    text_printf(out, "\t.loc %u %u %u", place->file, place->line, place->depth);
    if (place->caller) {
        const code_place *call = &code->places.items[place->caller - 1];
        text_printf(out, ", function_name inlined, inlined_at %u %u %u", call->file, call->line,
                    call->depth);
    }
    text_append(out, "\n");
}

static void list_files(const ptx_code *code, text *out) {
    for (size_t i = 0; i < code->files.count; i++) {
        text_printf(out, ".file %zu \"", i + 1);
        for (const char *at = code->files.items[i]; *at; at++)
            text_printf(out, strchr("\"\\", *at) ? "\\%c" : "%c", *at == '\n' ? ' ' : *at);
        text_append(out, "\"\n");
    }
    text_append(out, ".section .debug_str\n{\ninlined:\n.b8 0\n}\n");
}

void code_list(const ptx_code *code, const char *symbol, text *out) {
    text_printf(out,
                ".version 8.0\n.target sm_90\n.address_size 64\n\n%s\n.visible .entry %s(%s)\n{\n"
                "\t.reg .b16 %%half<2>;\n",
                text_string(&code->globals), symbol, text_string(&code->parameters));
    for (int bank = 0; bank < BANK_COUNT; bank++)
        text_printf(out, "\t.reg .%s %s<%u>;\n", BANKS[bank].type, BANKS[bank].prefix,
                    code->last_register + 1);
    text_append(out, text_string(&code->locals));
    uint32_t place = 0;
    for (size_t at = 0; at < code->steps.count; at++) {
        const code_step *step = &code->steps.items[at];
        if (step->kind == STEP_GONE)
            continue;
        if (step->place && step->place != place && step->kind != STEP_LABEL) {
            list_place(code, step->place, place ? code->places.items[place - 1].caller : 0, out);
            place = step->place;
        }
        list_step(step, out);
    }
    text_append(out, "}\n");
    list_files(code, out);
}
