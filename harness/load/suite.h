/* Suites: YAML files of cases. */
#pragma once

#include "harness/model/case.h"

enum { MOST_SUITE_CASES = 100000 };

/* How often a case counts in one total. */
typedef struct {
    size_t index; /* among the suite's cases */
    const char *total;
    double count;
} suite_count;

typedef struct {
    const char *description;
    case_list cases;       /* complete */
    string_list uncovered; /* what it says that the cases leave out */
    ARRAY(suite_count) counts;
} suite;

/* `name` is a built-in suite or a file. Cases without a seed of their own get `seed`. */
bool suite_load(arena *pool, const char *name, uint64_t seed, suite *out, tl_error *err);
/* The same for a suite's text, which errors call `path`. */
bool suite_parse(arena *pool, const char *source, const char *path, uint64_t seed, suite *out,
                 tl_error *err);
void suite_free(suite *s); /* after an error too */
void suite_builtin_names(arena *pool, string_list *names);
