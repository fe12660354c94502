/* Showing text that users and their tools wrote, without letting it steer what shows it. */
#pragma once

#include "base/text.h"

#include <stdio.h>

/* Appends valid UTF-8 in which '?' stands for control characters, those that reorder text, and
 * stray bytes. Tabs and line breaks stay if `keep_lines`, and else become spaces. */
void printable_append(text *out, const char *string, size_t length, bool keep_lines);
/* How many characters that makes. */
int printable_columns(const char *string, size_t length);
/* What is left of the string after so many of them. */
const char *printable_skip(const char *string, int columns);

/* GitHub's runner obeys a line that starts with "::", and "##[" anywhere. */
bool actions_are_running(void);
/* Puts a space into each of those. */
void actions_defuse_commands(text *lines);

/* Prints whole lines with all of the above. */
void printable_print(FILE *stream, const char *lines);
