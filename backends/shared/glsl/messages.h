/* The messages of GLSL compilers, in one form: `file:line: error: text`. */
#pragma once

#include "backends/shared/glsl/source.h"

/* What glslang and shaderc are told the joined lines are called. */
#define GLSL_UNIT_NAME "tlbench-unit.comp"

/* Appends what glslang, shaderc, Mesa or NVIDIA's compiler said about `lines`. */
void glsl_messages_translate(const glsl_lines *lines, const char *messages, text *log);
/* Fails with the first error of a translated log. */
bool glsl_messages_fail(const char *log, error_kind kind, tl_error *err);
