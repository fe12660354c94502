/* The complaints of wgpu-native's compiler, as `file:line: error: text`. */
#pragma once

#include "backends/shared/wgsl/source.h"

/* What the compiler is told the source is called. */
#define WGSL_UNIT_NAME "tlbench-unit"

/* Appends the complaint to `log`, with the user's files and lines, and sets the error. */
void wgsl_messages_fail(const wgsl_text *source, const char *complaint, text *log, tl_error *err);
