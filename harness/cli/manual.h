/* Help, the man page and completion scripts, all made from the option table. */
#pragma once

#include "base/text.h"
#include "harness/cli/option_table.h"

void manual_overview(text *out);
void manual_help(verb id, text *out);
void manual_page(text *out);
void completion_bash(text *out);
void completion_zsh(text *out);
