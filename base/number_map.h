/* A hash table from 64-bit keys to 64-bit values. Starts as {0}. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    struct number_entry *entries;
    size_t count, capacity;
} number_map;

/* The key's value, which starts as 0. The pointer is good until the next call. */
uint64_t *number_map_place(number_map *map, uint64_t key);
/* 0 for a key that is not there. */
uint64_t number_map_get(const number_map *map, uint64_t key);
void number_map_free(number_map *map);

/* Keys for names and for pairs. Two that differ are equal once in 2^64. */
uint64_t key_of_text(const char *start, size_t length);
uint64_t key_of_string(const char *string);
uint64_t key_of_pair(uint64_t first, uint64_t second);
