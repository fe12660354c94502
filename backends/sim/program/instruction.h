/* An instruction as the machine executes it: on 32 lanes at once, with operands in rows. */
#pragma once

#include "backends/sim/ptx/types.h"

#include <stdint.h>

enum { ROW_LANES = 32, MOST_LANEWISE_SOURCES = 4, MOST_COUNTED_LOOPS = 6 };

/* One 32-bit word for each lane. */
typedef struct {
    uint32_t lane[ROW_LANES];
} row;

static inline void fill_row(row *out, uint32_t value) {
    for (int lane = 0; lane < ROW_LANES; lane++)
        out->lane[lane] = value;
}

/* The rows of a bank come in this order. */
typedef enum __attribute__((packed)) {
    AREA_CONSTANT,
    AREA_SPECIAL,
    AREA_PRIVATE, /* a thread's local memory, a word to a row */
    AREA_REGISTER,
    AREA_COUNT
} row_area;

/* A value of over 32 bits takes the following rows too. What lies above a narrower one means
 * nothing. Until registers are allotted, the value is row `part` of number `slot` of its area. */
typedef struct {
    uint32_t slot;
    uint8_t bits; /* 0: there is no operand */
    row_area area;
    uint8_t part;
} operand;

static inline uint32_t operand_rows(operand value) {
    return (value.bits + 31U) / 32;
}

typedef struct instruction instruction;
typedef struct bank bank;
typedef struct subgroup subgroup;

/* Writes the result to `out` for the given lanes, and perhaps for the others. */
typedef void lanewise_function(row *out, const row *rows, const instruction *in, uint32_t lanes);
/* These return false if they have stopped the machine. */
typedef bool bank_function(bank *on, const instruction *in, uint32_t lanes);
typedef bool subgroup_function(subgroup *on, const instruction *in, uint64_t lanes);

typedef enum __attribute__((packed)) {
    RUN_LANEWISE,
    RUN_ON_BANK,
    RUN_ON_SUBGROUP,
    RUN_BRANCH,
    RUN_EXIT,
    RUN_BARRIER,
    RUN_CLUSTER_WAIT,
    RUN_LABEL, /* only until the blocks are laid out */
} run_kind;

/* Which bits of a lanewise result are undefined, if some of its sources' are. */
typedef enum __attribute__((packed)) {
    SPREAD_WHOLE,
    SPREAD_HALVES, /* from each half of a source to that half of the result */
    SPREAD_PAIR,   /* from the first source to the upper half, and from the second to the lower */
    SPREAD_MOVES,  /* where the function itself puts them, if no source that steers it is undefined
                    */
    SPREAD_BITWISE,
    SPREAD_AND,
    SPREAD_OR,
} spread_rule;

typedef enum __attribute__((packed)) {
    GATHERS_NONE,
    GATHERS_MEMBERS, /* it waits for the lanes in the mask that is its last source */
    GATHERS_ALL,     /* it waits for all lanes that have not ended, or those of its 64-bit mask */
} gather_rule;

typedef enum __attribute__((packed)) {
    ROUND_NEAREST,
    ROUND_ZERO,
    ROUND_DOWN,
    ROUND_UP,
    ROUND_AWAY
} rounding;

typedef enum __attribute__((packed)) {
    ORDER_PLAIN,
    ORDER_VOLATILE,
    ORDER_RELAXED, /* also for acquire, which is a fence after it */
    ORDER_RELEASE,
} access_order;

/* The threads that a fence or an atomic is for. */
typedef enum __attribute__((packed)) { SCOPE_DEVICE, SCOPE_CLUSTER, SCOPE_GROUP } access_scope;

/* Kinds of memory, as a set. */
enum { ORDERS_SHARED = 1, ORDERS_GLOBAL = 2, ORDERS_ALL = 3 };
/* Instead of those, for a barrier: only the group's copies that have been waited for. */
enum { ORDERS_COPIES = 4 };

/* What an instruction does beside giving its results. */
typedef enum __attribute__((packed)) {
    EFFECT_OTHER,
    EFFECT_NONE,
    EFFECT_POLLS,
    EFFECT_ATOMIC,
} effect_kind;

/* What a statement costs a card. Only the first of its instructions here says so. */
typedef enum __attribute__((packed)) {
    WORK_NONE,
    WORK_PLAIN,
    WORK_DIVISION, /* of integers, by a variable */
    WORK_SPECIAL,  /* a root, an exponential and the like */
    WORK_F64,
    WORK_MATRIX,
} work_kind;

struct instruction {
    union {
        lanewise_function *compute;
        bank_function *on_bank;
        subgroup_function *on_subgroup;
    };
    operand *results, *sources;
    /* Of a lanewise instruction, all rows of its sources, and then a constant's. */
    uint32_t rows_read[2 * MOST_LANEWISE_SOURCES];
    bool reads_many_rows; /* over half of that */
    operand guard;
    uint32_t guard_flip; /* all ones where the guard is negated */
    uint32_t target;     /* of a branch */
    uint16_t result_count, source_count;
    run_kind run;
    gather_rule gathers;
    rounding host_rounding; /* the processor's own, while `compute` runs */
    spread_rule spread;
    uint8_t steering;    /* a bit for each source of SPREAD_MOVES that is no data */
    bool stores_private; /* so it reads nothing, though its result's old value is a source */
    bool is_selection;   /* its last source chooses the first or the second */
    effect_kind effect;
    work_kind work;

    /* What these mean is up to the instruction's own function. */
    value_type type, source_type, other_type;
    state_space space;
    access_order order;
    access_scope scope;
    bool is_atomic; /* an atomic load, store or update */
    bool is_poll;   /* a load that has been seen to wait for another thread */
    bool waits_at_barrier;
    bool is_group_copy; /* part of a copy that the whole group makes, and no thread of it */
    bool is_incoherent; /* an access that groups cannot count on to see each other's values */
    bool is_nonprivate; /* and yet they do, once it is made available or visible */
    /* Only until the blocks are laid out. The first clears a loop's counter, and the instruction
     * after it counts. The second is a barrier that gets the counters of its loops as sources. */
    bool starts_count, compares_rounds;
    uint8_t operation;
    uint16_t flags;
    uint16_t shape[3];
    uint32_t bytes;
    int64_t offset;
    const char *text;

    uint32_t place, position; /* in the source, and in the code */
};

/* Of an atomic access: some threads that can reach its place are outside its scope. */
static inline bool has_narrow_scope(const instruction *in) {
    return in->scope != SCOPE_DEVICE && in->space != SPACE_SHARED;
}
