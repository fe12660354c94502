/* merge: joins databases and JSON files, and the shards in them, into the database. */
#pragma once

#include "harness/commands/outcome.h"

typedef struct {
    common_request common;
    string_list files;
    const char *label; /* for the run that the shards make up */
} merge_request;

/* Gives the latest of the runs that ended worst. */
command_outcome command_merge(const merge_request *request);
