/* Writing a file that a user named, which may also be a link, a device, a pipe or a descriptor. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Leaves the file empty, so that its old contents cannot pass for those to come. They wait beside
 * it, in .NAME.tlbench-previous. Sets errno. */
bool replace_begin(const char *path);
/* Writes the new contents, with or without replace_begin. If that fails, the file has its old
 * contents. Sets errno. */
bool replace_finish(const char *path, const void *bytes, size_t length);
