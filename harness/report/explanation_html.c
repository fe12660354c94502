#include "harness/report/explanation.h"

#include "base/embedded.h"
#include "base/printable.h"
#include "harness/report/explanation_words.h"
#include "harness/report/finding_words.h"

#include <inttypes.h>
#include <string.h>

static const char *const MEANINGS[LINE_COLUMNS] = {
    "the line's share of the estimated work", "instructions of a subgroup",
    "sectors of 32 bytes of global memory",   "the fewest sectors that could hold those bytes",
    "further turns that shared memory takes", "branches at which a subgroup's lanes parted",
    "atomic operations of single threads",    "sectors of private arrays in memory"};

typedef struct {
    const explanation *e;
    text *out;
    arena pool;
    short_text totals[LINE_COLUMNS]; /* a column without one is left out */
} sheet;

static void append_escaped(text *out, const char *string) {
    text printable = {0};
    printable_append(&printable, string, strlen(string), true);
    for (const char *c = text_string(&printable); *c; c++) {
        if (strchr("<>&\"#", *c))
            text_printf(out, "&#%d;", *c);
        else
            text_append_bytes(out, c, 1);
    }
    text_free(&printable);
}

static void element(text *out, const char *opening, const char *contents) {
    text_printf(out, "<%s>", opening);
    append_escaped(out, contents);
    text_printf(out, "</%.*s>", (int)strcspn(opening, " "), opening);
}

static void write_findings(sheet *s) {
    const explanation *e = s->e;
    for (size_t i = 0; i < e->findings.count; i++) {
        const waste_finding *found = &e->findings.items[i];
        const counted_line *line = found->culprits.items->line;
        text_printf(s->out, "<div class=\"card finding\"><span class=\"tag open\">%zu</span>",
                    i + 1);
        element(s->out, "p", finding_words(&s->pool, e, found));
        text_printf(s->out, "<p class=\"soft\">%s", finding_worth(&s->pool, e, found));
        if (line)
            text_printf(s->out, " <a href=\"#line%td\">Show the line</a>",
                        line - e->row->counts->lines.items);
        text_append(s->out, "</p></div>\n");
    }
}

static void write_paragraphs(sheet *s, string_list paragraphs) {
    FOR_EACH (paragraph, paragraphs)
        element(s->out, "p", paragraph);
}

/* The numbers of the findings that name the line, as tags. */
static const char *marks_of(sheet *s, const counted_line *line) {
    text marks = {0};
    for (size_t i = 0; line && i < s->e->findings.count; i++) {
        bool is_named = false;
        FOR_EACH (one, s->e->findings.items[i].culprits)
            is_named |= one.line == line;
        if (is_named)
            text_printf(&marks, "<span class=\"tag open\">%zu</span>", i + 1);
    }
    return text_finish(&marks, &s->pool);
}

static void write_line(sheet *s, const char *file, int64_t at, const counted_line *line) {
    const char *source = explanation_source(s->e, file, at), *marks = marks_of(s, line);
    short_text cells[LINE_COLUMNS] = {0};
    ptrdiff_t index = line ? line - s->e->row->counts->lines.items : 0;
    if (line) {
        line_cells(s->e, line, cells);
        text_printf(s->out, "<tr id=\"line%td\"%s style=\"--share:%.1f%%\">", index,
                    *marks ? " class=\"named\"" : "", 100 * s->e->line_shares[index]);
    } else {
        text_append(s->out, "<tr>");
    }
    for (size_t i = 0; i < LINE_COLUMNS; i++)
        if (*s->totals[i].text)
            element(s->out, "td", cells[i].text);
    text_printf(s->out, "<td>%s</td><td class=\"soft\">%" PRId64 "</td>", marks, at);
    element(s->out, "td class=\"code\"",
            source ? source
            : at   ? ""
                   : "(what the compiler gives no line)");
    text_append(s->out, "</tr>\n");
}

/* All lines that the file is known to have, and those that are counted beyond them. */
static void write_source(sheet *s, const source_listing *source) {
    const counted_line_list *lines = &s->e->row->counts->lines;
    int64_t next = 1, last = (int64_t)source->lines.count;
    element(s->out, "h2", source->file);
    text_append(s->out, "<div class=\"card scroll\"><table class=\"source\"><tr>");
    for (size_t i = 0; i < LINE_COLUMNS; i++)
        if (*s->totals[i].text)
            text_printf(s->out, "<th title=\"%s\">%s</th>", MEANINGS[i], LINE_HEADINGS[i]);
    text_append(s->out, "<th></th><th>line</th><th></th></tr>\n");
    for (const counted_line *line = lines->items; line < lines->items + lines->count; line++) {
        if (!string_equal(line->file, source->file))
            continue;
        for (; next < line->line && next <= last; next++)
            write_line(s, source->file, next, NULL);
        write_line(s, source->file, line->line, line);
        next = line->line + 1;
    }
    for (; next <= last; next++)
        write_line(s, source->file, next, NULL);
    text_append(s->out, "</table></div>\n");
}

static void write_legend(sheet *s) {
    text_append(s->out, "<ul class=\"soft\">");
    for (size_t i = 0; i < LINE_COLUMNS; i++)
        if (*s->totals[i].text)
            text_printf(s->out, "<li><b>%s</b>: %s; %s in all</li>", LINE_HEADINGS[i], MEANINGS[i],
                        s->totals[i].text);
    text_append(s->out, "</ul>\n");
}

static void write_profile(sheet *s) {
    measure_rows rows = explanation_measures(&s->pool, s->e);
    element(s->out, "h2", arena_format(&s->pool, "On the %s", s->e->profiled_device));
    text_append(s->out, "<div class=\"card\">");
    write_paragraphs(s, explanation_profiles(&s->pool, s->e));
    text_append(s->out, "<table class=\"measures\"><tr><th></th><th>simulator</th><th>ncu</th>"
                        "<th>difference</th></tr>");
    FOR_EACH (row, rows)
        text_printf(s->out, "<tr><th>%s</th><td>%s</td><td>%s</td><td>%s</td></tr>", row.name,
                    row.simulated.text, row.measured.text, row.difference.text);
    text_append(s->out, "</table></div>\n");
}

static void write_body(sheet *s) {
    const explanation *e = s->e;
    bool has_failed = result_failed(e->row);
    element(s->out, "h1", explanation_title(&s->pool, e));
    element(s->out, has_failed ? "p class=\"remark bad\"" : "p class=\"soft\"",
            explanation_verdict(&s->pool, e));
    if (has_failed && *e->row->detail)
        element(s->out, "pre", e->row->detail);
    if (e->row->counts) {
        line_cells(e, &e->row->counts->total, s->totals);
        element(s->out, "h2", "What costs most");
        write_findings(s);
        text_append(s->out, "<div class=\"card\">");
        write_paragraphs(s, explanation_summary(&s->pool, e));
        text_append(s->out, "</div>\n");
    }
    if (e->profiled_device)
        write_profile(s);
    FOR_EACH (source, e->sources)
        write_source(s, &source);
    write_legend(s);
}

void report_explanation_html(const explanation *e, text *out) {
    sheet s = {e, .out = out};
    const char *rest = embedded_find("harness/report/html/explanation.html")->data;
    for (const char *gap; (gap = strstr(rest, "{{")); rest = strstr(gap, "}}") + 2) {
        text_append_bytes(out, rest, (size_t)(gap - rest));
        if (string_starts_with(gap, "{{style}}"))
            text_append(out, embedded_find("harness/report/html/style.css")->data);
        else
            write_body(&s);
    }
    text_append(out, rest);
    arena_free(&s.pool);
}
