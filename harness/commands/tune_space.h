/* A header's `tune` space, and the order in which its points are tried. A point is a number with
 * one digit for each name; point 0 has the header's defaults. */
#pragma once

#include "base/json.h"
#include "harness/model/kernel.h"

typedef struct {
    size_t count;
    const char **words; /* NAME=VALUE */
} tunable;

typedef struct {
    size_t name_count;
    tunable *names;
    uint64_t size;
} space;

/* Leaves out the names that -D has fixed. It is an error if no name is left. */
bool space_read(arena *pool, const kernel *k, space *out, tl_error *err);
/* Appends the point's NAME=VALUE words. */
void space_settings(const space *all, uint64_t point, string_list *words);

typedef struct {
    const space *all;
    json_t *seen;
    uint64_t stride, at; /* of a walk that meets every point once */
} tour;

tour tour_new(const space *all);
void tour_free(tour *t);
/* A point that it has not given yet: the default; then those that differ from `best` in one name;
 * then others from all over the space. False when none is left. */
bool tour_next(tour *t, uint64_t best, uint64_t *point);
