/* The simulated device while it runs. docs/simulator-design.md explains how the parts work. */
#pragma once

#include "backends/backend.h"
#include "backends/sim/arithmetic/rows.h"
#include "backends/sim/machine/order.h"
#include "backends/sim/program/program.h"

enum { WIDEST_SUBGROUP = 64, LARGEST_GROUP = 1024, SPARE_ROWS = 16 };
/* Beside those that a kernel names, each warpgroup has one for its products. */
enum { NAMED_BARRIERS = 16, GROUP_BARRIERS = NAMED_BARRIERS + LARGEST_GROUP / 128 };
enum { COMPUTE_UNITS = 8, MOST_RANK = 8 };

typedef struct machine machine;
typedef struct group group;
typedef struct tally tally;

#define FOR_EACH_SET(lane, mask)                                                                   \
    for (uint64_t lane##_rest = (mask), lane;                                                      \
         lane##_rest && (lane = (uint64_t)__builtin_ctzll(lane##_rest), 1);                        \
         lane##_rest &= lane##_rest - 1)

/* Undefined values */

/* Names the event that made a value undefined. 0: it was never written, and nobody has read it. */
typedef uint32_t origin;
/* Marks a read that raced with signals only. That is no fault if it turns out to be a poll. */
#define ORIGIN_MAY_POLL 0x80000000U

typedef struct {
    uint32_t bits;
    origin from;
} taint;

/* Memory */

/* What is remembered of a few bytes that are always written together. */
typedef struct {
    stamp write;    /* the last that changed them, atomics aside */
    uint32_t later; /* the first of a list of the accesses since, from 1; see later_pool */
} cell;

typedef struct {
    const cell *of;
    uint32_t next;
    stamp access;   /* with the subgroup's first thread; of the kind ACCESS_NONE for a signal */
    uint64_t lanes; /* of that subgroup */
    order_token to_all, to_cluster, to_group; /* of a signal: what a reader learns */
} later_access;

/* A cell's list is empty unless its first entry is in use and names the cell. So setting `count` to
 * 0 empties all lists. */
typedef struct {
    ARRAY(later_access) entries;
    uint32_t unused;
} later_pool;

typedef struct {
    stamp access;
    int lane_shift, actor;
    uint32_t lanes, bytes;
    int64_t base;
    int32_t at[ROW_LANES];
} logged_read;

typedef struct {
    int64_t first, end;
} byte_range;

typedef struct {
    const char *name; /* may be NULL */
    state_space space;
    uint64_t address;
    size_t bytes, spare_bytes;
    int element_bits; /* 0 if unknown */
    int rank;
    int64_t dims[MOST_RANK];
    size_t axis_count; /* as in buffer_facts */
    const buffer_axis *axes;
    bool is_result;
    bool is_array_of_arrays; /* so each index has brackets of its own */
} array_facts;

enum { BYTE_DEFINED, BYTE_UNSET, BYTE_TAINTED };

/* A buffer, a variable, or one group's copy of a shared array. */
typedef struct {
    array_facts facts;
    unsigned char *data;
    unsigned char *states; /* BYTE_..., or NULL while all are defined */
    origin *origins;       /* for each byte that is BYTE_TAINTED */
    group *owner;          /* of a shared array */

    cell *cells; /* NULL until they are needed */
    int grain;   /* a cell has 2 to this power bytes */
    bool tracks_reads, was_read, has_atomics;
    bool is_unsettled; /* its group's barriers do not order all its writes */
    /* Of a shared array, since its group's last barrier. Reads go into the cells only if a write
     * comes near them. */
    byte_range written, logged;
    ARRAY(logged_read) log;
    uint64_t saved_page; /* the latest that is known to be in the undo log, from 1 */
} memory_object;

/* Threads */

/* The rows of 32 lanes. */
struct bank {
    row *rows;
    uint32_t *tainted;  /* for each row, the lanes that have undefined bits */
    uint32_t *blank;    /* those of them that were never written */
    const char **names; /* of the variable that a blank row stands for, or NULL */
    taint (*taints)[ROW_LANES];
    subgroup *of;
    int lane_shift; /* its first lane in the subgroup */
};

enum { EACH_LANE = -1 };

/* One access for each of some lanes of a bank. */
typedef struct {
    bank *on;
    const instruction *in;
    access_kind kind;
    state_space space;
    const row *low, *high; /* the addresses; `high` is NULL if they have 32 bits */
    int64_t offset;
    uint32_t lanes, bytes, align;
    int actor;     /* the lane whose thread makes them all, or EACH_LANE */
    uint32_t time; /* of an ACCESS_BULK, and when an ACCESS_ASYNC_READ began */
} memory_request;

static inline uint64_t request_address(const memory_request *r, uint64_t lane) {
    uint64_t high = r->high ? (uint64_t)r->high->lane[lane] << 32 : 0;
    return (high | r->low->lane[lane]) + (uint64_t)r->offset;
}

typedef enum { QUEUE_COPIES, QUEUE_BULK, QUEUE_PRODUCTS, QUEUE_COUNT } queue_kind;

/* An asynchronous access that has not been waited for. */
typedef struct {
    memory_request request;
    row low, high;
    queue_kind queue;
    uint32_t batches[ROW_LANES]; /* how often each lane had committed before */
} flight;

typedef enum { PATH_READY, PATH_SPINNING, PATH_GATHERING, PATH_AT_BARRIER } path_state;

/* Lanes that are at the same instruction. */
typedef struct {
    uint64_t lanes;
    uint32_t at;
    path_state state;
} path;

/* What a thread knows, and what its last fences let a signal tell to its group, to the rest of its
 * cluster and to all. */
typedef enum {
    TOKEN_KNOWN,
    TOKEN_FENCED,
    TOKEN_FENCED_FOR_CLUSTER,
    TOKEN_FENCED_FOR_ALL,
    TOKEN_KINDS
} token_role;

struct subgroup {
    machine *machine;
    group *group;
    uint32_t first_thread;
    uint64_t live;
    bank banks[WIDEST_SUBGROUP / ROW_LANES];
    size_t bank_count, path_count;
    path paths[WIDEST_SUBGROUP];

    uint32_t synced, met; /* as in a viewpoint */
    bool has_tokens;
    order_token tokens[TOKEN_KINDS][WIDEST_SUBGROUP];
    uint32_t known_bulk[64]; /* times of bulk writes that all its lanes know of */
    uint64_t at_barrier[GROUP_BARRIERS], at_cluster_barrier, past_cluster_barrier;

    /* A loop spins if two rounds poll the same and find the same. */
    uint64_t polls, earlier_polls;
    bool has_waited_in_vain;
    uint8_t resting; /* turns that it has yet to leave out */
    bool is_parked;  /* it leaves out all, until the schedule lets it go on */

    ARRAY(flight) flights;
    uint32_t batches[QUEUE_COUNT][WIDEST_SUBGROUP];
};

typedef struct {
    const instruction *first; /* that a thread has arrived through; NULL while none has */
    uint32_t first_thread, expected, arrived, true_votes;
    uint32_t rounds[MOST_COUNTED_LOOPS]; /* in which that thread has arrived */
    origin undefined_vote;
    order_token token;
} group_barrier;

/* Hopper's barrier in shared memory. */
typedef struct {
    uint32_t offset, expected, pending, phase;
    int64_t bytes_due;
    stamp made;
    uint32_t vetted[LARGEST_CLUSTER]; /* in each group, the subgroups that know it was made */
    /* A phase that copies ended fails each subgroup's first test, since a card's copies take time.
     * These are the subgroups of the barrier's group that have yet to make it. */
    bool has_copies;
    uint32_t kept_waiting;
    order_token gathering, completed;
} memory_barrier;

enum { COPY_ARGUMENTS = 5 };

/* A group's latest copy, as the first of its threads has called it. */
typedef struct {
    bool is_known;
    uint32_t thread;
    uint64_t arguments[COPY_ARGUMENTS];
} copy_call;

typedef struct cluster {
    group *groups;
    size_t count;
    order_token gathering, completed;
} cluster;

struct group {
    cluster *cluster;
    uint32_t serial, rank;
    uint32_t index[3];
    subgroup *subgroups;
    size_t subgroup_count;
    uint32_t live_threads;

    memory_object *shared;
    unsigned char *shared_data, *shared_states;
    origin *shared_origins;
    later_pool later;

    uint32_t started, synced[2]; /* for shared and for global memory */
    uint32_t met;                /* its last barrier for either */
    uint32_t copies_synced;      /* its last wait for events */
    uint32_t proxy_fenced;
    /* Under Vulkan's memory model: when it last made its writes available to other groups, when it
     * last read a signal, and the latest such time before it made their writes visible. */
    uint32_t made_available, heard, visible_until;
    copy_call copy;
    order_token tokens[TOKEN_KINDS];
    group_barrier barriers[GROUP_BARRIERS];
    ARRAY(memory_barrier) memory_barriers;
};

/* A launch and a batch */

typedef struct {
    program *program;
    uint64_t groups[3];
    uint32_t local[3];
    array_list shared; /* the program's, with the dynamic one's size, and then its arguments' */
    uint32_t shared_end;
} grid;

/* A write that came after a read which its thread knew nothing of. */
typedef struct {
    stamp write;
    viewpoint view;
    uint32_t launch_started, next;
} late_write;

typedef struct {
    ARRAY(late_write) writes;
    /* From a cell to its first write, from 1; and to its last, or the one that a run has come to.
     */
    number_map first, reached;
    order_graph graph; /* that their viewpoints belong to */
} late_writes;

typedef struct {
    unsigned char *place, *copy;
    size_t bytes;
} undo_entry;

/* A write by a thread that had read the place atomically, and that nobody has read yet. */
typedef struct {
    uint64_t key;
    uint32_t read_at; /* the position of that read */
    stamp write;
    uint32_t bytes, before[2], after[2];
} recent_update;

/* What an atomic does to the bytes of its place. */
typedef struct held_effect {
    void (*apply)(const instruction *in, const struct held_effect *effect, unsigned char *bytes);
    uint64_t given, expected;
    bool flushes; /* subnormal numbers */
} held_effect;

/* One thread's atomic that has yet to take effect; see held_atomics.h. */
typedef struct {
    const instruction *in;
    unsigned char *place;
    held_effect effect;
    stamp made;
    uint64_t number;           /* later ones have greater numbers */
    const instruction *signal; /* its group's next one, to another place; or NULL */
    bool is_fenced_nearby;     /* for its group or its cluster only */
    bool is_awaited, is_due;
} held_atomic;

typedef enum {
    STOP_NONE,
    STOP_FOUND,
    STOP_TRACE,   /* an undefined value is used, and `culprit` must be watched to say why */
    STOP_RESTART, /* it has learnt something that it had to know from the start */
    STOP_LACKING,
    STOP_STEPS,
} stop_reason;

typedef struct {
    size_t window, index;
    bool is_written;
} window_page;

struct machine {
    const row_functions *rows;
    simulation_terms terms;
    tally *tally;                 /* NULL unless it counts */
    ARRAY(memory_object) buffers; /* by their windows */

    const grid *grid;
    program *program;
    memory_object *variables;
    later_pool later;
    ARRAY(uint64_t) group_numbers; /* within its grid, for each serial */
    number_map available_until;    /* for each serial, its `made_available` at its last signal */
    uint32_t launch_started;
    ARRAY(subgroup *) parked; /* the latest last */
    number_map parking_places;
    number_map read_numbers;    /* for the position of each atomic read that was made, from 1 */
    number_map reads_of_line;   /* how many of those it has */
    ARRAY(held_atomic) held;    /* the latest last */
    number_map held_counts;     /* for each instruction's position */
    bool tracks_lines;          /* see stale_lines.h */
    number_map line_copies;     /* from a line, to when a group read it and that group's serial */
    number_map acquired_until;  /* for each serial */
    bool has_changed, has_spun; /* in this round of turns */
    bool may_overtake;          /* lanes may go on past others that spin */

    /* One attempt at the batch */
    uint32_t now;
    uint64_t steps, thread_steps, most_steps;
    uint64_t groups, groups_run;
    const instruction *first_exchange; /* between the lanes of a subgroup */
    const program *exchanging_program;
    recent_update recent_updates[256];
    const instruction *contended_atomic; /* after which others could come first */
    const program *contending_program;
    const instruction *early_signal; /* that came before `contended_atomic` had landed, or NULL */
    uint32_t most_atomic_reads;      /* the most `read_numbers` of a launch */
    uint64_t held_so_far, missed_number;
    const instruction *last_loop; /* the latest branch backwards in this launch */
    order_graph order;
    ARRAY(undo_entry) undo;
    number_map saved_pages;
    text printed;
    stop_reason stop;
    hazard found;
    tl_error lack;

    /* From one attempt to the next */
    bool is_scouting; /* it only notes that an undefined value is used, and collects late writes */
    bool has_used_undefined;
    late_writes collected, expected;
    origin origins, watched, culprit;
    hazard story; /* of the watched origin */
    instruction *story_instruction;
    /* Only with `terms.most_pages` */
    ARRAY(window_page) pages;
    number_map page_positions; /* from 1 */
    bool has_signalled;
    number_map latest_offsets, strides_taken; /* see wraps.h */
};

static inline uint32_t cluster_size(const program *p) {
    return p->cluster[0] * p->cluster[1] * p->cluster[2];
}

/* Of two groups' serials. */
static inline bool share_cluster(const program *p, uint32_t first, uint32_t second) {
    return first / cluster_size(p) == second / cluster_size(p);
}

static inline uint32_t bank_lanes(const bank *b, uint64_t lanes) {
    return (uint32_t)(lanes >> b->lane_shift);
}

static inline uint32_t thread_of(const bank *b, uint64_t lane) {
    return b->of->first_thread + (uint32_t)b->lane_shift + (uint32_t)lane;
}

static inline int first_lane(uint64_t lanes) {
    return __builtin_ctzll(lanes);
}

static inline uint64_t lane_value(const bank *b, operand value, uint64_t lane) {
    const row *at = b->rows + value.slot;
    return value.bits > 32 ? (uint64_t)at[1].lane[lane] << 32 | at->lane[lane] : at->lane[lane];
}
