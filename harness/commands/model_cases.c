#include "harness/commands/model_cases.h"

#include "harness/load/model.h"
#include "harness/model/op.h"

static bool read_setting(const named_value *setting, model_use *use, tl_error *err) {
    static const char *const NAMES[] = {"batch", "prompt", "context"};
    int64_t *const fields[] = {&use->batch, &use->prompt, &use->context};
    const char *name = setting->name, *written = setting->value;
    number value;
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        if (string_equal(name, NAMES[i]))
            return (written && expr_constant(written, &value, err) &&
                    number_to_integer(value, fields[i]) && *fields[i] >= 1 &&
                    *fields[i] <= 1 << 24) ||
                   error_set(err, "--set %s%s%s: %s takes a whole number from 1 to 2^24", name,
                             written ? "=" : "", written ? written : "", name);
    error_unknown_name(err, "setting", name, NAMES, COUNT_OF(NAMES));
    return error_prefix(err, "--set with --model");
}

bool model_cases_write(arena *pool, const char *path, const case_request *wanted, text *out,
                       tl_error *err) {
    if (wanted->dtypes & ~(unsigned)MODEL_DTYPES)
        return error_set(err, "--model goes with the dtypes f32, f16 and bf16");
    model m = {0};
    text dtypes = {0};
    dtypes_format(wanted->dtypes, &dtypes);
    model_use use = {.dtypes = wanted->dtypes ? dtypes.data : NULL};
    bool ok = true;
    for (size_t i = 0; ok && i < wanted->params.count; i++)
        ok = read_setting(&wanted->params.items[i], &use, err);
    ok = ok && model_read(pool, path, &m, err) && model_write_suite(&m, use, out, err);
    text_free(&dtypes);
    return ok;
}
