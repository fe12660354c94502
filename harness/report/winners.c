#include "harness/report/winners.h"

#include "base/printable.h"
#include "harness/report/layout.h"
#include "harness/report/report.h"
#include "harness/store/record_json.h"

#include <string.h>

static void append_block(const stored_winner *row, text *out) {
    text heading = {0};
    text_printf(&heading, "%s on %s (%s), %s %s: %s", row->kernel, row->device_name, row->backend,
                row->dtype, row->shape, format_time(row->median_ns).text);
    text_append(out, out->length ? "\n// " : "// ");
    printable_append(out, heading.data, heading.length, false);
    text_append(out, "\n");
    text_free(&heading);
    FOR_EACH (word, row->overrides) {
        const char *equals = strchrnul(word, '=');
        text_printf(out, "#define %.*s ", (int)(equals - word), word);
        printable_append(out, *equals ? equals + 1 : "1", *equals ? strlen(equals + 1) : 1, false);
        text_append(out, "\n");
    }
}

void report_winners_defines(const winner_list *found, text *out) {
    FOR_EACH (row, *found)
        append_block(row, out);
}

void report_winners_json(const winner_list *found, text *out) {
    json_t *all = json_array();
    FOR_EACH (row, *found)
        json_array_append_new(all, record_json(&WINNER_TYPE, row));
    report_json_member("winners", all, out);
}
