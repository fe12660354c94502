/* The letters that qualify a time, and their legend. */
#pragma once

#include "harness/report/layout.h"
#include "harness/report/report.h"

/* A set of bits; none for a result without a time. */
unsigned marks_of(const json_t *row);
short_text marks_letters(unsigned marks);
/* "53% mem": the share of the peak that binds. */
short_text marks_limit(const json_t *row);
/* New texts that explain the columns of `rows` and `marks`; none if nothing was timed. */
json_t *marks_legend(const json_t *rows, unsigned marks);
/* A new object from each letter to its meaning. */
json_t *marks_meanings(void);
