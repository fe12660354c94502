/* The inputs of a case that is too large to make: only the pages that are asked for are drawn. They
 * get the bits that inputs_generate would give them. */
#pragma once

#include "harness/cases/inputs.h"

enum { SPARSE_PAGE = 4096 }; /* bytes, counted from a tensor's start */

typedef struct {
    const test_case *c;
    const input_pins *pins;
    char *memory; /* a shared mapping of the case's input_bytes, which starts as zeros */
    unsigned char *drawn[MAX_TENSORS]; /* a bit for each page */
} sparse_inputs;

/* False where a value depends on more than its index and a small structure, or strides scatter the
 * pages. */
bool inputs_can_be_sparse(const test_case *c);
sparse_inputs sparse_inputs_new(const test_case *c, const input_pins *pins, void *memory);
void sparse_inputs_free(sparse_inputs *in);

/* A user's op may be called, so the caller must isolate this where the op has `adjust_input`. */
void sparse_inputs_draw(sparse_inputs *in, int tensor, size_t page);
bool sparse_inputs_is_drawn(const sparse_inputs *in, int tensor, size_t page);
/* Like inputs_view, but what the op reads with op_read is drawn first. */
op_case sparse_inputs_view(sparse_inputs *in);
