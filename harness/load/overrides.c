#include "harness/load/overrides.h"

#include "harness/load/header_names.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* With any suffix, as in -1.5e-3f and 0xFFu. */
static bool is_number(const char *value) {
    char *suffix = NULL;
    value += *value == '-' || *value == '+';
    if (!isdigit((unsigned char)value[*value == '.']))
        return false;
    (void)strtod(value, &suffix);
    return !*suffix || is_identifier(suffix);
}

bool override_is_plain(const char *word) {
    arena pool = {0};
    const char *equals = strchrnul(word, '='), *value = equals + (*equals == '=');
    bool plain = is_identifier(arena_copy(&pool, word, (size_t)(equals - word))) &&
                 (!*value || is_identifier(value) || is_number(value));
    arena_free(&pool);
    return plain;
}

bool override_is_candidate(const kernel *k, const char *word) {
    arena pool = {0};
    string_list values = {0};
    tl_error ignored; /* loading the kernel has told it */
    const char *equals = strchrnul(word, '='),
               *name = arena_copy(&pool, word, (size_t)(equals - word));
    const node *space = node_get(k->header, "tune");
    bool listed = *equals && space &&
                  node_words(&pool, node_get(space, name), name, &values, &ignored) &&
                  string_list_find(&values, equals + 1) >= 0;
    free(values.items);
    arena_free(&pool);
    return listed;
}
