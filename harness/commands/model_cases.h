#pragma once

#include "harness/commands/request.h"

/* Appends the text of the suite for the model at `path`, in the request's dtypes and with its
 * batch, prompt and context. An error is bad usage. */
bool model_cases_write(arena *pool, const char *path, const case_request *wanted, text *out,
                       tl_error *err);
