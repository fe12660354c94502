/* Digests of tensors, by which equal inputs and outputs are known. */
#pragma once

#include "harness/model/case.h"

digest inputs_digest(const test_case *c, const void *memory);
/* A digest of many bytes, made on all cores. */
digest tensor_digest(const void *bytes, size_t length);
