/* What a header says of the layouts that its kernel handles: strides, and sizes of 0. */
#pragma once

#include "harness/load/document.h"
#include "harness/model/kernel.h"

/* Reads the keys `strides` and `empty`. */
bool header_read_layouts(arena *pool, const node *header, kernel *k, tl_error *err);
/* The variable for "stride(x, 0)", which the kernel has thereby named. */
const expr *header_name_stride(arena *pool, kernel *k, const char *name, tl_error *err);
