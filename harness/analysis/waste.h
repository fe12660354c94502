/* The rules for what in a kernel's counts need not be there. */
#pragma once

#include "harness/analysis/explanation.h"

culprit_list waste_find(arena *pool, const explanation *e, const pricing *prices, waste_kind kind);
