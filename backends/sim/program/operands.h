/* From operands as they are written to rows: registers, constants and the addresses of arrays. */
#pragma once

#include "backends/sim/program/builder.h"

operand source_of(builder *b, const ptx_operand *value, value_type type);
/* Of the register's own width, which may be more than the type's. `_` gets a new register. */
operand result_of(builder *b, const ptx_operand *value, value_type type);
/* The same for the statement's operand at a position. */
operand source_at(builder *b, size_t position, value_type type);
operand result_at(builder *b, size_t position, value_type type);
/* A register at its own width; anything else at that of `otherwise`. */
operand whole_source(builder *b, const ptx_operand *value, value_type otherwise);

typedef struct {
    operand base; /* of 32 or 64 bits */
    int64_t offset;
} address_operand;

/* The first item between brackets. */
address_operand address_at(builder *b, size_t position);

/* Where a name points, if that is into private memory and is known. */
private_place private_place_of(builder *b, const ptx_operand *name);
/* Notes that the statement's result holds this, and gives it as a constant. */
operand private_pointer(builder *b, const ptx_operand *result, private_place place);
/* The variable that starts `offset` bytes into a frame, if it is known; else that place in it. */
private_place private_place_in_frame(builder *b, private_place frame, int64_t offset);
/* Room for a variable until private_top is set back. */
private_place private_allocate(builder *b, const ptx_variable *variable);
/* The row that holds the word at this offset in the private area. */
operand private_word(int64_t offset, int bits);

/* Its index among the program's variables, to which it is added if need be. */
uint32_t variable_index(builder *b, const ptx_variable *variable);
/* The same for a shared array that has a size. */
uint32_t shared_index(builder *b, const ptx_variable *variable);
