/* A starter in WGSL, whose syntax is too far from C's for spelling.h. */
#pragma once

#include "harness/draft/starter.h"

/* False if some tensor has a type for which there are no helpers. */
bool wgsl_starter_reaches_elements(const starter *s);
/* Appends the declarations and the entry. `tensors` and `params` are the bits of those it takes. */
void wgsl_starter_write(const starter *s, unsigned tensors, unsigned params, const char *body,
                        text *out);
