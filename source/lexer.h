/* The lexer for C-like text: C, C++, CUDA, HIP, OpenCL C, GLSL, PTX and the portable dialect.
 * It takes any bytes, allocates nothing and expands no macros. A backslash at the end of a line
 * joins it to the next anywhere, as in C. Most readers want the lists of tokens.h. */
#pragma once

#include "base/text.h"

typedef enum {
    TOKEN_NAME,
    TOKEN_NUMBER,
    TOKEN_LITERAL, /* a string or a character, with its quotes */
    TOKEN_OTHER,   /* one byte: operators come a character at a time, as does an unmatched quote */
    TOKEN_COMMENT,
    TOKEN_LINE_END, /* of a logical line, so never one inside a comment */
    TOKEN_FAULT,    /* from the lexer, a comment that is never closed */
    TOKEN_END,
} token_kind;

/* A piece of the text. */
typedef struct {
    token_kind kind;
    const char *start, *end;
    int line, column; /* of its start; lines count from 1 and columns from 0 */
    bool spaced;      /* white space, a comment or the start of a line precedes it */
} lexeme;

/* A position in a text. Copy it to look ahead. */
typedef struct {
    const char *at, *line_start;
    int line;
    bool spaced;
} lexer;

/* `code` ends in a NUL and must outlast the lexer. A byte order mark is skipped. */
lexer lexer_open(const char *code);
/* At the end it gives TOKEN_END again and again. */
lexeme lexer_next(lexer *in);
lexeme lexer_next_or_comment(lexer *in);
/* Takes the next lexeme only if it is spelled so. */
bool lexer_accept(lexer *in, const char *spelling);
/* Takes a "name" or a <name>, in which comments and escapes mean nothing, and gives what is between
 * the marks. Else it takes nothing and gives NULL. */
char *lexer_file_name(lexer *in, arena *pool, bool *angled);
/* Takes the rest of the line, with its end. */
void lexer_skip_line(lexer *in);

bool lexeme_is(lexeme piece, const char *spelling);
char *lexeme_text(arena *pool, lexeme piece);

/* How many letters, digits and underscores stand at `at`. */
size_t name_length(const char *at);
/* Whether the code has this name outside its comments and literals. */
bool code_has_name(const char *code, const char *name);
/* A copy with spaces for the comments, in which everything else keeps its line and column. */
char *code_without_comments(arena *pool, const char *code);
/* A copy in which the lines that end in a backslash are joined to the next. */
char *code_without_splices(arena *pool, const char *code);
