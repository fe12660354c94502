/* What the loaders of users' files and of the binary's own share. */
#pragma once

#include "harness/load/document.h"
#include "harness/load/kernel_load.h"
#include "harness/model/kernel.h"

/* Finishes `k`, whose name and text are set, and appends it. `folders` is consumed. */
bool kernel_add(const kernel_loader *loader, const node *header, const char *header_path,
                string_list *folders, kernel *k, kernel_list *out, tl_error *err);
/* The same, for a header that is a comment in the source. */
bool kernel_add_commented(const kernel_loader *loader, kernel *k, const char *yaml, int first_line,
                          kernel_list *out, tl_error *err);
/* Appends the built-in kernel or the baseline of that name. */
bool kernels_load_named(const kernel_loader *loader, const char *wanted, kernel_list *out,
                        tl_error *err);

char *path_without_extension(arena *pool, const char *path);
