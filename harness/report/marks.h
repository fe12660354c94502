/* The letters that qualify a time, and their legend. */
#pragma once

#include "harness/model/run.h"
#include "harness/report/layout.h"

typedef struct {
    const char *letter, *meaning;
} time_mark;

enum { MARK_COUNT = 6 };
extern const time_mark MARKS[MARK_COUNT];

/* A bit for each of MARKS; none for a result without a time. */
unsigned marks_of(const stored_result *row);
short_text marks_letters(unsigned marks);
/* In the unit of the peak that binds. */
short_text marks_rate(const stored_result *row);
/* "53% mem": the share of the peak that binds. */
short_text marks_limit(const stored_result *row);
/* Lines that explain the columns of `rows` and `marks`; none if nothing was timed. */
string_list marks_legend(arena *pool, result_list rows, unsigned marks);
