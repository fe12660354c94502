/* The files that the build puts inside the binary: kernels/, suites/ and the schema. */
#pragma once

#include <stddef.h>

typedef struct {
    const char *path; /* from the project's root: "suites/attention.yaml" */
    const char *data; /* followed by a NUL */
    const char *end;
} embedded_file;

/* Sorted by path and ended by an entry whose path is NULL. */
extern const embedded_file EMBEDDED_FILES[];

const embedded_file *embedded_find(const char *path); /* or NULL */
