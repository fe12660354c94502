/* Suites: YAML files of cases. */
#pragma once

#include "harness/spec/case.h"

enum { MOST_SUITE_CASES = 100000 };

typedef struct {
    const char *description;
    case_list cases; /* complete; the caller frees its items */
} suite;

/* `name` is a built-in suite or a file. Cases without a seed of their own get `seed`. */
bool suite_load(arena *pool, const char *name, uint64_t seed, suite *out, tl_error *err);
void suite_builtin_names(arena *pool, string_list *names);
