/* What every format says of the overview. All that these give lives in `pool`. */
#pragma once

#include "harness/analysis/overview.h"

/* "2.10x slower", "1.30x faster" or "as fast", of a ratio of times. */
const char *overview_gap_text(arena *pool, double ratio);
/* "fastest", or the cell's gap, with a ? if that is within the noise; "" if it has none. */
const char *overview_speed_text(arena *pool, const overview_row *row, const overview_cell *cell);
/* Which device leads for which ops, and by how much; "" unless two can be compared. */
const char *overview_headline(arena *pool, const run_overview *all);

enum { FIRST_DEVICE_COLUMN = 2 };

/* The overview as plain text. A row has a cell for each heading, and the first names its op. */
typedef struct {
    const char *caption;
    string_list headings, legend;
    ARRAY(string_list) rows; /* none if there is only one case, whose own table says it all */
} overview_table;

overview_table overview_tabulate(arena *pool, const stored_run *run, const run_overview *all);
