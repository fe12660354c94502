/* Sources that are PyTorch extensions: kernels, with launchers and bindings in the same file. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>

/* Whether it includes a header of PyTorch's. */
bool source_is_torch_extension(const char *code);
/* A copy with spaces for the host code and for the headers that only it needs, in which everything
 * else keeps its line and column. Host code is known by the names that it uses, so some may stay.
 */
char *torch_extension_device_code(arena *pool, const char *code);
