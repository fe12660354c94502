/* What steers a C-family compiler beside its source: options and environment variables. */
#pragma once

#include "base/hash.h"
#include "base/text.h"

typedef enum {
    OPTION_PLAIN,   /* makes the compiler read nothing more */
    OPTION_FOLDER,  /* a folder of headers: -iquote FOLDER */
    OPTION_HEADER,  /* a file that is included first: -include FILE */
    OPTION_LINKED,  /* matters only to the command that links: a library, a file, a linker's flag */
    OPTION_UNKNOWN, /* may read files that no dependency list shows */
} option_kind;

typedef struct {
    option_kind kind;
    size_t words;      /* 2 where its value is the next word, else 1 */
    const char *value; /* "" if it has none */
} compiler_option;

/* The option that starts at `words[0]`, of `count` that are left. */
compiler_option compiler_option_read(const char *const *words, size_t count);
/* The kinds among some options, with a bit for each. */
unsigned compiler_option_kinds(const char *const *words, size_t count);

/* Adds the variables through which compilers and their wrappers take flags and choose tools. */
void compiler_environment_add(digest *key);
/* Appends the folders of CPATH and its kin. */
void compiler_environment_folders(arena *pool, string_list *folders);
