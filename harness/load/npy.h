/* NumPy's .npy files. */
#pragma once

#include "harness/model/case.h"

#define NPY_MAGIC "\x93NUMPY"

bool npy_has_magic(const void *bytes, size_t length);
/* Finds the tensor in a whole file's bytes, which may be anything. */
bool npy_parse(const void *bytes, size_t length, tensor_layout *out, tl_error *err);
/* `data` holds the shape's elements as `type`. A type that NumPy lacks is written as f32. */
bool npy_write(const char *path, const tensor_shape *shape, dtype type, const void *data,
               tl_error *err);
/* Whether npy_write made this file. */
bool npy_is_ours(const char *path);
