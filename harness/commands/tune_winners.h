/* The stored winners of tune, and the variants that stand for them in a run. */
#pragma once

#include "base/json.h"
#include "harness/model/kernel.h"

typedef struct {
    json_t *latest; /* rows of the view `winners`, under a key of kernel, device and shape */
    arena pool;
    kernel_list variants;
} winners;

/* A database that does not exist yet has none. */
bool winners_load(const char *database, winners *out, tl_error *err);
void winners_free(winners *all);
/* Whether a row is for `k` as it is now. */
bool winner_is_for(const json_t *row, const kernel *k);
/* Whether a kernel of this name was tuned, but never as it is now. */
bool winners_are_stale(const winners *all, const kernel *k);
/* The winning variant of `k` there, else `k`. For plan.substitute: `all` is a winners. */
const kernel *winners_substitute(void *all, const kernel *k, const test_case *c,
                                 const device_info *device);
