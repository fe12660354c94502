#include "harness/report/page.h"

#include <string.h>

static const char GREEN[] = "32", YELLOW[] = "33", RED[] = "1;31", BOLD[] = "1";

static void append_coloured(page *p, const char *colour, const char *word, int width) {
    if (p->style->colour)
        text_printf(p->out, "\033[%sm", colour);
    layout_cell(p->out, word, width);
    if (p->style->colour)
        text_append(p->out, "\033[0m");
}

void page_status(page *p, result_status status, const char *word, int width) {
    append_coloured(p,
                    status == STATUS_PASS   ? GREEN
                    : status == STATUS_SKIP ? YELLOW
                                            : RED,
                    word, width);
}

void page_verdict(page *p, verdict_kind verdict, int padding) {
    const char *word = VERDICT_NAMES[verdict];
    append_coloured(p,
                    verdict_is_good(verdict)  ? GREEN
                    : verdict == VERDICT_SKIP ? YELLOW
                                              : RED,
                    word, (int)strlen(word) + padding);
}

void page_bold_cell(page *p, const char *words, int width) {
    append_coloured(p, BOLD, words, width);
}

void page_verdict_line(page *p, verdict_kind verdict, const char *rest) {
    enum { PADDING = 2 };
    int width = (int)strlen(VERDICT_NAMES[verdict]) + PADDING;
    text line = {0};
    layout_line(&line, width, "%s", rest);
    page_verdict(p, verdict, PADDING);
    text_append(p->out, text_string(&line) + width);
    text_free(&line);
}

void page_lines(page *p, int indent, const char *prefix, string_list lines) {
    FOR_EACH (line, lines)
        layout_line(p->out, indent, "%s%s", prefix, line);
}
