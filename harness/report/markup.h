/* Pieces of GitHub's Markdown. Users' text goes only into code spans and fenced blocks, where no
 * tag, link, mention or emphasis has any effect. */
#pragma once

#include "harness/analysis/verdict.h"

/* Sections stop growing here, so that the whole fits the 65,536 characters of a comment. */
enum { MARKUP_BUDGET = 56000 };

/* A code span on one line; nothing for "". */
void markup_code(text *out, const char *string);
/* The same as a table's cell, with the bar before it. */
void markup_code_cell(text *out, const char *string);
/* A fenced block, cut short if it is very long. */
void markup_block(text *out, const char *syntax, const char *lines);
/* A fenced block of `list`, after `heading` unless that is ""; nothing if it is empty. */
void markup_list(text *out, const char *heading, string_list list);
/* `summary` is ours, never a user's. */
void markup_open_details(text *out, const char *summary, bool open);
void markup_close_details(text *out);
/* Says so if `shown` is less than `count`. */
void markup_omitted(text *out, size_t shown, size_t count);
const char *markup_icon(verdict_kind verdict);
/* The failures among `rows`, under a heading. */
void markup_failures(text *out, const char *heading, result_list rows);
