#include "harness/report/report.h"

static int append(const char *bytes, size_t length, void *out) {
    text_append_bytes(out, bytes, length);
    return 0;
}

void report_json_value(const json_t *value, text *out) {
    json_dump_callback(value, append, out, JSON_INDENT(1));
    text_append(out, "\n");
}

void report_json(const json_t *document, const report_style *style, text *out) {
    (void)style;
    report_json_value(document, out);
}
