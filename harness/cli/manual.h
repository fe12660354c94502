/* Help, the man page and completion scripts, all made from the option table. */
#pragma once

#include "harness/cli/options.h"

void manual_overview(text *out);
void manual_help(verb id, text *out);
void completion_bash(text *out);
void completion_zsh(text *out);
