/* A run as JSON, {"run": {...}, "results": [...]}. */
#pragma once

#include "base/json.h"
#include "harness/model/run.h"

/* Whether the file is JSON, and not a database. */
bool receipt_is_in(const char *path);
/* Rejects what is no run, or has a result whose status or figures would be misread. */
stored_run *receipt_read(arena *pool, const char *path, tl_error *err);
/* Whether a run has all that a database needs: every field, and every result that it had. */
bool receipt_check(const stored_run *run, tl_error *err);
/* A new value. */
json_t *receipt_json(const stored_run *run);
