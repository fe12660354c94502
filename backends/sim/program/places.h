/* Where in the source each instruction comes from. */
#pragma once

#include "backends/sim/program/program.h"
#include "backends/sim/ptx/syntax.h"

/* Starts with `module` and `path` set. */
typedef struct {
    const ptx_module *module;
    const char *path;
    number_map known; /* from a line and its caller to their place */
} place_finder;

/* Follows the positions of one call of a function. Starts with `call` set. */
typedef struct {
    uint32_t call, current;
    uint32_t last_of_user; /* the latest place outside any library */
    number_map latest;     /* for each position, its latest place */
} place_trail;

void place_trail_follow(place_trail *trail, place_finder *finder, program *p,
                        const ptx_statement *position);
/* For PTX that tells of no other source: its own line. */
uint32_t place_in_ptx(place_finder *finder, program *p, uint32_t line, uint32_t caller);

/* The innermost of a place and its callers that is in the user's own files, if any is. */
const source_place *place_of_user(const program *p, uint32_t place);
/* Appends FILE:LINE of that. */
void place_format(const program *p, uint32_t place, text *out);
/* The same, and for a place in a function the kernel's line that leads there. */
void place_format_with_root(const program *p, uint32_t place, text *out);
/* Appends a line that names its callers in the user's files, if it has any. */
void place_format_callers(const program *p, uint32_t place, text *out);
