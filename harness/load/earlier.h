/* The versions that users' kernels had at a git revision, for `run --against`. */
#pragma once

#include "base/scratch.h"
#include "harness/load/checkout.h"
#include "harness/load/kernel_load.h"
#include "harness/model/result.h"

typedef struct {
    const kernel *current;
    const kernel *earlier; /* NULL if the kernel is new, or if `trouble` is set */
    const char *trouble;   /* why its earlier file could not be read */
    const char *commit;
    size_t checkout; /* its index */
} lineage;

/* Starts as {0}. */
typedef struct {
    const char *revision; /* as the user named it */
    ARRAY(lineage) lines;
    string_list vanished; /* kernels that a file named as a whole listed then, but does not now */
    ARRAY(checkout) checkouts; /* one for each repository */
    scratch_folder scratch;
} earlier_versions;

/* Adds a line for each of `current`, which came from `files`. An error is bad usage, such as an
 * unknown revision. */
bool earlier_load(const kernel_loader *loader, const char *revision, const string_list *files,
                  const kernel_list *current, earlier_versions *out, tl_error *err);
/* Removes their files. */
void earlier_free(earlier_versions *all);
/* If the result is an earlier version's, takes the temporary folder out of its texts, and turns a
 * failure into a skip: the run judges today's code. */
void earlier_excuse(result *r);
