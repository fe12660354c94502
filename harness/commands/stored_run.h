/* Finding the stored run that a request names. */
#pragma once

#include "harness/model/run.h"

/* A run by id or label, the latest of a database file, or a run's JSON file. NULL names the latest.
 */
stored_run *stored_run_load(arena *pool, const char *database, const char *name, tl_error *err);
