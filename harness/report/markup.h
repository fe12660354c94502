/* Pieces of GitHub's Markdown. Users' text goes only into code spans and fenced blocks, where no
 * tag, link, mention or emphasis has any effect. */
#pragma once

#include "harness/report/report.h"

/* Sections stop growing here, so that the whole fits the 65,536 characters of a comment. */
enum { MARKUP_BUDGET = 56000 };

/* A code span on one line; nothing for "". */
void markup_code(text *out, const char *string);
/* The same as a table's cell, with the bar before it. */
void markup_code_cell(text *out, const char *string);
/* A fenced block, cut short if it is very long. */
void markup_block(text *out, const char *language, const char *lines);
/* A fenced block of the texts in `list`, which it releases, after `heading` unless that is "";
 * nothing if there are none. */
void markup_list(text *out, const char *heading, json_t *list);
/* `summary` is ours, never a user's. */
void markup_open_details(text *out, const char *summary, bool open);
void markup_close_details(text *out);
/* Says so if `shown` is less than `count`. */
void markup_omitted(text *out, size_t shown, size_t count);
const char *markup_icon(const char *verdict);
/* Entries of failures_summarise, which it releases, under a heading. */
void markup_failures(text *out, const char *heading, json_t *failures);
