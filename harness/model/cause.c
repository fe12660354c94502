#include "harness/model/cause.h"

#include "base/hash.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

static const char *const WORDS[] = {
#define X(name, words) words,
    EACH_CAUSE(X)
#undef X
        "" /* CAUSE_UNKNOWN */
};

result_cause cause_about(cause_kind kind, const char *subject) {
    result_cause cause = {.kind = kind};
    string_copy(cause.subject, sizeof(cause.subject), subject);
    return cause;
}

result_cause cause_at(cause_kind kind, const char *place) {
    digest sum = {0};
    digest_add_string(&sum, place);
    return (result_cause){.kind = kind, .place = sum.low | 1};
}

bool cause_equal(const result_cause *a, const result_cause *b) {
    return a->kind == b->kind && a->place == b->place && string_equal(a->subject, b->subject);
}

cause_words cause_format(const result_cause *cause) {
    cause_words out;
    const char *kind = WORDS[cause->kind];
    snprintf(out.text, sizeof(out.text), "%s%s%s", kind, *kind && *cause->subject ? " " : "",
             cause->subject);
    return out;
}

result_cause cause_parse(const char *words) {
    for (cause_kind kind = CAUSE_NONE; kind < CAUSE_UNKNOWN; kind++) {
        if (!string_starts_with(words, WORDS[kind]))
            continue;
        const char *rest = words + strlen(WORDS[kind]);
        if (!*rest || (kind != CAUSE_NONE && rest[0] == ' ' && rest[1]))
            return cause_about(kind, *rest ? rest + 1 : "");
    }
    return cause_about(CAUSE_UNKNOWN, words);
}

bool cause_is_wrong_value(cause_kind kind) {
    return kind == CAUSE_WRONG || kind == CAUSE_NAN;
}
