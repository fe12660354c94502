/* The catalogue of ops, or one op in full. */
#pragma once

#include "base/json.h"
#include "harness/model/listing.h"

void listing_print_ops(const listing *list, bool in_full, text *out);
json_t *listing_op_json(const listed_op *listed);

/* A set of dtypes, for the other lists too. */
json_t *listing_dtypes_json(unsigned set);
const char *listing_dtypes_text(arena *pool, unsigned set);
