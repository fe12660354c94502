#include "harness/cases/landmarks.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Every sweep has the values under LEAST_VALUE anyway. */
enum { LEAST_VALUE = 8, LARGEST_VALUE = 1 << 24, MOST_NAMED = 12, MOST_UNNAMED = 6 };

typedef struct {
    char text[32]; /* cut short if it is longer */
} word;

typedef ARRAY(word) word_list;

typedef enum { USE_NONE, USE_NAMED, USE_COMPARED, USE_DEFINED } constant_use;

static const char *skip_comment(const char *at) {
    if (string_starts_with(at, "//"))
        return strchrnul(at, '\n');
    const char *end = string_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
    return end ? end + 2 : at;
}

static size_t word_length(const char *at) {
    bool is_number = isdigit((unsigned char)*at);
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_' ||
           (is_number && at[length] == '.'))
        length++;
    return length ? length : MAX(strspn(at, "<>=!"), 1);
}

static word_list split_words(const char *at) {
    word_list words = {0};
    while (*at) {
        const char *next = isspace((unsigned char)*at) ? at + 1 : skip_comment(at);
        if (next == at) {
            word one = {{0}};
            next = at + word_length(at);
            memcpy(one.text, at, MIN((size_t)(next - at), sizeof(one.text) - 1));
            ARRAY_PUSH(&words, one);
        }
        at = next;
    }
    return words;
}

static const char *word_at(const word_list *words, size_t index) {
    return index < words->count ? words->items[index].text : "";
}

static bool is_comparison(const char *spelling) {
    static const char *const SIGNS[] = {"<", "<=", ">", ">=", "==", "!="};
    for (size_t i = 0; i < COUNT_OF(SIGNS); i++)
        if (string_equal(spelling, SIGNS[i]))
            return true;
    return false;
}

static int size_named(const op_spec *op, const char *name) {
    for (int i = 0; i < op->param_count; i++)
        if (op->sizes & PARAM_BIT(i) && strcasecmp(op->params[i].def->name, name) == 0)
            return i;
    return -1;
}

static constant_use use_of(const op_spec *op, const word_list *words, size_t at, landmark *found) {
    const char *before = word_at(words, at - 1), *after = word_at(words, at + 1);
    char *suffix;
    *found = (landmark){strtoll(word_at(words, at), &suffix, 0), -1};
    if (found->value < LEAST_VALUE || found->value > LARGEST_VALUE ||
        suffix[strspn(suffix, "uUlL")])
        return USE_NONE;
    if (is_comparison(before) || is_comparison(after)) {
        found->param = size_named(op, word_at(words, is_comparison(before) ? at - 2 : at + 2));
        return found->param >= 0 ? USE_NAMED : USE_COMPARED;
    }
    bool is_defined = string_equal(word_at(words, at - 2), "define") || string_equal(before, "=") ||
                      string_equal(before, "%");
    return is_defined ? USE_DEFINED : USE_NONE;
}

static bool is_news(const landmark_list *known, landmark found) {
    for (size_t i = 0; i < known->count; i++)
        if (known->items[i].value == found.value && known->items[i].param == found.param)
            return false;
    /* Sweeps pass the small powers of two in every size. */
    return found.param >= 0 || found.value > 256 || (found.value & (found.value - 1)) != 0;
}

static void collect(const op_spec *op, const word_list *words, constant_use wanted, size_t most,
                    landmark_list *out) {
    for (size_t i = 0; i < words->count && out->count < most; i++) {
        landmark found;
        if (use_of(op, words, i, &found) == wanted && is_news(out, found))
            ARRAY_PUSH(out, found);
    }
}

landmark_list landmarks_find(const kernel *k) {
    landmark_list all = {0};
    for (size_t i = 0; i < k->landmark_count; i++)
        ARRAY_PUSH(&all, (landmark){k->landmarks[i], -1});
    bool is_text = k->source.text && strlen(k->source.text) == k->source.size;
    word_list words = split_words(is_text ? k->source.text : "");
    collect(k->op, &words, USE_NAMED, all.count + MOST_NAMED, &all);
    size_t most = all.count + MOST_UNNAMED;
    collect(k->op, &words, USE_COMPARED, most, &all);
    collect(k->op, &words, USE_DEFINED, most, &all);
    free(words.items);
    return all;
}
