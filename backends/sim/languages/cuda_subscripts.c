#include "backends/sim/languages/cuda_subscripts.h"

#include "base/number_map.h"
#include "source/tokens.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_STATEMENT = 64 }; /* lines */

typedef struct {
    token_list tokens;
    number_map ranks;  /* the most subscripts that a name has anywhere, where that is 2 or more */
    number_map macros; /* a set of names */
} source_survey;

/* Also gives the token after the last. */
static unsigned count_subscripts(const token *name, const token **after) {
    unsigned count = 0;
    for (*after = token_next(name); token_is(*after, "["); count++)
        *after = token_next(tokens_seek(token_next(*after), "]"));
    return count;
}

/* 0 where the use may yield a pointer: after an `&`, or in a cast to an array. */
static unsigned plain_subscripts(const token *first, const token *name) {
    const token *before = name, *after = NULL;
    unsigned count = count_subscripts(name, &after);
    while (before > first && token_is(before - 1, "("))
        before--;
    bool is_address = before > first && token_is(before - 1, "&") &&
                      !(before - 1 > first && token_is(before - 2, "&"));
    return is_address || (before < name && token_is(after, ")") && token_is(after + 1, "["))
               ? 0
               : count;
}

/* One from another file is known by its capitals. */
static bool calls_macro(const source_survey *survey, const token *first, const token *end) {
    for (const token *at = first; at < end; at++)
        if (at->kind == TOKEN_NAME && token_is(at + 1, "(") &&
            (number_map_get(&survey->macros, key_of_string(at->text)) ||
             (strlen(at->text) > 1 && !strpbrk(at->text, "abcdefghijklmnopqrstuvwxyz"))))
            return true;
    return false;
}

static void list_statement(const source_survey *survey, const token *first, const token *end,
                           unsigned long file_number, text *pragmas) {
    if (end->line - first->line > LONGEST_STATEMENT)
        return;
    for (const token *at = first; at < end; at++) {
        uint64_t rank = number_map_get(&survey->ranks, key_of_string(at->text));
        if (!rank)
            continue;
        unsigned count = plain_subscripts(first, at);
        count = count < rank || calls_macro(survey, first, end) ? 0 : count;
        for (int line = first->line; line <= end->line; line++)
            text_printf(pragmas, "\n.pragma \"sim.subscripts %lu %d %s %u\";", file_number, line,
                        at->text, count);
    }
}

void cuda_list_subscripts(const char *code, unsigned long file_number, text *pragmas) {
    arena pool = {0};
    token_list all = tokens_of(&pool, code);
    source_survey survey = {.tokens = tokens_outside_directives(&all)};
    for (const token *at = all.items, *after; at->kind != TOKEN_END; at++) {
        if (at->opens_directive && token_is(at + 1, "define"))
            *number_map_place(&survey.macros, key_of_string(at[2].text)) = 1;
        unsigned count = at->kind == TOKEN_NAME ? count_subscripts(at, &after) : 0;
        if (count > MAX(number_map_get(&survey.ranks, key_of_string(at->text)), 1))
            *number_map_place(&survey.ranks, key_of_string(at->text)) = count;
    }
    const token *first = survey.tokens.items;
    for (const token *at = first; at->kind != TOKEN_END; at++) {
        if (token_among(at, "; { }")) {
            list_statement(&survey, first, at, file_number, pragmas);
            first = at + 1;
        }
    }
    number_map_free(&survey.ranks);
    number_map_free(&survey.macros);
    free(survey.tokens.items);
    free(all.items);
    arena_free(&pool);
}
