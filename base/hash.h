/* XXH3-128 digests, for cache keys and for telling sources and tensors apart. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. */
typedef struct {
    uint64_t low, high;
} digest;

typedef struct {
    char hex[33];
} digest_name;

/* Folds one more piece in. Pieces stay apart: "ab", "c" differs from "a", "bc". */
void digest_add(digest *sum, const void *bytes, size_t length);
void digest_add_string(digest *sum, const char *string); /* NULL counts as "" */
/* Adds what changes when the file is replaced. `path` may be NULL. */
void digest_add_file_stamp(digest *sum, const char *path);
bool digest_equal(digest a, digest b);
digest_name digest_hex(digest sum);
