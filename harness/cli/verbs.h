#pragma once

#include "harness/cli/command_line.h"

/* Makes the line's request, calls its command and prints the outcome. Returns the exit code. */
int verb_perform(command_line *line);
