/* The bits that fill guards, and outputs and scratch before a launch. Each is a 32-bit word that
 * repeats, so that a device can write it with one fill. */
#pragma once

#include "harness/model/job.h"

typedef enum {
    POISON_NAN,    /* spreads through any arithmetic, even a product with 0 */
    POISON_FINITE, /* for what NaN hides: max() ignores it, and adding to it changes no bit */
    POISON_PLAIN,  /* inside an output: an ordinary value, as a reused buffer would hold */
    POISON_NONE,   /* zeros, to find out which poison a wrong result came from */
} poison_style;

/* The gaps lie inside, between the elements of a strided tensor. */
typedef enum { ZONE_BEFORE, ZONE_AFTER, ZONE_INSIDE, ZONE_GAPS, ZONE_COUNT } buffer_zone;

/* Every guard of a job has its own word, so that copying one into another shows. */
uint32_t poison_word(const job_buffer *buffer, int index, buffer_zone zone, poison_style style);
/* The word inside an output or scratch buffer. */
uint32_t poison_inside(dtype type, poison_style style);
/* Whether an element of such a buffer holds that word's bits. */
bool poison_is_at(dtype type, poison_style style, const void *data, int64_t index);
/* What a buffer that no input fills holds before a launch of only some groups: its `fill`, else NaN
 * poison in an output, else zeros. `page` is aligned to 8 bytes, and `bytes` a multiple of 8. */
void poison_blank_page(const job_buffer *buffer, void *page, size_t bytes);
