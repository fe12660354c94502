/* The stored winners of tune, and the variants that stand for them in a run. */
#pragma once

#include "harness/model/run.h"

typedef struct {
    winner_list latest; /* one for each kernel, device and shape */
    arena *pool;
    kernel_list variants;
} winners;

/* A database that does not exist yet has none. The rows and the variants live in the pool. */
bool winners_load(arena *pool, const char *database, winners *out, tl_error *err);
/* Whether a row is for `k` as it is now. */
bool winner_is_for(const stored_winner *row, const kernel *k);
/* Whether a kernel of this name was tuned, but never as it is now. */
bool winners_are_stale(const winners *all, const kernel *k);
/* The winning variant of `k` there, else `k`. For plan.substitute: `all` is a winners. */
const kernel *winners_substitute(void *all, const kernel *k, const test_case *c,
                                 const device_info *device);
