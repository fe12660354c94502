/* The operations of atomics and of reductions, on one pair of values. */
#pragma once

#include "backends/sim/instructions/opcodes.h"

typedef enum {
    COMBINE_ADD,
    COMBINE_MUL,
    COMBINE_MIN,
    COMBINE_MAX,
    COMBINE_AND,
    COMBINE_OR,
    COMBINE_XOR,
    COMBINE_INC,
    COMBINE_DEC,
    COMBINE_EXCHANGE,
    COMBINE_COMPARE, /* and swap, which takes a third value and is not for `combine` */
} combination;

combination take_combination(builder *b);
uint64_t combine(combination how, value_type type, uint64_t old, uint64_t given);
/* What changes nothing. */
uint64_t combination_identity(combination how, value_type type);
