/* new: a starter kernel, a header for somebody's own kernel, or the suite of a model. */
#pragma once

#include "harness/commands/outcome.h"

typedef struct {
    common_request common; /* an output file is created, and must not exist */
    const char *op;
    bool has_language; /* else a file's extension tells it */
    language language;
    bool in_triton;           /* of a starter in Python */
    const char *from, *entry; /* the kernel to draft a header for */
    const char *model;
    unsigned dtypes;
    named_values params;   /* for a dry run or a model */
    string_list overrides; /* for a dry run */
    bool dry_run;          /* show a launch, and write nothing */
} new_request;

/* Gives text, unless it has written that to a file. */
command_outcome command_new(const new_request *request);
/* Knows the languages that have starters. */
bool new_language_parse(const char *name, new_request *out, tl_error *err);
