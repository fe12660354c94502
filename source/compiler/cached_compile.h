/* Running a compiler program, unless the cache has what it would make. Each time, the compiler
 * itself says which files it reads and what they preprocess to, so a header that has changed,
 * appeared or come to hide another is seen wherever it lies. Nothing here links. */
#pragma once

#include "base/hash.h"
#include "base/text.h"

typedef struct {
    const char *compiler; /* its path */
    string_list words;    /* its options and its one source file */
    const char *step;     /* "-c" or "-cubin" */
    const char *folder;   /* a temporary one, which holds the source and gets the product */
    const char *product;  /* a path in that folder */
    bool cacheable;
    digest key; /* of what else matters, such as the processor that -march=native means */
} compile_command;

/* Leaves the product in its file, and appends the compiler's messages to `log`, on a hit too. A
 * compile that fails is ERROR_BUILD. */
bool cached_compile(const compile_command *command, text *log, bool *from_cache, tl_error *err);
/* Runs the compiler with `words` and then `more`, which ends with NULL. Failing is ERROR_BUILD. */
bool compiler_run(const char *compiler, const string_list *words, const char *const *more,
                  text *log, tl_error *err);
