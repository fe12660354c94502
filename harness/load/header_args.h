/* Reading one of a header's `args`. */
#pragma once

#include "harness/load/header_names.h"

bool header_read_arg(header_scope *scope, const char *word, const char *where, kernel_arg *arg,
                     tl_error *err);
/* Whether an argument can be written as TYPE(value). */
bool header_has_cast(dtype type);
