#include "base/printable.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The length of the character at the start, or 0 if it is not valid UTF-8. */
static size_t decode(const unsigned char *bytes, size_t length, uint32_t *code) {
    static const uint32_t LEAST[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = bytes[0] < 0x80   ? 1
                  : bytes[0] < 0xC0 ? 0
                  : bytes[0] < 0xE0 ? 2
                  : bytes[0] < 0xF0 ? 3
                  : bytes[0] < 0xF8 ? 4
                                    : 0;
    if (!size || size > length)
        return 0;
    *code = size == 1 ? bytes[0] : bytes[0] & 0x7FU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3F);
    }
    bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < LEAST[size] || *code > 0x10FFFF || is_surrogate ? 0 : size;
}

static bool is_printable(uint32_t code) {
    bool controls = code < ' ' || (code >= 0x7F && code < 0xA0);
    bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return !controls && !reorders && code != 0xFFFE && code != 0xFFFF; /* XML forbids those two */
}

void printable_append(text *out, const char *string, size_t length, bool keep_lines) {
    size_t start = 0; /* of what is fine, and not yet appended */
    for (size_t i = 0; i < length;) {
        uint32_t code = 0;
        size_t size = decode((const unsigned char *)string + i, length - i, &code);
        bool is_space = size && (code == '\t' || code == '\n');
        if ((size && is_printable(code)) || (is_space && keep_lines)) {
            i += size;
            continue;
        }
        text_append_bytes(out, string + start, i - start);
        text_append(out, is_space ? " " : "?");
        start = i += MAX(size, 1);
    }
    text_append_bytes(out, string + start, length - start);
}

bool actions_are_running(void) {
    const char *value = getenv("GITHUB_ACTIONS");
    return value && string_equal(value, "true");
}

void actions_defuse_commands(text *lines) {
    text out = {0};
    bool at_start = true; /* after nothing but what may be white space, of any script */
    for (const char *c = text_string(lines); *c; c++) {
        text_append_bytes(&out, c, 1);
        if ((at_start && string_starts_with(c, "::")) || string_starts_with(c, "##["))
            text_append(&out, " ");
        at_start = *c == '\n' || (at_start && (*c == ' ' || *c == '\t' || *c & 0x80));
    }
    text_free(lines);
    *lines = out;
}

void printable_print(FILE *stream, const char *lines) {
    text out = {0};
    printable_append(&out, lines, strlen(lines), true);
    if (actions_are_running())
        actions_defuse_commands(&out);
    fputs(text_string(&out), stream);
    text_free(&out);
}
