/* Seeded mutations of valid inputs: a quick relative of scripts/fuzz. */
#include "base/pcg.h"
#include "tests/unit/support/parsers.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

enum { MUTANTS = 3000, MOST_CHANGES = 3 };

typedef ARRAY(text) text_list;

static void keep_sample(void *context, const void *bytes, size_t length) {
    text sample = {0};
    text_append_bytes(&sample, bytes, length);
    ARRAY_PUSH((text_list *)context, sample);
}

/* Replaces a short stretch by a token, by a random byte or by a stretch from elsewhere. */
static void mutate(text *input, pcg *random) {
    static const char *const TOKENS[] = {
        "",   "0",  "-1", "9223372036854775807", "1e999", "(", "]", "{", ",",
        ": ", "\n", "*a", "\xff\xff\xff\xff",    "<< 62"};
    size_t at = pcg_below(random, input->length + 1), kind = pcg_below(random, 3);
    size_t cut = pcg_below(random, 4), from = pcg_below(random, input->length + 1);
    text changed = {0};
    text_append_bytes(&changed, input->data, at);
    if (kind == 0)
        text_append(&changed, TOKENS[pcg_below(random, COUNT_OF(TOKENS))]);
    else if (kind == 1)
        text_append_bytes(&changed, &(char){(char)pcg_next(random)}, cut = 1);
    else
        text_append_bytes(&changed, input->data + from, MIN(input->length - from, 12));
    size_t rest = MIN(at + cut, input->length);
    text_append_bytes(&changed, input->data + rest, input->length - rest);
    text_free(input);
    *input = changed;
}

/* From memory of just that size, so that a sanitizer sees any read past it. */
static bool accepts(const parser_target *target, const text *input) {
    char *exact = memcpy(xmalloc(MAX(input->length, 1)), input->data, input->length);
    bool accepted = target->parse(exact, input->length);
    free(exact);
    return accepted;
}

static void survives_mutations(void **state) {
    const parser_target *target = *state;
    text_list samples = {0};
    pcg random = pcg_seed(1, 1);
    int accepted = 0;
    target->give_samples(keep_sample, &samples);
    for (size_t i = 0; i < samples.count; i++)
        if (!accepts(target, &samples.items[i]))
            fail_msg("it refuses a valid sample: %s", samples.items[i].data);
    for (size_t i = 0; samples.count && i < MUTANTS; i++) {
        const text *sample = &samples.items[i % samples.count];
        text mutant = {0};
        text_append_bytes(&mutant, sample->data, sample->length);
        for (uint64_t changes = 1 + pcg_below(&random, MOST_CHANGES); changes; changes--)
            mutate(&mutant, &random);
        accepted += accepts(target, &mutant);
        text_free(&mutant);
    }
    assert_in_range(accepted, 1, MUTANTS - 1);
    for (size_t i = 0; i < samples.count; i++)
        text_free(&samples.items[i]);
    free(samples.items);
}

int main(void) {
    int failed = 0;
    for (const parser_target *target = PARSER_TARGETS; target->name; target++) {
        const struct CMUnitTest tests[] = {
            {target->name, survives_mutations, .initial_state = (void *)target}};
        failed += cmocka_run_group_tests(tests, NULL, NULL);
    }
    return failed;
}
