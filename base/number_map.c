#include "base/number_map.h"

#include "base/hash.h"
#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct number_entry {
    uint64_t key, value;
    bool is_used;
} number_entry;

static uint64_t scramble(uint64_t bits) {
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 29) * 0xBF58476D1CE4E5B9U;
    return bits ^ bits >> 32;
}

static number_entry *find(const number_map *map, uint64_t key) {
    size_t at = scramble(key) & (map->capacity - 1);
    while (map->entries[at].is_used && map->entries[at].key != key)
        at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static void grow(number_map *map) {
    number_map larger = {.count = map->count, .capacity = MAX(16, 2 * map->capacity)};
    larger.entries = xcalloc(larger.capacity, sizeof(number_entry));
    for (size_t i = 0; i < map->capacity; i++)
        if (map->entries[i].is_used)
            *find(&larger, map->entries[i].key) = map->entries[i];
    free(map->entries);
    *map = larger;
}

uint64_t *number_map_place(number_map *map, uint64_t key) {
    if (2 * map->count >= map->capacity)
        grow(map);
    number_entry *entry = find(map, key);
    map->count += !entry->is_used;
    entry->key = key;
    entry->is_used = true;
    return &entry->value;
}

uint64_t number_map_get(const number_map *map, uint64_t key) {
    return map->count ? find(map, key)->value : 0;
}

void number_map_free(number_map *map) {
    free(map->entries);
    *map = (number_map){0};
}

uint64_t key_of_text(const char *start, size_t length) {
    digest sum = {0};
    digest_add(&sum, start, length);
    return sum.low;
}

uint64_t key_of_string(const char *string) {
    return key_of_text(string, strlen(string));
}

uint64_t key_of_pair(uint64_t first, uint64_t second) {
    return scramble(first + 1) + second;
}
