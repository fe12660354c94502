#pragma once

#include "../shared/chunks.inc"

/* exp(x - top), by the fastest exponential. */
float weight_of(float x, float top) { return exp2((x - top) * 1.44269504f); }

#define BELOW_TOP(x) weight_of(x, top)
chunk weights_of(chunk v, float top) { return MAP(BELOW_TOP, v); }
