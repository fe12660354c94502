/* Results go to standard output or a file; errors and warnings to standard error. */
#pragma once

#include "harness/cli/command_line.h"
#include "harness/commands/render.h"

typedef struct {
    report_format format;
    bool verbose, history;
} print_options;

/* Prints warnings, details and progress, and advice if a run is interrupted. */
extern const command_listener TERMINAL_LISTENER;

/* Rejects a format that the line's command cannot give. */
bool print_options_read(const command_line *line, print_options *out, tl_error *err);
void print_warning(const char *line);

/* These give the exit code, which is EXIT_NOT_RUN where a pass could not be written. */

int print_outcome(const command_outcome *outcome, const print_options *how);
int print_text(text *contents, int code); /* to standard output; frees `contents` */
