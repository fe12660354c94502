/* The command line, split into operands and flags by the table in option_table.c. */
#pragma once

#include "base/text.h"
#include "harness/cli/option_table.h"

typedef struct {
    arena pool;
    verb id;
    char *const *words; /* from the command's name to a NULL */
    const char *typed;  /* the whole line, quoted for a shell */
    string_list operands;
    string_list values[FLAG_COUNT]; /* in their order; "" for a flag that takes none */
} command_line;

/* `out` is to be freed either way. */
bool command_line_parse(char *const *words, command_line *out, tl_error *err);
void command_line_free(command_line *line);

bool line_has(const command_line *line, flag id);
/* The flag's last value, or NULL. */
const char *line_text(const command_line *line, flag id);
const char *line_operand(const command_line *line, size_t index); /* or NULL */
bool line_most_operands(const command_line *line, size_t most, tl_error *err);
