#include "harness/cli/flag_values.h"

#include "harness/cli/printing.h"
#include "harness/model/run.h"

#include <stdlib.h>
#include <string.h>

common_request read_common(const command_line *line) {
    return (common_request){.database = line_text(line, FLAG_DB),
                            .output = line_text(line, FLAG_OUTPUT),
                            .origin = line->typed,
                            .words = line->words,
                            .verbose = line_has(line, FLAG_VERBOSE),
                            .listener = TERMINAL_LISTENER};
}

device_request read_devices(command_line *line) {
    const string_list *named = &line->values[FLAG_BACKEND];
    device_request where = {.backends.items =
                                arena_alloc(&line->pool, named->count, sizeof(const char *)),
                            .devices = line->values[FLAG_DEVICE]};
    for (size_t i = 0; i < named->count; i++) {
        if (string_equal(named->items[i], "auto"))
            where.automatic = true;
        else
            where.backends.items[where.backends.count++] = named->items[i];
    }
    return where;
}

kernel_request read_kernels(const command_line *line) {
    return (kernel_request){.files = line->operands,
                            .overrides = line->values[FLAG_OVERRIDE],
                            .problem = {line_text(line, FLAG_PROBLEM),
                                        line_text(line, FLAG_WORKLOADS),
                                        line_text(line, FLAG_PRECISION)}};
}

static named_values read_pairs(command_line *line, flag id) {
    const string_list *words = &line->values[id];
    named_values pairs = {.items = arena_alloc(&line->pool, words->count, sizeof(named_value))};
    for (; pairs.count < words->count; pairs.count++) {
        const char *word = words->items[pairs.count], *equals = strchrnul(word, '=');
        pairs.items[pairs.count] = (named_value){
            string_trim(&line->pool, word, (size_t)(equals - word)), *equals ? equals + 1 : NULL};
    }
    return pairs;
}

static bool read_integer(const char *value, int64_t least, int64_t most, int64_t *out) {
    number n;
    tl_error ignored; /* the caller says what the flag takes */
    return expr_constant(value, &n, &ignored) && number_to_integer(n, out) && *out >= least &&
           *out <= most;
}

static bool read_seed(const char *value, seed_request *out, tl_error *err) {
    bool is_random = string_equal(value, "random");
    int64_t seed = 0;
    if (value && !is_random && !read_integer(value, 0, LARGEST_SEED, &seed))
        return error_set(
            err, "--seed takes 'random' or a whole number from 0 to 2^53 - 1, not '%s'", value);
    *out = (seed_request){is_random ? SEED_RANDOM
                          : value   ? SEED_GIVEN
                                    : SEED_DEFAULT,
                          (uint64_t)seed};
    return true;
}

bool read_cases(command_line *line, case_request *out, tl_error *err) {
    const string_list *dtypes = &line->values[FLAG_DTYPE], *patterns = &line->values[FLAG_PATTERN];
    dtype type = DTYPE_F32;
    op_pattern pattern = PATTERN_SIGNED;
    *out = (case_request){.params = read_pairs(line, FLAG_SET),
                          .inputs = read_pairs(line, FLAG_INPUT)};
    for (size_t i = 0; i < dtypes->count; i++) {
        if (!dtype_parse(dtypes->items[i], &type, err))
            return false;
        out->dtypes |= 1U << type;
    }
    for (size_t i = 0; i < patterns->count; i++) {
        if (!pattern_parse(patterns->items[i], &pattern, err))
            return false;
        out->patterns |= 1U << pattern;
    }
    return read_seed(line_text(line, FLAG_SEED), &out->seed, err);
}

bool read_selection(command_line *line, selection_request *out, tl_error *err) {
    *out = (selection_request){.kernels = read_kernels(line),
                               .suites = line->values[FLAG_SUITE],
                               .op = line_text(line, FLAG_OP),
                               .model = line_text(line, FLAG_MODEL),
                               .large = line_has(line, FLAG_LARGE)};
    return read_cases(line, &out->cases, err);
}

bool read_seconds(const command_line *line, flag id, double *out, tl_error *err) {
    static const struct {
        const char *name;
        double seconds;
    } UNITS[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}};
    const char *value = line_text(line, id);
    if (!value)
        return true;
    char *unit = NULL;
    double amount = strtod(value, &unit);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        *out = amount * UNITS[i].seconds;
        if (string_equal(unit, UNITS[i].name) && *out > 0 && *out < LONGEST_TIME_S)
            return true;
    }
    return error_set(err, "%s takes a time such as 30, 1.5s or 5m, not '%s'", flag_name(id), value);
}

bool read_execution(command_line *line, execution_request *out, tl_error *err) {
    *out = (execution_request){.where = read_devices(line),
                               .label = line_text(line, FLAG_LABEL),
                               .dump = line_text(line, FLAG_DUMP),
                               .strict = line_has(line, FLAG_STRICT),
                               .fail_fast = line_has(line, FLAG_FAIL_FAST),
                               .omits_simulator = line_has(line, FLAG_NO_SIM)};
    return read_seconds(line, FLAG_TIMEOUT, &out->timeout_s, err);
}

bool read_timing(const command_line *line, times_request *out, tl_error *err) {
    static const char *const CACHES[] = {"cold", "hot"};
    const char *cache = line_text(line, FLAG_CACHE), *repeat = line_text(line, FLAG_REPEAT);
    *out = (times_request){.skipped = line_has(line, FLAG_NO_TIME),
                           .cache = string_equal(cache, "cold")  ? CACHE_COLD
                                    : string_equal(cache, "hot") ? CACHE_HOT
                                                                 : CACHE_DEFAULT};
    if (cache && out->cache == CACHE_DEFAULT)
        return error_unknown_name(err, "cache mode", cache, CACHES, COUNT_OF(CACHES));
    return !repeat || read_integer(repeat, 1, MOST_REPEATS, &out->rounds) ||
           error_set(err, "--repeat takes a whole number from 1 to %d, not '%s'", MOST_REPEATS,
                     repeat);
}

bool read_gate(const command_line *line, gate_request *out, tl_error *err) {
    const char *value = line_text(line, FLAG_THRESHOLD);
    char *unit = NULL;
    *out = (gate_request){.has_threshold = value != NULL,
                          .threshold = value ? strtod(value, &unit) / 100 : 0,
                          .allow_missing = line_has(line, FLAG_ALLOW_MISSING),
                          .counts = line_has(line, FLAG_COUNTS)};
    double unused = 0;
    return !value ||
           (unit != value && string_equal(unit, "%") && request_threshold(out, &unused, err)) ||
           error_set(err, "--threshold takes a percentage such as 5%%, not '%s'", value);
}

/* The number that the first `length` characters spell, or -1. */
static int64_t whole_number(const char *digits, size_t length) {
    enum { MOST_DIGITS = 9 };
    bool valid = length && length <= MOST_DIGITS && strspn(digits, "0123456789") == length;
    return valid ? strtoll(digits, NULL, 10) : -1;
}

bool read_shard(const command_line *line, shard_request *out, tl_error *err) {
    const char *value = line_text(line, FLAG_SHARD), *slash = value ? strchr(value, '/') : NULL;
    *out = (shard_request){0};
    if (slash)
        *out = (shard_request){.number = whole_number(value, (size_t)(slash - value)),
                               .count = whole_number(slash + 1, strlen(slash + 1))};
    return !value || (out->number >= 1 && out->number <= out->count && out->count <= MOST_SHARDS) ||
           error_set(err, "--shard takes I/N with 1 <= I <= N <= %d, such as 2/4, not '%s'",
                     MOST_SHARDS, value);
}
