/* Shaders that use much of SPIR-V, for the simulator's tests and as seeds for fuzzing. Each writes
 * floats to binding 0. */
#pragma once

#include "base/text.h"

/* GLSL for one group, whose results do not depend on the subgroup's width. Ends with NULL. */
extern const char *const SAMPLE_SHADERS[];

enum { PRODUCT_SIDE = 8 };

/* Appends a module for one subgroup of `width`, which numbers the 8 x 8 floats Y from 0 and then
 * replaces them by Y times its transpose, plus Y. Its cooperative matrices are written word by
 * word, because Debian 12's compiler lacks them. */
void sample_cooperative_product(unsigned width, text *module);
