/* YAML as a tree that remembers its lines. Every scalar stays text: its reader gives it a type. */
#pragma once

#include "base/error.h"
#include "base/text.h"

typedef enum { NODE_SCALAR, NODE_LIST, NODE_MAP } node_kind;

typedef struct node {
    node_kind kind;
    const char *where; /* "file:line" */
    const char *text;  /* of a scalar; "" where a key has no value */
    size_t count;
    const struct node **items; /* of a list, or the values of a map */
    const struct node **keys;  /* of a map */
    size_t size;               /* its nodes, with aliases expanded */
} node;

/* `source` starts at line `first_line` of `path`. Duplicate keys are errors, and `<<` merges.
 * Expressions that YAML would cut up or reject unquoted are read as they were meant. */
const node *document_parse(arena *pool, const char *source, const char *path, int first_line,
                           tl_error *err);

const node *node_get(const node *map, const char *key); /* NULL if absent */
/* A copy of `base` with the keys of `over`; where both have a map for a key, likewise. */
const node *node_merge(arena *pool, const node *base, const node *over);

/* A copy of `map` that lacks the key. */
const node *node_without(arena *pool, const node *map, const char *key);

/* For values that may be one thing or a list of them. NULL counts as an empty list. */
size_t node_length(const node *value);
const node *node_at(const node *value, size_t index);

/* These name the file, the line and `what` when the node is something else. A key without a
 * value counts as an empty map. */
bool node_expect_map(const node *value, const char *what, tl_error *err);
bool node_expect_keys(const node *map, const char *const *valid, size_t count, tl_error *err);
const char *node_text(const node *value, const char *what, tl_error *err); /* not empty */
/* Appends the words of a list, or of a scalar that commas separate. */
bool node_words(arena *pool, const node *value, const char *what, string_list *words,
                tl_error *err);
