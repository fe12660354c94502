/* Numbers keys in the order in which they first come, for grouping and for looking up. */
#pragma once

#include "base/json.h"

/* Starts as {0}. */
typedef struct {
    json_t *numbers;
    size_t count;
} numbering;

/* Keys are any bytes. One that is new gets the number `count` had. */
size_t numbering_add(numbering *all, const char *key, size_t length);
/* `count` if the key has not come. */
size_t numbering_find(const numbering *all, const char *key, size_t length);
void numbering_free(numbering *all);
