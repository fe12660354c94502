/* Hugging Face's .safetensors files: a length, a JSON header, and the tensors' bytes. */
#pragma once

#include "base/json.h"
#include "harness/model/tensor_layout.h"

/* Finds a tensor in a whole file's bytes, which may be anything. `name` may be NULL where the file
 * holds only one. */
bool safetensors_parse(const void *bytes, size_t length, const char *name, tensor_layout *out,
                       tl_error *err);
/* The member of a header or of an index's weight_map. The error suggests names. */
json_t *safetensors_member(json_t *tensors, const char *name, tl_error *err);
