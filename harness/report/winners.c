#include "harness/report/winners.h"

#include "base/printable.h"
#include "harness/report/layout.h"

#include <string.h>

static void append_block(const json_t *row, text *out) {
    text heading = {0};
    text_printf(&heading, "%s on %s (%s), %s %s: %s", json_get_text(row, "kernel"),
                json_get_text(row, "device_name"), json_get_text(row, "backend"),
                json_get_text(row, "dtype"), json_get_text(row, "shape"),
                format_time(json_get_number(row, "median_ns")).text);
    text_append(out, out->length ? "\n// " : "// ");
    printable_append(out, heading.data, heading.length, false);
    text_append(out, "\n");
    text_free(&heading);
    const json_t *words = json_object_get(row, "overrides");
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = json_string_value(json_array_get(words, i));
        const char *equals = strchrnul(word ? word : (word = ""), '=');
        text_printf(out, "#define %.*s ", (int)(equals - word), word);
        printable_append(out, *equals ? equals + 1 : "1", *equals ? strlen(equals + 1) : 1, false);
        text_append(out, "\n");
    }
}

void report_winners_defines(const json_t *found, text *out) {
    for (size_t i = 0; i < json_array_size(found); i++)
        append_block(json_array_get(found, i), out);
}
