/* The sections that the table format is made of. */
#pragma once

#include "harness/report/layout.h"
#include "harness/report/results.h"
#include "harness/report/summary.h"

typedef struct {
    const json_t *run, *results;
    const report_style *style;
    text *out;
    arena pool;
    unsigned marks; /* those that the rows have used */
} page;

/* Appends a status word, in colour if that is wanted, padded to `width`. */
void page_status(page *p, const char *word, int width);

/* Appends a line that starts with such a word. */
void page_verdict_line(page *p, const char *word, const char *rest);

/* Appends a paragraph for each text in `lines`, which it releases. */
void page_lines(page *p, int indent, const char *prefix, json_t *lines);

/* The failures among `rows`, one entry for each kernel, device and cause. `titled` says which
 * kernel and device, where the section around them does not. */
void page_failures(page *p, const json_t *rows, bool titled);
void page_warnings(page *p, const json_t *rows, bool titled);
/* Each case with its kernels and devices, ranked. */
void page_cases(page *p);
/* Ops against devices. */
void page_overview(page *p);
/* Each result over the runs that are stored. */
void page_history(page *p);
/* For `tune`: each search with its candidates. */
void page_tuning(page *p);
/* For `check`: each kernel's verdict, and what it covers. */
void page_verdicts(page *p);
