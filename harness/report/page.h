/* What the table format is written on, and its sections. */
#pragma once

#include "harness/model/result_names.h"
#include "harness/report/layout.h"
#include "harness/report/report.h"
#include "harness/report/summary.h"

typedef struct {
    const stored_run *run;
    const report_style *style;
    text *out;
    arena pool;
    int kernel_width;     /* of that column */
    bool points_at_users; /* their rows stand among others */
    unsigned marks;       /* those that the rows have used */
} page;

/* Appends a status as `word`, in colour if that is wanted, padded to `width`. */
void page_status(page *p, result_status status, const char *word, int width);
/* The same for a verdict, and `padding` spaces. */
void page_verdict(page *p, verdict_kind verdict, int padding);
/* Appends a cell that is bold, if colour is wanted. */
void page_bold_cell(page *p, const char *words, int width);
/* Appends a line that starts with a verdict. */
void page_verdict_line(page *p, verdict_kind verdict, const char *rest);
/* Appends a paragraph for each of `lines`. */
void page_lines(page *p, int indent, const char *prefix, string_list lines);

/* The failures among `rows`, one entry for each kernel, device and cause. `titled` says which
 * kernel and device, where the section around them does not. */
void page_failures(page *p, result_list rows, bool titled);
/* Each case with its kernels and devices, ranked. */
void page_cases(page *p);
/* Ops against devices. */
void page_overview(page *p);
/* Each result over the runs that are stored. */
void page_history(page *p);
/* For `tune`: each search with its candidates. */
void page_tuning(page *p);
