/* What a kernel's counts say about where its time goes. See docs/explain.md. */
#pragma once

#include "harness/analysis/costs.h"

/* The enum's name, and the word in JSON. */
#define EACH_WASTE(X)                                                                              \
    X(UNCOALESCED, "uncoalesced")                                                                  \
    X(BANK_CONFLICTS, "bank_conflicts")                                                            \
    X(DIVERGENCE, "divergence")                                                                    \
    X(ATOMICS, "atomics")                                                                          \
    X(PRIVATE_MEMORY, "private_memory")                                                            \
    X(DIVISION, "division")                                                                        \
    X(F64, "f64")                                                                                  \
    X(REPEATED_TRAFFIC, "repeated_traffic")                                                        \
    X(SPILLS, "spills")                                                                            \
    X(PARTIAL_SUBGROUPS, "partial_subgroups")                                                      \
    X(OCCUPANCY, "occupancy")                                                                      \
    X(FEW_GROUPS, "few_groups")

typedef enum {
#define X(name, word) WASTE_##name,
    EACH_WASTE(X)
#undef X
        WASTE_COUNT
} waste_kind;

extern const char *const WASTE_NAMES[WASTE_COUNT];

/* A part of the kernel that wastes something: a line, a buffer at a line, or a launch. */
typedef struct {
    const counted_line *line;
    const counted_buffer *buffer;
    const counted_launch *launched;
    cost waste;
    double idle_share; /* instead: of the whole time, for which the card could do more */
} culprit;

typedef ARRAY(culprit) culprit_list;

typedef struct {
    waste_kind kind;
    double share;          /* of the estimated time that the findings before it leave */
    culprit_list culprits; /* the worst first, and no slight ones */
} waste_finding;

typedef struct {
    const char *file;
    string_list lines; /* none if the file cannot be read as text */
} source_listing;

typedef struct {
    const card *card;
    stored_result *row; /* whose `counts` are NULL if the simulator has none */
    bool has_f64_tensors;
    bool is_sampled;            /* only some groups ran, and so no value was checked */
    const char *why_no_figures; /* of registers and spills; or NULL */
    ARRAY(source_listing) sources;
    profiled_launches profiled;
    const char *profiled_device; /* its name, or NULL */

    /* From explanation_analyse */
    ARRAY(waste_finding) findings; /* the one that is worth most first */
    cost remaining;                /* with all of them mended */
    double *line_shares;           /* of the work of all lines */
} explanation;

/* For an explanation that has counts. */
void explanation_analyse(arena *pool, explanation *e);
/* NULL unless the source of that line is known. */
const char *explanation_source(const explanation *e, const char *file, int64_t line);
