/* What `list` can list. Each noun is gathered as a JSON array, and printed from that alone. */
#pragma once

#include "harness/cli/cli.h"

/* `only` is the op of --op, or NULL. Gives NULL for an error. */
typedef json_t *list_gatherer(options *o, const op_spec *only, tl_error *err);
typedef void list_printer(const json_t *items, bool in_full, text *out);

list_gatherer list_gather_ops;
list_printer list_print_ops;

json_t *list_dtypes_json(unsigned set);
/* The strings of a JSON array, separated by commas. */
const char *list_join(arena *pool, const json_t *strings);
/* Appends a paragraph that wraps to the right of its label. */
void list_print_beside(const char *label, const char *paragraph, text *out);
