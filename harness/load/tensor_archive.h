/* NumPy's .npz and PyTorch's .pt files, out of which python/extract_tensor.py copies a tensor. */
#pragma once

#include "base/text.h"

bool tensor_archive_has_magic(const void *bytes, size_t length);
/* Gives a descriptor of a nameless .npy or .safetensors file that holds only that tensor, or -1.
 * `name` may be NULL where the archive holds only one. */
int tensor_archive_extract(const char *path, const char *name, tl_error *err);
