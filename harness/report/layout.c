#include "harness/report/layout.h"

#include "base/printable.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void layout_line(text *out, int indent, const char *format, ...) {
    char *paragraph = NULL;
    va_list args;
    va_start(args, format);
    int length = vasprintf(&paragraph, format, args);
    va_end(args);
    if (length < 0)
        return;
    int column = indent;
    text_printf(out, "%*s", indent, "");
    for (const char *word = paragraph; *word;) {
        size_t size = strcspn(word, " ,");
        size_t digits = word[size] == ',' ? strspn(word + size + 1, "0123456789") : 0;
        if (digits && word[size + 1 + digits] == ')') /* "stride(x,0)=8" is one word */
            size += 1 + strcspn(word + size + 1, " ,");
        size += word[size] == ',';
        if (column > indent + 2 && column + printable_columns(word, size) > PAGE_WIDTH) {
            layout_end_row(out);
            text_printf(out, "%*s", column = indent + 2, "");
        }
        size += strspn(word + size, " ");
        printable_append(out, word, size, false);
        column += printable_columns(word, size);
        word += size;
    }
    layout_end_row(out);
    free(paragraph);
}

void layout_beside(text *out, const char *label, const char *paragraph) {
    size_t start = out->length, width = strlen(label);
    layout_line(out, (int)width + 1, "%s", *paragraph ? paragraph : "-");
    memcpy(out->data + start, label, MIN(width, out->length - start));
}

void layout_verbatim(text *out, int indent, const char *lines, int most_lines) {
    int shown = 0;
    for (const char *line = lines; *line;) {
        size_t length = strcspn(line, "\n");
        if (length && shown++ < most_lines) {
            text_printf(out, "%*s", indent, "");
            printable_append(out, line, length, false);
            layout_end_row(out);
        }
        line += length + (line[length] != '\0');
    }
    if (shown > most_lines)
        text_printf(out, "%*s(%d more lines in --format json)\n", indent, "", shown - most_lines);
}

void layout_cell(text *out, const char *string, int width) {
    int room = abs(width), columns = printable_columns(string, strlen(string));
    if (columns > room) {
        text_append(out, "..");
        string = printable_skip(string, columns - (room - 2));
        columns = room;
    }
    text_printf(out, "%*s", width < 0 ? room - columns : 0, "");
    printable_append(out, string, strlen(string), false);
    text_printf(out, "%*s", width < 0 ? 0 : room - columns, "");
}

void layout_end_row(text *out) {
    while (out->length && out->data[out->length - 1] == ' ')
        out->length--;
    text_append(out, "\n");
}

static short_text scaled(double value, double step, const char *const *units, size_t count) {
    short_text out = {"-"};
    size_t unit = 0;
    for (; unit + 1 < count && value >= 999.5; unit++)
        value /= step;
    int decimals = value >= 99.95   ? 0
                   : value >= 9.995 ? 1
                   : value >= 0.1   ? 2
                   : value >= 0.01  ? 3
                                    : 4;
    if (isfinite(value))
        snprintf(out.text, sizeof(out.text), "%.*f%s", decimals, value, units[unit]);
    return out;
}

short_text format_time(double ns) {
    static const char *const UNITS[] = {" ns", " us", " ms", " s"};
    return scaled(ns, 1000, UNITS, COUNT_OF(UNITS));
}

short_text format_bytes(double bytes) {
    static const char *const UNITS[] = {" KiB", " MiB", " GiB", " TiB"};
    return scaled(bytes / 1024, 1024, UNITS, COUNT_OF(UNITS));
}

short_text format_ratio(double ratio) {
    static const char *const UNITS[] = {"x"};
    return scaled(ratio, 1, UNITS, COUNT_OF(UNITS));
}

short_text format_share(double share) {
    short_text out = {"-"};
    if (share >= 9.995)
        out = (short_text){">999%"};
    else if (isfinite(share))
        snprintf(out.text, sizeof(out.text), "%.*f%%", share < 0.0995, 100 * share);
    return out;
}

short_text format_flop_rate(double flops_a_ns) {
    static const char *const UNITS[] = {" GFLOP/s", " TFLOP/s"};
    return scaled(flops_a_ns, 1000, UNITS, COUNT_OF(UNITS));
}

short_text format_byte_rate(double bytes_a_ns) {
    static const char *const UNITS[] = {" GB/s"};
    return scaled(bytes_a_ns, 1, UNITS, COUNT_OF(UNITS));
}

short_text format_error(double error) {
    short_text out = {"-"};
    if (!isnan(error))
        snprintf(out.text, sizeof(out.text), error == 0 ? "0" : "%.1e", error);
    return out;
}

const char *format_change(arena *pool, double ratio, double low, double high) {
    return arena_format(pool, "%+.1f%% (%+.1f%% to %+.1f%%)", 100 * (ratio - 1), 100 * (low - 1),
                        100 * (high - 1));
}

const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}
