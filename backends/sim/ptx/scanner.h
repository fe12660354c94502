/* PTX's tokens and operands. Unlike C's, its names hold dots, dollars and percent signs. */
#pragma once

#include "backends/sim/ptx/syntax.h"

typedef enum { PTX_END, PTX_WORD, PTX_DIRECTIVE, PTX_NUMBER, PTX_STRING, PTX_MARK } ptx_token_kind;

typedef struct {
    arena *pool;
    const char *rest;
    uint32_t line;
    /* The token that comes next: a directive without its dot, a string without its quotes. */
    ptx_token_kind kind;
    const char *start;
    size_t length;
    int depth;
    bool has_failed; /* then only PTX_END comes */
    tl_error *err;
} scanner;

scanner scanner_open(const char *ptx, arena *pool, tl_error *err);
void scanner_advance(scanner *in);
/* Records that `wanted` should have come next, unless it has failed before. */
void scanner_fail(scanner *in, const char *wanted);

bool scanner_at(const scanner *in, ptx_token_kind kind, const char *spelling);
bool scanner_accept(scanner *in, ptx_token_kind kind, const char *spelling);
bool scanner_accept_mark(scanner *in, char mark);
void scanner_expect_mark(scanner *in, char mark);
/* A copy of the next token, which must be of this kind. */
const char *scanner_take(scanner *in, ptx_token_kind kind);
/* A constant expression. */
uint64_t scanner_integer(scanner *in);
/* Its names are not yet resolved. */
ptx_operand scanner_operand(scanner *in);
/* Operands between commas, up to and with the mark `closing`, as a list. */
ptx_operand scanner_operands(scanner *in, char closing);
