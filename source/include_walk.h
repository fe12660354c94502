/* All the files that a compiler could read, for keys and hashes. A file that is missed would let a
 * stale build pass, so unlike includes_follow this takes every folder that has the name, and also
 * what looks like a directive in a comment or a literal: languages differ on where those end. */
#pragma once

#include "base/hash.h"
#include "base/text.h"

typedef struct {
    string_list folders; /* searched beside the source's own */
    /* A toolkit's or the system's. Their headers are followed as far as that can be done, and never
     * make a walk incomplete. */
    string_list installed;
    bool embedded; /* the files are the binary's own */
    /* NULL takes a file's bytes as they are. */
    char *(*read)(arena *pool, const char *path, tl_error *err);
    /* Or NULL. Sees the source and each file that is read. */
    void (*visit)(void *context, const char *path, const char *contents);
    void *context;
} include_search;

typedef struct {
    digest hash;    /* of the source and the files */
    bool complete;  /* no file is named through a macro, embedded as data, or unreadable */
    bool all_found; /* each name was in some folder */
} include_findings;

include_findings include_walk(const include_search *search, const char *path, const char *contents);
/* Whether the code has the assembler read a file, which no dependency list shows. */
bool code_has_assembler_input(const char *code);
