/* Inputs whose elements depend on each other: permutations, distinct indices, ragged lengths. */
#pragma once

#include "harness/model/case.h"

/* Writes one input that has a structure into `inputs`, which holds those before it. */
void structured_draw(const test_case *c, int tensor, uint64_t key, void *inputs);
