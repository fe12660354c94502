#include "harness/report/markup.h"

#include "base/printable.h"
#include "harness/report/diagnoses.h"

#include <string.h>

enum { MOST_SPAN_BYTES = 400, MOST_BLOCK_BYTES = 3000, MOST_COMMAND_BYTES = 8000 };

static text printable_start(const char *string, size_t most_bytes, bool keep_lines) {
    size_t length = strnlen(string, most_bytes);
    text plain = {0};
    while (length && (string[length] & 0xC0) == 0x80)
        length--;
    printable_append(&plain, string, length, keep_lines);
    text_append(&plain, string[length] ? " ..." : "");
    return plain;
}

/* More backticks than the contents have in a row. */
static void append_fence(text *out, const text *contents, size_t least) {
    for (const char *c = text_string(contents); *c; c++)
        least = MAX(least, strspn(c, "`") + 1);
    while (least--)
        text_append(out, "`");
}

static void append_span(text *out, const char *string, bool in_table) {
    if (!*string)
        return;
    text plain = printable_start(string, MOST_SPAN_BYTES, false);
    const char *padding = strchr(text_string(&plain), '`') ? " " : "";
    append_fence(out, &plain, 1);
    text_append(out, padding);
    for (const char *c = text_string(&plain); *c; c++)
        text_printf(out, in_table && *c == '|' ? "\\%c" : "%c", *c);
    text_append(out, padding);
    append_fence(out, &plain, 1);
    text_free(&plain);
}

void markup_code(text *out, const char *string) {
    append_span(out, string, false);
}

void markup_code_cell(text *out, const char *string) {
    text_append(out, "| ");
    append_span(out, string, true);
    text_append(out, " ");
}

void markup_block(text *out, const char *language, const char *lines) {
    text plain = printable_start(
        lines, string_equal(language, "sh") ? MOST_COMMAND_BYTES : MOST_BLOCK_BYTES, true);
    append_fence(out, &plain, 3);
    text_printf(out, "%s\n%s%s", language, text_string(&plain),
                string_ends_with(text_string(&plain), "\n") ? "" : "\n");
    append_fence(out, &plain, 3);
    text_append(out, "\n\n");
    text_free(&plain);
}

void markup_list(text *out, const char *heading, json_t *list) {
    text lines = {0};
    for (size_t i = 0; i < json_array_size(list); i++)
        text_printf(&lines, "%s\n", json_string_value(json_array_get(list, i)));
    if (lines.length && *heading)
        text_printf(out, "### %s\n\n", heading);
    if (lines.length)
        markup_block(out, "text", lines.data);
    text_free(&lines);
    json_decref(list);
}

void markup_open_details(text *out, const char *summary, bool open) {
    text_printf(out, "<details%s><summary>%s</summary>\n\n", open ? " open" : "", summary);
}

void markup_close_details(text *out) {
    text_append(out, "</details>\n\n");
}

void markup_omitted(text *out, size_t shown, size_t count) {
    if (shown < count)
        text_printf(out, "%zu more are in `--format html`.\n\n", count - shown);
}

const char *markup_icon(const char *verdict) {
    return string_equal(verdict, "FAIL") || string_equal(verdict, "SLOWER") ? "❌"
           : string_equal(verdict, "PASS") || string_equal(verdict, "COMPILED") ||
                   string_equal(verdict, "TUNED")
               ? "✅"
               : "⚠️";
}

static void append_map(text *out, const json_t *example) {
    text lines = {0};
    if (!json_is_object(json_object_get(example, "map")))
        return;
    text_printf(&lines, "%s\n", json_get_text(example, "case"));
    failure_draw_map(json_object_get(example, "map"), &lines);
    markup_open_details(out, "Where the output is wrong", false);
    markup_block(out, "text", lines.data);
    markup_close_details(out);
    text_free(&lines);
}

static void append_failure(text *out, const json_t *failure) {
    const json_t *widest = json_object_get(failure, "widest");
    text lines = {0};
    text_append(out, "#### ");
    markup_code(out, json_get_text(failure, "kernel"));
    text_append(out, " on ");
    markup_code(out, json_get_text(failure, "place"));
    text_append(out, "\n\n");
    text_printf(&lines, "%s: %s\n", json_get_text(failure, "status"),
                json_get_text(failure, "extent"));
    failure_describe(failure, &lines);
    markup_block(out, "text", lines.data);
    markup_block(out, "sh", json_get_text(failure, "command"));
    append_map(out, widest ? widest : failure);
    text_free(&lines);
}

void markup_failures(text *out, const char *heading, json_t *failures) {
    size_t shown = 0, count = json_array_size(failures);
    if (count)
        text_printf(out, "### %s\n\n", heading);
    for (; shown < count && out->length < MARKUP_BUDGET / 2; shown++)
        append_failure(out, json_array_get(failures, shown));
    markup_omitted(out, shown, count);
    json_decref(failures);
}
