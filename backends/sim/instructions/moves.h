#pragma once

#include "backends/sim/instructions/opcodes.h"

/* Makes a private variable unset. */
void emit_forgetting(builder *b, private_place place);
/* Of a word that holds values of so many bits: the one at this position. */
operand piece_of_word(builder *b, operand word, int bits, size_t position);
/* The opposite, for 1, 2 or 4 values. */
operand word_of_pieces(builder *b, const operand *pieces, size_t count);
