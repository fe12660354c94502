/* Text for a terminal of 100 columns. Control characters in what is given never reach it. */
#pragma once

#include "base/text.h"

enum { PAGE_WIDTH = 100 };

/* Appends one paragraph, wrapped at spaces and commas, with its later lines hanging. */
void layout_line(text *out, int indent, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* Appends a paragraph that wraps to the right of its label. */
void layout_beside(text *out, const char *label, const char *paragraph);
/* Appends lines as they are, for logs and commands; at most `most_lines` of them. */
void layout_verbatim(text *out, int indent, const char *lines, int most_lines);
/* Appends `string` in `width` columns: to the left, or to the right if `width` is negative. What
 * is too long loses its start. */
void layout_cell(text *out, const char *string, int width);
void layout_end_row(text *out);

typedef struct {
    char text[32];
} short_text;

/* Three significant digits with a unit; "-" for NAN. */
short_text format_time(double ns);
short_text format_bytes(double bytes);
short_text format_error(double error);
short_text format_ratio(double ratio);
short_text format_share(double share); /* "0.4%", "53%" */
short_text format_flop_rate(double flops_a_ns);
short_text format_byte_rate(double bytes_a_ns);
/* A ratio and its interval: "+6.0% (+4.1% to +7.9%)". */
const char *format_change(arena *pool, double ratio, double low, double high);
const char *plural(size_t count); /* "s" or "" */
