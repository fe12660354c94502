/* Matrices that are spread over the registers of a warp, and their products.
 *
 * A matrix is cut into tiles of 8 rows. Lane 4g + t holds a few neighbours in row g of each: as
 * many as fill a word, or two of a sum. B counts as stored with n down and k across. */
#pragma once

#include "backends/sim/instructions/opcodes.h"
#include "backends/sim/machine/state.h"

enum {
    MOST_FRAGMENT_OPERANDS = 264,
    MOST_ROWS = 32,
    MOST_COLUMNS = 256,
    MOST_TERMS = 64,
    MOST_ELEMENTS = 16 * MOST_COLUMNS
};

typedef enum { FRAGMENT_A, FRAGMENT_B, FRAGMENT_SUMS } fragment_role;

typedef struct {
    fragment_role role;
    value_type type;
    int rows, columns;
} fragment;

/* Of an instruction whose `shape` is m, n and k. */
fragment fragment_of(const uint16_t shape[3], fragment_role role, value_type type);
int fragment_registers(const fragment *f);
/* Where the element with this number among a lane's lies. */
void fragment_locate(const fragment *f, int element, int lane, int *row_index, int *column);

/* Takes .mMnNkK. False if there is none, or it is too large. */
bool take_shape(builder *b, uint16_t shape[3]);
bool fragment_is_sound(const fragment *f);

typedef struct {
    operand items[MOST_FRAGMENT_OPERANDS];
    size_t count;
} operand_list;

/* Appends the registers of the statement's operand, as many as the fragment has. */
void append_fragment(builder *b, size_t position, const fragment *f, bool are_results,
                     operand_list *out);

/* sums += a * b. An undefined element spoils only the sums that it goes into. */
typedef struct {
    int m, n, k;
    double a[MOST_ROWS * MOST_TERMS], b[2 * MOST_ELEMENTS], sums[MOST_ELEMENTS];
    bool is_spoilt; /* only then do the origins count */
    origin row_origins[MOST_ROWS], column_origins[MOST_COLUMNS], sum_origins[MOST_ELEMENTS];
} product;

void product_start(product *p, const uint16_t shape[3]);
/* An element in this row of the fragment A or B is undefined. */
void product_spoil_line(product *p, fragment_role role, int row_index, origin from);
void product_read(product *p, const bank *b, const instruction *in, const fragment *f,
                  const operand *registers);
/* Multiplies, and writes the instruction's results. */
void product_finish(product *p, bank *b, const instruction *in, const fragment *sums);

/* Each of these instructions needs all 32 lanes. */
bool warp_is_whole(bank *b, const instruction *in, uint32_t lanes);
instruction *emit_whole_warp(builder *b, bank_function *run, const operand_list *results,
                             const operand_list *sources);
