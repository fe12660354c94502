/* A finding of `explain` in words. */
#pragma once

#include "harness/analysis/explanation.h"

/* "my.cu:12", or the launch's entry. */
const char *culprit_place(arena *pool, const culprit *one);
/* What is wasted and what helps, in whole sentences. */
const char *finding_words(arena *pool, const explanation *e, const waste_finding *found);
const char *finding_worth(arena *pool, const explanation *e, const waste_finding *found);
