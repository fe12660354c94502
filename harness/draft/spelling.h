/* How a starter's body is spelled in each language. */
#pragma once

#include "harness/draft/starter.h"

/* The type that the language's buffer of this tensor has. */
const char *spelling_element(const starter *s, int tensor);
/* Appends `body`, which is in the portable dialect but indexes tensors as x[i]. */
void spelling_translate(const starter *s, const char *body, text *out);
