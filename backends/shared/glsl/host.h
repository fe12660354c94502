/* The host's side of a graphics driver: its environment, its files and its mapped memory. */
#pragma once

#include "backends/backend.h"

enum { STAGING_BYTES = 32 << 20 };
enum { GUESSED_COMPUTE_UNITS = 16 }; /* of a GPU whose driver does not tell */

/* The buffer behind bindings that get no tensor holds NaNs, so that reading it is found out. */
enum { PLACEHOLDER_BYTES = 4096 };
#define PLACEHOLDER_WORD UINT32_MAX

/* Moves Mesa's and NVIDIA's shader caches into ours, unless the user has placed them. */
void host_place_shader_caches(void);
/* memcpy on all cores. */
void host_copy(void *to, const void *from, size_t bytes);
/* On a counter of 1 to 64 `bits`, which may have wrapped round once. */
static inline uint64_t ticks_between(uint64_t start, uint64_t end, uint32_t bits) {
    return (end - start) & UINT64_MAX >> (64 - bits);
}
/* Whether any file matches one of the shell patterns (ended by NULL). */
bool host_has_file(const char *const *patterns);
/* Whether the kernel has NVIDIA's driver loaded. */
bool host_has_nvidia_driver(void);
/* Whether one of the `variables` (ended by NULL) replaces the loader's own search for drivers. If
 * so, and no device was found, it appends a line that says so. */
bool host_advise_on_override(const char *const *variables, bool unavailable, text *advice);
/* ERROR_UNSUPPORTED beyond the device's largest buffer. */
bool host_check_buffer_size(const device_info *info, size_t bytes, tl_error *err);
