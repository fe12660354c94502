/* The input elements that a user's reference never reads, such as the tail of a cache, where the op
 * does not say which are unused. */
#pragma once

#include "harness/cases/unused.h"

/* Puts NaN into those that a short search finds, if the case is small and unused_is_sought. Inputs
 * in the set `pinned` stay. `inputs` must start a shared mapping, and `out` be empty. */
void unread_poison(const test_case *c, unsigned pinned, void *inputs, unused_elements *out);
