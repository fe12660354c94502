/* Files and paths. Errors name the path. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/* Appends the whole file to `out`. A file over `most_bytes` is an error, and is not read. */
bool file_read(const char *path, size_t most_bytes, text *out, tl_error *err);
bool file_read_start(const char *path, size_t most_bytes, text *out, tl_error *err);
/* Readers see the old contents or the new ones, never a part. `mode` is masked by the umask. */
bool file_write_atomic(const char *path, const void *bytes, size_t length, unsigned mode,
                       tl_error *err);
bool file_exists(const char *path); /* a regular file */
/* Writes everything, retrying after signals. On failure errno says why. */
bool fd_write_all(int fd, const void *bytes, size_t length);

/* Makes the folder and its missing parents. */
bool folder_create(const char *path, unsigned mode, tl_error *err);
/* Whether its disk has too little room left for a compiler's files. */
bool folder_is_full(const char *path);
const char *folder_for_temporaries(void);
/* A new private folder under TMPDIR. Remove it with folder_remove. */
char *folder_create_temporary(arena *pool, tl_error *err);
void folder_remove(const char *path); /* with its contents */

char *path_folder(arena *pool, const char *path); /* "." for a bare name */
const char *path_name(const char *path);
const char *path_extension(const char *path); /* with its dot; "" if there is none */
/* `path` itself if it is absolute or `folder` is ".". */
char *path_join(arena *pool, const char *folder, const char *path);
char *path_absolute(arena *pool, const char *path);
/* Absolute and without links, even if the file itself is yet to be made. */
char *path_resolve(arena *pool, const char *path);
/* Whether both lead to one file, through links of either kind, or would once it is made. */
bool path_is_same(const char *a, const char *b);
/* The way from `folder`, which is resolved, to `path`, which is absolute. */
char *path_relative(arena *pool, const char *folder, const char *path);
/* Whether it lies in the folder or below, where a link that lies there counts. */
bool path_is_within(const char *folder, const char *path);
bool path_is_users(const char *path); /* owned by this user or by root */
/* The descriptor that /dev/stdout, /dev/fd/3 and the like stand for; else -1. */
int path_descriptor(const char *path);
/* A descriptor, or anything that exists and is no regular file. */
bool path_is_stream(const char *path);
/* The full path of a program on PATH, or NULL. */
char *path_find_program(arena *pool, const char *name);
