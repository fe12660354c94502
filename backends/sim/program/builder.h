/* A program in the making, and the statement that is being turned into its instructions. */
#pragma once

#include "backends/sim/program/places.h"

enum { MOST_MODIFIERS = 24 };

/* A place in private memory that is known before the program runs. */
typedef struct {
    bool is_known;
    int64_t offset;      /* in the private area */
    uint32_t first, end; /* of the variable that it points into */
    const char *name;
    size_t element_bytes;
    array_shape shape;
    const ptx_variable *frame; /* set if it is the start of a whole frame, with several variables */
} private_place;

/* One call of a function, which is inlined. */
typedef struct call_frame {
    const ptx_function *function;
    struct call_frame *caller;
    uint32_t *registers;    /* the program's, from 1, for each of the function's; 0 until used */
    uint8_t *assignments;   /* of each register, counted up to 2 */
    number_map pointers;    /* from a register that is assigned once to its private_place */
    number_map subscripted; /* see subscripts.c */
    private_place *storage; /* of each local variable and parameter */
    uint32_t first_label, end_label;
    place_trail trail;
    ptx_position position;
} call_frame;

typedef struct {
    program *out;
    const ptx_module *module;
    arena scratch;
    place_finder places;
    ARRAY(uint8_t) register_rows; /* of each register */
    number_map constants, arrays; /* what is in the program already */
    uint32_t label_count, private_top, private_bytes;
    uint32_t dynamic_shared_align;
    operand dynamic_shared, carry;
    struct subscript_check *subscript_checks; /* a list */
    call_frame *frame;
    int pointer_calls; /* how many of the frames were called through pointers */

    const ptx_statement *statement;
    char opcode[256];                  /* its first word, and behind that the others */
    const char *name;                  /* the first words, by which it was found */
    const char *words[MOST_MODIFIERS]; /* the opcode's parts; NULL once taken */
    size_t word_count;
    operand guard;
    uint32_t guard_flip, place;
    uint32_t first_temporary;
    bool is_lacking;          /* the simulator cannot do this statement */
    const char *unknown_name; /* of the operand that is the reason, if one is */
} builder;

/* Modifiers. Any that is left untaken makes the statement one that the simulator lacks. */

bool take(builder *b, const char *word);
/* The position of the word that it took, in a list that ends with NULL; else -1. */
int take_one_of(builder *b, const char *const *words);
/* The rest of the first word that starts so, or NULL. */
const char *take_prefixed(builder *b, const char *prefix);
/* The first that is left, or TYPE_NONE, SPACE_GENERIC or ROUND_NEAREST. */
value_type take_type(builder *b);
state_space take_space(builder *b);
rounding take_rounding(builder *b);

/* The statement's operand; if it has too few, an empty list. */
const ptx_operand *written(builder *b, size_t position);
/* Likewise an item of a list or an address. Anything else is its own only item. */
const ptx_operand *written_item(builder *b, const ptx_operand *list, size_t position);
size_t written_count(const ptx_operand *list);
/* An operand that must be a number. */
int64_t written_integer(builder *b, size_t position);

operand constant(builder *b, uint64_t value, int bits);
operand new_register(builder *b, int bits);
/* One row of a wider value. */
operand part_of(operand value, int part, int bits);
uint32_t new_label(builder *b);

/* Appends an instruction under the statement's guard. The pointer is good until the next one. */
instruction *emit(builder *b, run_kind run, const operand *results, size_t result_count,
                  const operand *sources, size_t source_count);
void emit_label(builder *b, uint32_t label);
void emit_branch(builder *b, uint32_t label);

/* Operands as the two arguments that `emit` and `compute` take. */
#define OPERANDS(...) (operand[]){__VA_ARGS__}, COUNT_OF(((operand[]){__VA_ARGS__}))
#define NO_OPERANDS NULL, 0

/* Appends the operation of backends/sim/arithmetic that has this name. */
instruction *compute(builder *b, operand result, const operand *sources, size_t source_count,
                     const char *format, ...) __attribute__((format(printf, 5, 6)));
/* The same into a new register of so many bits, which it gives. */
#define COMPUTED(b, bits, ...) (compute(b, new_register(b, bits), __VA_ARGS__)->results[0])
void emit_move(builder *b, operand result, operand source);
/* Moves an integer of `type` into a register of any width, with its sign or with zeros. */
void emit_extension(builder *b, operand result, operand source, value_type type);
