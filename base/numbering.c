#include "base/numbering.h"

size_t numbering_add(numbering *all, const char *key, size_t length) {
    size_t found = numbering_find(all, key, length);
    if (!all->numbers)
        all->numbers = json_object();
    if (found == all->count)
        json_object_setn_new_nocheck(all->numbers, key, length,
                                     json_integer((json_int_t)all->count++));
    return found;
}

size_t numbering_find(const numbering *all, const char *key, size_t length) {
    const json_t *found = json_object_getn(all->numbers, key, length);
    return found ? (size_t)json_integer_value(found) : all->count;
}

void numbering_free(numbering *all) {
    json_decref(all->numbers);
    *all = (numbering){0};
}
