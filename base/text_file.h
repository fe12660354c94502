/* Text files as people save them. */
#pragma once

#include "base/text.h"

enum { LARGEST_TEXT_FILE = 16 << 20 };

/* Reads UTF-8, or UTF-16 that starts with a byte order mark, with any line ends, and gives UTF-8
 * with LF. */
char *text_file_read(arena *pool, const char *path, tl_error *err);
char *text_file_read_up_to(arena *pool, const char *path, size_t most_bytes, tl_error *err);
/* The same for bytes that were read from `path`. Frees `raw`. */
char *text_file_decode(arena *pool, text *raw, const char *path, tl_error *err);
/* Whether this process has read that file as text, under any name. */
bool text_file_was_read(const char *path);
/* Fails if a file was too large since the last call. A scan of includes passes over what it cannot
 * read, and a compiler would then swallow it. */
bool text_file_check_sizes(tl_error *err);
