#include "harness/report/report.h"

void report_json_value(const json_t *value, text *out) {
    json_append(out, value, JSON_INDENT(1));
    text_append(out, "\n");
}

void report_json(const json_t *document, const report_style *style, text *out) {
    (void)style;
    report_json_value(document, out);
}
