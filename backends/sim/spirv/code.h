/* PTX while it is being written: a list of steps over any number of registers. */
#pragma once

#include "base/text.h"

#include <stdint.h>

/* Numbers of under 32 bits lie in registers of 32, with zeros above them. */
typedef enum {
    AS_BOOL,
    AS_U8,
    AS_U16,
    AS_U32,
    AS_U64,
    AS_S8,
    AS_S16,
    AS_S32,
    AS_S64,
    AS_F16,
    AS_BF16,
    AS_F32,
    AS_F64,
} scalar_type;

typedef enum { BANK_PREDICATE, BANK_32, BANK_64, BANK_COUNT } register_bank;

typedef struct {
    uint64_t bits; /* of a constant; else the register's number, where 0 is none */
    scalar_type type;
    bool is_constant;
} scalar;

static inline unsigned bits_of(scalar_type type) {
    static const unsigned char BITS[] = {1, 8, 16, 32, 64, 8, 16, 32, 64, 16, 16, 32, 64};
    return BITS[type];
}

static inline bool is_real(scalar_type type) {
    return type >= AS_F16;
}

static inline bool is_signed(scalar_type type) {
    return type >= AS_S8 && type <= AS_S64;
}

static inline register_bank bank_of(scalar_type type) {
    return type == AS_BOOL ? BANK_PREDICATE : bits_of(type) == 64 ? BANK_64 : BANK_32;
}

typedef enum {
    STEP_GONE,
    STEP_PURE, /* does nothing but write its results */
    STEP_COPY,
    STEP_EFFECT,
    STEP_LABEL,
    STEP_JUMP,
    STEP_JUMP_IF,
    STEP_JUMP_UNLESS,
    STEP_END,
} step_kind;

enum { MOST_OPERANDS = 5 };

typedef struct {
    step_kind kind;
    uint8_t result_count, count; /* the results are the first operands */
    uint32_t label, place;
    /* Each $ is the next operand, and without any they all follow. A # is the width of the register
     * of the first operand that is no result. */
    const char *pattern;
    scalar operands[MOST_OPERANDS];
} code_step;

/* A line of the source. */
typedef struct {
    uint32_t file, line;
    uint32_t caller; /* the place of the call that was inlined, or 0 */
    uint32_t depth;  /* of calls */
} code_place;

/* Starts as {0}. Registers, labels, places and files count from 1. */
typedef struct {
    ARRAY(code_step) steps;
    ARRAY(code_place) places;
    string_list files;
    uint32_t last_register, last_label;
    uint32_t place; /* that new steps get */
    text globals, parameters, locals;
} ptx_code;

static inline bool is_jump(const code_step *step) {
    return step->kind >= STEP_JUMP && step->kind <= STEP_JUMP_UNLESS;
}

static inline scalar code_register(ptx_code *code, scalar_type type) {
    return (scalar){++code->last_register, type, false};
}

static inline uint32_t code_label(ptx_code *code) {
    return ++code->last_label;
}

void code_add(ptx_code *code, step_kind kind, const char *pattern, size_t result_count,
              const scalar *operands, size_t count);
/* A pure step with a new register as its result. */
scalar code_compute(ptx_code *code, scalar_type type, const char *pattern, const scalar *sources,
                    size_t count);
void code_copy(ptx_code *code, scalar to, scalar from);
scalar code_in_register(ptx_code *code, scalar value);
/* A label, or a jump to it. Only the conditional jumps read `condition`. */
void code_flow(ptx_code *code, step_kind kind, uint32_t label, scalar condition);
/* Makes a line the place of the steps that follow. */
void code_move_to(ptx_code *code, const char *file, uint32_t line, uint32_t caller);
void code_free(ptx_code *code);

/* Removes needless jumps and copies. Every access to memory stays. */
void code_tidy(ptx_code *code);
/* Removes the pure steps whose results nothing needs. */
void code_prune(ptx_code *code);
/* Appends a module whose only entry is `symbol`. */
void code_list(const ptx_code *code, const char *symbol, text *out);
