#include "base/printable.h"

#include <iconv.h>
#include <stdlib.h>
#include <string.h>

static iconv_t open_decoder(void) {
    return iconv_open("WCHAR_T", "UTF-8");
}

/* The length of the character at the start. A stray byte counts as one, and gives the code 0. */
static size_t decode(iconv_t decoder, const char *bytes, size_t length, wchar_t *code) {
    char *in = (char *)bytes, *out = (char *)code;
    size_t room = sizeof(*code);
    *code = 0;
    iconv(decoder, &in, &length, &out, &room); /* it stops when that room is full */
    return MAX((size_t)(in - bytes), 1);
}

static bool is_printable(wchar_t code) {
    bool controls = code < ' ' || (code >= 0x7F && code < 0xA0);
    bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    bool xml_forbids = code == 0xFFFE || code == 0xFFFF || code > 0x10FFFF;
    return !controls && !reorders && !xml_forbids;
}

void printable_append(text *out, const char *string, size_t length, bool keep_lines) {
    iconv_t decoder = open_decoder();
    size_t start = 0; /* of what is fine, and not yet appended */
    for (size_t i = 0; i < length;) {
        wchar_t code;
        size_t size = decode(decoder, string + i, length - i, &code);
        bool is_space = code == '\t' || code == '\n';
        if (is_printable(code) || (is_space && keep_lines)) {
            i += size;
            continue;
        }
        text_append_bytes(out, string + start, i - start);
        text_append(out, is_space ? " " : "?");
        start = i += size;
    }
    text_append_bytes(out, string + start, length - start);
    iconv_close(decoder);
}

int printable_columns(const char *string, size_t length) {
    iconv_t decoder = open_decoder();
    int columns = 0;
    wchar_t code;
    for (size_t i = 0; i < length; columns++)
        i += decode(decoder, string + i, length - i, &code);
    iconv_close(decoder);
    return columns;
}

const char *printable_skip(const char *string, int columns) {
    iconv_t decoder = open_decoder();
    wchar_t code;
    for (const char *end = string + strlen(string); columns > 0 && string < end; columns--)
        string += decode(decoder, string, (size_t)(end - string), &code);
    iconv_close(decoder);
    return string;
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
