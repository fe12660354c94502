#include "harness/report/report.h"

#include <ctype.h>
#include <string.h>

/* These characters occur only inside strings, where an escape means the same. */
void report_inert_json(const json_t *value, size_t flags, text *out) {
    text plain = {0};
    json_append(&plain, value, flags | JSON_ENSURE_ASCII);
    for (const char *rest = text_string(&plain); *rest;) {
        size_t length = strcspn(rest, "<#\x7F");
        text_append_bytes(out, rest, length);
        rest += length;
        bool opens_tag = *rest == '<' && (strchr("/!", rest[1]) || isalpha((unsigned char)rest[1]));
        bool is_inert = *rest == '#' ? rest[1] != '[' : *rest == '<' && !opens_tag;
        if (*rest)
            text_printf(out, is_inert ? "%c" : "\\u%04X", *rest++);
    }
    text_free(&plain);
}

void report_json_value(const json_t *value, text *out) {
    report_inert_json(value, JSON_INDENT(1), out);
    text_append(out, "\n");
}

void report_json_member(const char *name, json_t *value, text *out) {
    json_t *object = json_pack("{so}", name, value);
    report_json_value(object, out);
    json_decref(object);
}

void report_json(const json_t *document, const report_style *style, text *out) {
    (void)style;
    report_json_value(document, out);
}
