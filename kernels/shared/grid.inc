#pragma once

/* Spreads i over [0, count) in a grid of any size. Unsigned, so that no count overflows it. */
#define GRID_LOOP(i, count) \
    for (int i = global_id(0); uint(i) < uint(count); i = int(uint(i) + uint(global_size(0))))
