#include "backends/sim/instructions/library.h"

#include "backends/sim/arithmetic/formats.h"
#include "backends/sim/machine/findings.h"
#include "backends/sim/machine/memory.h"

#include <stdio.h>

enum { LONGEST_STRING = 4096, MOST_PRINTED = 1 << 20 };

typedef struct {
    bank *on;
    const instruction *in;
    uint64_t lane;
} caller;

/* Printing an undefined value is no fault. */
static bool read_value(const caller *who, uint64_t address, uint32_t bytes, uint64_t *value) {
    static const row ZEROS;
    memory_request request = {who->on,
                              who->in,
                              ACCESS_READ,
                              .low = &ZEROS,
                              .high = &ZEROS,
                              .offset = (int64_t)address,
                              .lanes = 1U << who->lane,
                              .bytes = bytes,
                              .align = 1,
                              .actor = EACH_LANE};
    payload data;
    if (!memory_read(&request, &data))
        return false;
    *value = data.words[0].lane[who->lane] |
             (bytes > 4 ? (uint64_t)data.words[1].lane[who->lane] << 32 : 0);
    return true;
}

static bool read_string(const caller *who, uint64_t address, text *out) {
    for (uint64_t letter = 1; address && out->length < LONGEST_STRING; address++) {
        if (!read_value(who, address, 1, &letter))
            return false;
        if (!letter)
            break;
        text_append_bytes(out, &(char){(char)letter}, 1);
    }
    return true;
}

static bool next_argument(const caller *who, uint64_t *cursor, uint32_t bytes, uint64_t *value) {
    *cursor = ROUND_UP(*cursor, bytes) + bytes;
    return read_value(who, *cursor - bytes, bytes, value);
}

/* `format` is at a percent sign, and is moved past its conversion. */
static bool print_one(const caller *who, const char **format, uint64_t *cursor, text *out) {
    int head = 1 + (int)strspn(*format + 1, "-+ #0123456789.");
    size_t modifiers = strspn(*format + head, "hlzjt");
    char kind = (*format)[(size_t)head + modifiers], own[32];
    bool is_real = kind && strchr("aAeEfFgG", kind), is_integer = kind && strchr("diouxX", kind);
    bool is_long = is_real || kind == 's' || kind == 'p' || (modifiers && (*format)[head] != 'h');
    snprintf(own, sizeof(own), "%.*s%s%c", head < 8 ? head : 1, *format, is_integer ? "ll" : "",
             kind);
    *format += (size_t)head + modifiers + (kind != 0);
    uint64_t value = 0;
    text string = {0};
    if (!is_real && !is_integer && kind != 'c' && kind != 's' && kind != 'p') {
        text_append(out, "%");
        return true;
    }
    bool ok = next_argument(who, cursor, is_long ? 8 : 4, &value) &&
              (kind != 's' || read_string(who, value, &string));
    if (is_real)
        text_printf(out, own, double_of_bits(value));
    else if (is_integer)
        text_printf(out, own,
                    !is_long && strchr("di", kind) ? (long long)(int32_t)value : (long long)value);
    else if (kind == 's')
        text_printf(out, own, text_string(&string));
    else
        text_printf(out, kind == 'c' ? "%c" : "0x%x", (unsigned)value);
    text_free(&string);
    return ok;
}

static bool print(bank *b, const instruction *in, uint32_t lanes) {
    text *out = &b->of->machine->printed, format = {0};
    bool ok = true;
    FOR_EACH_SET (lane, out->length < MOST_PRINTED ? lanes : 0) {
        caller who = {b, in, lane};
        uint64_t cursor = lane_value(b, in->sources[1], lane);
        text_clear(&format);
        ok = ok && read_string(&who, lane_value(b, in->sources[0], lane), &format);
        for (const char *at = text_string(&format); ok && *at;) {
            if (*at == '%')
                ok = print_one(&who, &at, &cursor, out);
            else
                text_append_bytes(out, at++, 1);
        }
    }
    text_free(&format);
    return ok;
}

static bool fail_assertion(bank *b, const instruction *in, uint32_t lanes) {
    caller who = {b, in, (uint64_t)first_lane(lanes)};
    text condition = {0};
    if (read_string(&who, lane_value(b, in->sources[0], who.lane), &condition))
        machine_fault(b->of->machine, HAZARD_TRAP, in, "the assertion `%s` fails in %s",
                      text_string(&condition), lane_phrase(b, who.lane).text);
    text_free(&condition);
    return false;
}

static operand passed(builder *b, const ptx_operand *list, size_t position, value_type type) {
    const ptx_operand *given = written_item(b, list, position);
    if (!given->variable || given->variable->space != SPACE_PARAM)
        return source_of(b, given, type);
    private_place place = private_place_of(b, given);
    b->is_lacking |= !place.is_known || place.offset != place.first ||
                     given->variable->bytes * 8 < (size_t)TYPES[type].bits;
    return private_word(place.offset, TYPES[type].bits);
}

bool library_decode(builder *b, const char *name, const ptx_operand *results,
                    const ptx_operand *args) {
    if (string_equal(name, "__assertfail")) {
        emit_on_bank(b, fail_assertion, NO_OPERANDS, OPERANDS(passed(b, args, 0, TYPE_U64)));
        return true;
    }
    if (!string_equal(name, "vprintf"))
        return false;
    emit_on_bank(b, print, NO_OPERANDS,
                 OPERANDS(passed(b, args, 0, TYPE_U64), passed(b, args, 1, TYPE_U64)));
    if (results && written_item(b, results, 0)->variable)
        emit_move(b, passed(b, results, 0, TYPE_U32), constant(b, 0, 32));
    return true;
}
