/* A GLSL source as one list of lines that remember where they came from.
 *
 * Includes are followed here, because OpenGL's compilers have none. Compilers see plain numbered
 * lines, and their messages are mapped back: drivers disagree about #line. */
#pragma once

#include "backends/backend.h"
#include "source/tokens.h"

typedef struct {
    const char *code; /* a logical line, without comments */
    const char *file;
    int number;
} glsl_line;

typedef ARRAY(glsl_line) glsl_lines;

/* Makes the #version line, then the macros, then the source with its includes. Conditionals are
 * left to the compiler, so an include that cannot be read becomes an #error. Strings come from
 * `pool`; free `lines->items` in either case. */
bool glsl_source_read(arena *pool, const kernel_source *source, glsl_lines *lines, tl_error *err);
/* Appends generated lines, whose faults are reported at the line before them. */
void glsl_lines_add(arena *pool, glsl_lines *lines, const char *code);
/* `labelled` adds #line directives that only glslang and shaderc understand. */
char *glsl_lines_join(arena *pool, const glsl_lines *lines, bool labelled);

/* What follows `#name`, or NULL if `code` is not that directive. */
const char *glsl_directive(const char *code, const char *name);
