/* Expert e's blocks of `height` rows take the slots from offsets[e] / height + e on, so a group finds
 * its expert by bisection and no pass has to count blocks. A slot may be empty. */
#pragma once

#define FIRST_SLOT(e, height) (load(offsets, e) / (height) + (e))
/* Declares the slot's `expert`, its first row `top`, and the `count` of its rows. */
#define FIND_SLOT(slot, height, expert, top, count) \
    int expert = 0; \
    for (int end = experts; end - expert > 1;) { \
        int middle = (expert + end) / 2; \
        bool is_reached = FIRST_SLOT(middle, height) <= (slot); \
        expert = is_reached ? middle : expert; \
        end = is_reached ? end : middle; \
    } \
    int top = load(offsets, expert) + ((slot) - FIRST_SLOT(expert, height)) * (height); \
    int count = min(load(offsets, expert + 1) - top, height);
