/* How a starter's body is spelled in each language. */
#pragma once

#include "harness/draft/starter.h"

dtype spelling_type_of(const starter *s, int tensor);
/* False if the language has only the bytes of some tensor, and its dtype's row no `load`. */
bool spelling_reaches_elements(const starter *s);
/* With the `type` of its buffer, and a `load` and a `store`, none of them NULL. */
dtype_spelling spelling_of_tensor(const starter *s, int tensor);
/* Appends `body`, which is in the portable dialect but indexes tensors as x[i]. */
void spelling_translate(const starter *s, const char *body, text *out);
