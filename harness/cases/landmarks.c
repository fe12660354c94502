#include "harness/cases/landmarks.h"

#include "source/tokens.h"

#include <stdlib.h>
#include <string.h>

/* Every sweep has the values under LEAST_VALUE anyway. */
enum { LEAST_VALUE = 8, LARGEST_VALUE = 1 << 24, MOST_NAMED = 12, MOST_UNNAMED = 6 };

typedef enum { USE_NONE, USE_NAMED, USE_COMPARED, USE_DEFINED } constant_use;

/* The source's tokens, with one for each run of the signs that comparisons are made of. */
static token_list split_words(arena *pool, const char *code) {
    token_list words = tokens_of(pool, code);
    size_t count = 0;
    for (const token *at = words.items, *end; at->kind != TOKEN_END; at = end) {
        for (end = at + 1;
             token_among(at, "< > = !") && token_among(end, "< > = !") && !end->spaced;)
            end++;
        token word = *at;
        word.text = end > at + 1 ? tokens_spell(pool, at, end) : at->text;
        words.items[count++] = word;
    }
    words.count = count;
    return words;
}

static bool is_comparison(const char *spelling) {
    static const char *const SIGNS[] = {"<", "<=", ">", ">=", "==", "!="};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (string_equal(spelling, SIGNS[i]))
            return true;
    return false;
}

int landmarks_size_named(const op_spec *op, const char *name) {
    for (int i = 0; i < op->param_count; i++)
        if (op->sizes & PARAM_BIT(i) && strcasecmp(op->params[i].def->name, name) == 0)
            return i;
    return -1;
}

static constant_use use_of(const op_spec *op, const token_list *words, size_t at, landmark *found) {
    const char *before = tokens_text_at(words, at - 1), *after = tokens_text_at(words, at + 1);
    char *suffix;
    *found = (landmark){strtoll(tokens_text_at(words, at), &suffix, 0), -1};
    if (found->value < LEAST_VALUE || found->value > LARGEST_VALUE ||
        suffix[strspn(suffix, "uUlL")])
        return USE_NONE;
    if (is_comparison(before) || is_comparison(after)) {
        found->param = landmarks_size_named(
            op, tokens_text_at(words, is_comparison(before) ? at - 2 : at + 2));
        return found->param >= 0 ? USE_NAMED : USE_COMPARED;
    }
    bool is_defined = string_equal(tokens_text_at(words, at - 2), "define") ||
                      string_equal(before, "=") || string_equal(before, "%");
    return is_defined ? USE_DEFINED : USE_NONE;
}

static bool is_news(const landmark_list *known, landmark found) {
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].value == found.value && known->items[i].param == found.param)
            return false;
    /* Sweeps pass the small powers of two in every size. */
    return found.param >= 0 || found.value > 256 || (found.value & (found.value - 1)) != 0;
}

static void collect(const op_spec *op, const token_list *words, constant_use wanted, size_t most,
                    landmark_list *out) {
    for (size_t i = 0; i < words->count && out->count < most; i++) {
        landmark found;
        if (use_of(op, words, i, &found) == wanted && is_news(out, found))
            ARRAY_PUSH(out, found);
    }
}

token_list landmarks_words(arena *pool, const kernel *k) {
    bool is_text = k->source.text && strlen(k->source.text) == k->source.size;
    return split_words(pool, is_text ? k->source.text : "");
}

landmark_list landmarks_find(const kernel *k) {
    landmark_list all = {0};
    for (size_t i = 0; i < k->landmark_count; i++)
        ARRAY_PUSH(&all, (landmark){k->landmarks[i], -1});
    arena pool = {0};
    token_list words = landmarks_words(&pool, k);
    collect(k->op, &words, USE_NAMED, all.count + MOST_NAMED, &all);
    size_t most = all.count + MOST_UNNAMED;
    collect(k->op, &words, USE_COMPARED, most, &all);
    collect(k->op, &words, USE_DEFINED, most, &all);
    free(words.items);
    arena_free(&pool);
    return all;
}
