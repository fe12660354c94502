/* NumPy's .npy files. */
#pragma once

#include "harness/spec/case.h"

/* `data` holds the shape's elements as `type`. NumPy has no bf16, so that is written as f32. */
bool npy_write(const char *path, const tensor_shape *shape, dtype type, const void *data,
               tl_error *err);
