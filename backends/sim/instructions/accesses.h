#pragma once

#include "backends/sim/instructions/opcodes.h"

typedef struct {
    access_order order;
    access_scope scope;
    bool acquires;
} access_terms;

/* Takes the order, the scope and the hints for caches. One that releases gets its fence here. */
access_terms take_access_terms(builder *b);
/* After the access. One that acquires gets its fence here. */
void finish_access(builder *b, access_terms terms);
/* How many values .v2 and the like say; 1 without. */
size_t take_vector(builder *b);
/* Writes the sources, which fill whole rows but for the last, at an address. */
instruction *emit_store(builder *b, address_operand address, state_space space,
                        const operand *words, size_t count, uint32_t bytes);
/* As sim.index. If the instruction is given `bytes`, the index is an offset in elements of that
 * size. */
instruction *emit_index_check(builder *b, operand index, operand length, const char *name);
