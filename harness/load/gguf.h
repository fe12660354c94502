/* llama.cpp's GGUF files, versions 2 and 3: metadata, a table of tensors, and their bytes. */
#pragma once

#include "harness/model/tensor_layout.h"

#define GGUF_MAGIC "GGUF"

bool gguf_has_magic(const void *bytes, size_t length);
/* Finds a tensor in a whole file's bytes, which may be anything. `name` may be NULL where the file
 * holds only one. A quantised tensor is given as the bytes of its rows, and sets `blocks`. */
bool gguf_parse(const void *bytes, size_t length, const char *name, tensor_layout *out,
                tl_error *err);
