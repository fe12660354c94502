#include "harness/report/page.h"

#include "harness/report/overview_words.h"

#include <string.h>

enum { WIDEST_OP = 24, GAP = 2 };

static int column_width(const overview_table *table, size_t column) {
    size_t width = strlen(table->headings.items[column]);
    FOR_EACH (cells, table->rows)
        width = MAX(width, strlen(cells.items[column]));
    return (int)(column ? width : MIN(width, WIDEST_OP));
}

/* The op, and the cells from `first` to before `end`. */
static void print_cells(page *p, const int *widths, string_list cells, size_t first, size_t end) {
    for (size_t i = 0; i < end; i = i ? i + 1 : first) {
        text_printf(p->out, "%*s", GAP, "");
        layout_cell(p->out, cells.items[i], widths[i]);
    }
    layout_end_row(p->out);
}

/* Columns that do not fit go into a further table. */
static void print_table(page *p, const overview_table *table) {
    size_t count = table->headings.count;
    int *widths = arena_alloc(&p->pool, count, sizeof(int));
    for (size_t i = 0; i < count; i++)
        widths[i] = column_width(table, i);
    for (size_t first = 1, end = 1; first < count; first = end) {
        int used = GAP + widths[0] + GAP + widths[end++];
        for (; end < count && (used += GAP + widths[end]) <= PAGE_WIDTH; end++)
            continue;
        if (first > 1)
            text_append(p->out, "\n");
        print_cells(p, widths, table->headings, first, end);
        FOR_EACH (cells, table->rows)
            print_cells(p, widths, cells, first, end);
    }
}

void page_overview(page *p) {
    run_overview all = overview_of(&p->pool, p->run);
    overview_table table = overview_tabulate(&p->pool, p->run, &all);
    const char *headline = overview_headline(&p->pool, &all);
    if (!table.rows.count)
        return;
    layout_line(p->out, 0, "%s", table.caption);
    print_table(p, &table);
    page_lines(p, 2, "", table.legend);
    if (*headline && all.rows.count > 1)
        layout_line(p->out, 0, "%s", headline);
    text_append(p->out, "\n");
}
