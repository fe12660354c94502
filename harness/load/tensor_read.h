/* Real tensors, from files. See docs/real-data.md. */
#pragma once

#include "harness/model/tensor_file.h"

/* Reads a tensor through once. The result lasts as long as the process. For the main thread. */
const tensor_file *tensor_file_open(const char *source, tl_error *err);
/* Writes its elements, rounded to `type`. It is an error if the file has changed meanwhile. */
bool tensor_file_copy(const tensor_file *file, dtype type, void *data, tl_error *err);
