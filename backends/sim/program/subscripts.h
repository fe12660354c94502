/* Checks the inner indices of an array of arrays in CUDA's debug build. */
#pragma once

#include "backends/sim/program/builder.h"

/* Comes before each statement is decoded, and may emit a check. */
void subscripts_follow(builder *b);
/* Comes after the last, when the arrays' shapes are known. Completes or drops each check. */
void subscripts_finish(builder *b);
