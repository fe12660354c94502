/* PTX does not tell s[r][i] from (&s[r][0])[i], which may leave the row. The source does. */
#pragma once

#include "base/text.h"

/* Appends a `sim.subscripts` pragma for each use of what the code subscripts twice anywhere. */
void cuda_list_subscripts(const char *code, unsigned long file_number, text *pragmas);
