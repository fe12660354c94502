/* The host's side of a graphics driver: its environment, its files and its mapped memory. */
#pragma once

#include "backends/backend.h"

enum {
    STAGING_BYTES = 32 << 20,
    PLACEHOLDER_BYTES = 4096,   /* of the buffer behind bindings that get no tensor */
    GUESSED_COMPUTE_UNITS = 16, /* of a GPU whose driver does not tell */
};

/* Moves Mesa's and NVIDIA's shader caches into ours, unless the user has placed them. */
void host_place_shader_caches(void);
/* memcpy on all cores. */
void host_copy(void *to, const void *from, size_t bytes);
/* Whether any file matches one of the shell patterns (ended by NULL). */
bool host_has_file(const char *const *patterns);
/* Whether the kernel has NVIDIA's driver loaded. */
bool host_has_nvidia_driver(void);
