/* One entry of a PTX module, ready to run: with every call inlined, its blocks in an order in
 * which lanes come together early, and its registers packed into few rows. */
#pragma once

#include "backends/sim/program/addresses.h"
#include "backends/sim/program/instruction.h"
#include "base/number_map.h"
#include "base/text.h"

/* X(id, name). Those with axes come first, three rows each. */
#define EACH_SPECIAL_TRIPLE(X)                                                                     \
    X(THREAD, "%tid")                                                                              \
    X(GROUP_SIZE, "%ntid")                                                                         \
    X(GROUP, "%ctaid")                                                                             \
    X(GROUPS, "%nctaid")                                                                           \
    X(CLUSTER, "%clusterid")                                                                       \
    X(CLUSTERS, "%nclusterid")                                                                     \
    X(IN_CLUSTER, "%cluster_ctaid")                                                                \
    X(CLUSTER_SIZE, "%cluster_nctaid")
#define EACH_SPECIAL_SINGLE(X)                                                                     \
    X(LANE, "%laneid")                                                                             \
    X(SUBGROUP, "%warpid")                                                                         \
    X(UNIT, "%smid")                                                                               \
    X(UNITS, "%nsmid")                                                                             \
    X(RANK, "%cluster_ctarank")                                                                    \
    X(RANKS, "%cluster_nctarank")                                                                  \
    X(LANES_EQUAL, "%lanemask_eq")                                                                 \
    X(LANES_BELOW, "%lanemask_lt")                                                                 \
    X(LANES_UP_TO, "%lanemask_le")                                                                 \
    X(LANES_ABOVE, "%lanemask_gt")                                                                 \
    X(LANES_FROM, "%lanemask_ge")                                                                  \
    X(DYNAMIC_SHARED, "%dynamic_smem_size")                                                        \
    X(ALL_SHARED, "%total_smem_size")

typedef enum {
#define X(id, name) SPECIAL_##id,
    EACH_SPECIAL_TRIPLE(X) EACH_SPECIAL_SINGLE(X)
#undef X
} special_kind;

typedef struct {
    special_kind kind;
    int axis;
} special_register;

/* A line of the source, and the one from which it was called. Place 0 is unknown. */
typedef struct {
    const char *file;
    uint32_t line, caller;
    bool is_library;
} source_place;

typedef struct {
    const char *name;
    state_space space;
    uint64_t address;
    size_t bytes, element_bytes; /* the latter is 0 if unknown */
    unsigned char *data;         /* of a variable */
    array_shape shape;
} program_array;

typedef ARRAY(program_array) array_list;

enum { DYNAMIC_SHARED_ARRAY = 0, NO_VARIABLE = -1, MOST_PRIVATE_BYTES = 256 << 10 };

typedef struct {
    arena pool;
    ARRAY(instruction) code;
    ARRAY(source_place) places;
    /* Each is at its window's index. The entry's parameters are the first variables. */
    array_list variables, shared, privates;
    size_t param_count;
    int grid_workspace; /* the variable through which a cooperative launch's groups meet */
    uint32_t static_shared_end, dynamic_shared_start;
    uint32_t cluster[3];

    ARRAY(uint32_t) constants;
    ARRAY(special_register) specials;
    uint32_t first_row[AREA_COUNT], row_count;

    int subgroup_size, ptx_version;
    bool is_lockstep, takes_whole_words, needs_all_at_barriers, declares_coherence;
    bool is_debug_build; /* so its compiler has copied no barrier */
    number_map habits;   /* what the machine has learnt of its use of each array */
} program;

typedef struct {
    const char *ptx, *entry;
    const char *path; /* of the user's file, as messages name it */
    int subgroup_size;
    bool is_lockstep;       /* as front_end has it */
    bool takes_whole_words; /* the last word of a buffer, even if its data end inside it */
    bool needs_all_at_barriers, declares_coherence; /* see front_end */
} program_request;

/* An instruction that the simulator lacks is an error only when a thread reaches it. */
program *program_load(const program_request *request, tl_error *err);
void program_free(program *p);
