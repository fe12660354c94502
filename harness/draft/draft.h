/* Drafting a header from the signature of somebody's kernel. */
#pragma once

#include "base/language.h"
#include "harness/model/op.h"

typedef struct {
    const char *path, *contents;
    language language;
    const op_spec *op; /* NULL: guess it */
    const char *entry; /* NULL: the only kernel, or the only one that is named after the op */
    unsigned dtypes;   /* 0: guess it */
} draft_request;

/* Appends the header's YAML. A guess is marked CHECK; a gap is marked TODO and does not load. */
bool draft_header(const draft_request *request, text *out, tl_error *err);
