#include "harness/report/markup.h"

#include "base/printable.h"
#include "harness/model/result_names.h"
#include "harness/report/failure_words.h"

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

void markup_block(text *out, const char *syntax, const char *lines) {
    text plain = printable_start(
        lines, string_equal(syntax, "sh") ? MOST_COMMAND_BYTES : MOST_BLOCK_BYTES, true);
    append_fence(out, &plain, 3);
    text_printf(out, "%s\n%s%s", syntax, text_string(&plain),
                string_ends_with(text_string(&plain), "\n") ? "" : "\n");
    append_fence(out, &plain, 3);
    text_append(out, "\n\n");
    text_free(&plain);
}

void markup_list(text *out, const char *heading, string_list list) {
    text lines = {0};
    FOR_EACH (line, list)
        text_printf(&lines, "%s\n", line);
    if (lines.length && *heading)
        text_printf(out, "### %s\n\n", heading);
    if (lines.length)
        markup_block(out, "text", lines.data);
    text_free(&lines);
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

const char *markup_icon(verdict_kind verdict) {
    if (verdict == VERDICT_FAIL || verdict == VERDICT_SLOWER)
        return "❌";
    return verdict_is_good(verdict) ? "✅" : "⚠️";
}

static void append_map(text *out, arena *pool, const stored_result *row) {
    text lines = {0};
    if (!row->error_map.cells.count)
        return;
    text_printf(&lines, "%s\n", result_case(pool, row));
    failure_draw_map(&row->error_map, &lines);
    markup_open_details(out, "Where the output is wrong", false);
    markup_block(out, "text", lines.data);
    markup_close_details(out);
    text_free(&lines);
}

static void append_failure(text *out, arena *pool, const failure_group *failure) {
    const stored_result *row = failure->example;
    text lines = {0};
    text_append(out, "#### ");
    markup_code(out, row->kernel);
    text_append(out, " on ");
    markup_code(out, result_place(pool, row));
    text_append(out, "\n\n");
    text_printf(&lines, "%s: %s\n", STATUS_NAMES[row->status], failure_extent(pool, failure));
    failure_describe(failure, &lines);
    markup_block(out, "text", lines.data);
    markup_block(out, "sh", failure_command(pool, failure));
    append_map(out, pool, failure->widest);
    text_free(&lines);
}

void markup_failures(text *out, const char *heading, result_list rows) {
    arena pool = {0};
    failure_list failures = failures_group(&pool, rows);
    size_t shown = 0;
    if (failures.count)
        text_printf(out, "### %s\n\n", heading);
    for (; shown < failures.count && out->length < MARKUP_BUDGET / 2; shown++)
        append_failure(out, &pool, &failures.items[shown]);
    markup_omitted(out, shown, failures.count);
    arena_free(&pool);
}
