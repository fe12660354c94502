/* --model, with the --set and --dtype that go with it. */
#include "harness/cli/case_flags.h"

#include "harness/load/model.h"

#include <stdlib.h>
#include <string.h>

static bool read_setting(arena *pool, const char *word, model_use *use, tl_error *err) {
    static const char *const NAMES[] = {"batch", "prompt", "context"};
    int64_t *const fields[] = {&use->batch, &use->prompt, &use->context};
    const char *equals = strchrnul(word, '='),
               *name = string_trim(pool, word, (size_t)(equals - word));
    number value;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (string_equal(name, NAMES[i]))
            return (*equals && expr_constant(equals + 1, &value, err) &&
                    number_to_integer(value, fields[i]) && *fields[i] >= 1 &&
                    *fields[i] <= 1 << 24) ||
                   error_set(err, "--set %s: %s takes a whole number from 1 to 2^24", word, name);
    error_unknown_name(err, "setting", name, NAMES, COUNT_OF(NAMES));
    return error_prefix(err, "--set with --model");
}

bool cli_model_suite(options *o, text *out, tl_error *err) {
    model m = {0};
    model_use use = {0};
    text dtypes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < o->dtypes.count; i++) {
        dtype type = DTYPE_F32;
        ok = dtype_parse(o->dtypes.items[i], &type, err) &&
             (type <= DTYPE_BF16 ||
              error_set(err, "--model goes with the dtypes f32, f16 and bf16"));
        text_separate(&dtypes, ", ");
        text_append(&dtypes, DTYPES[type].name);
    }
    use.dtypes = dtypes.data;
    for (size_t i = 0; ok && i < o->sets.count; i++)
        ok = read_setting(&o->pool, o->sets.items[i], &use, err);
    ok = ok && model_read(&o->pool, o->model, &m, err) && model_write_suite(&m, use, out, err);
    free(m.uncovered.items);
    text_free(&dtypes);
    return ok;
}
