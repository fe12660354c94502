/* The sweeps among a run's results: cases that differ only along one parameter. They are found
 * from the cases themselves, so a suite's lists make them as those of --set do. */
#pragma once

#include "harness/analysis/results.h"

typedef struct {
    double at;
    size_t case_index;
    result_list rows;
} series_point;

typedef ARRAY(series_point) series_points;

typedef struct {
    string_list moving;   /* the parameter, and then those that follow it */
    series_points points; /* ascending; two or more have a time */
    bool by_arithmetic;   /* what its rates count, else bytes */
} case_series;

typedef ARRAY(case_series) series_list;

/* `cases` are as results_by_case gives them, and a point's `case_index` is its place there. */
series_list series_find(arena *pool, result_groups cases);
/* Whether they hold every one of the cases that has a time. */
bool series_hold_all(series_list all, result_groups cases);

/* One kernel in one place. */
typedef struct {
    const stored_result *sample;
    const stored_result **rows; /* for each point; NULL where it did not run */
    double merit;               /* its speeds as shares of the best, summed */
    int precedence;
} series_line;

typedef ARRAY(series_line) line_list;

/* Those that have a time, in the order in which they deserve room: the user's, the fastest of each
 * device, and the rest. */
line_list series_lines(arena *pool, const case_series *series);
/* In operations or bytes a nanosecond; NAN for NULL, and without a time. */
double series_rate(const case_series *series, const stored_result *row);
