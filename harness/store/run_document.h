/* A run as JSON, {"run": {...}, "results": [...]}: reading one from a file, and looking at it. */
#pragma once

#include "base/json.h"

/* Whether the file is JSON, and not a database. */
bool run_document_is_in(const char *path);
/* Rejects what is no run, or has a result whose status is not one of ours. */
json_t *run_document_load(const char *path, tl_error *err);
/* Whether it has all that a database needs: every field, and every result that the run had. */
bool run_document_check(const json_t *document, tl_error *err);

/* These take the member "run". */

bool json_run_finished(const json_t *run);
/* The run itself or, if it was merged from shards, the shard's run that made this result. */
const json_t *json_run_origin_of(const json_t *run, const json_t *row);
/* The entry of `devices` that a result ran on, or NULL. */
const json_t *json_run_device_of(const json_t *run, const json_t *row);
/* False if results have been taken out since the run ended. */
bool run_document_is_whole(const json_t *document, tl_error *err);
