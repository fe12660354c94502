/* The key `types` of headers and suites. */
#pragma once

#include "harness/load/document.h"
#include "harness/model/tensor_types.h"

/* `map` may be NULL. */
bool types_key_read(const node *map, const op_spec *op, tensor_types *out, tl_error *err);
