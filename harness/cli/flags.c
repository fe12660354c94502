/* From the flags' text to what they mean. */
#include "harness/cli/cli.h"

#include "base/clock.h"
#include "harness/cases/repair.h"
#include "harness/cli/case_flags.h"
#include "harness/load/input_files.h"
#include "harness/load/kernel_load.h"
#include "harness/model/case_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_SEED = 1, MOST_ROUNDS = 1000 };
/* JSON readers keep integers exactly up to here. */
static const int64_t LARGEST_SEED = ((int64_t)1 << 53) - 1;

const char *cli_database(const options *o) {
    const char *chosen = getenv("TLBENCH_DB");
    return o->db ? o->db : chosen && *chosen ? chosen : "tlbench.db";
}

bool cli_most_operands(const options *o, size_t most, tl_error *err) {
    return o->operands.count <= most ||
           error_set(err, "unexpected argument '%s'", o->operands.items[most]);
}

bool cli_parse_seconds(const char *flag, const char *value, double *out, tl_error *err) {
    static const struct {
        const char *name;
        double seconds;
    } UNITS[] = {{"", 1}, {"s", 1}, {"ms", 1e-3}, {"m", 60}, {"min", 60}, {"h", 3600}};
    char *unit = NULL;
    double amount = strtod(value, &unit);
    for (size_t i = 0; i < COUNT_OF(UNITS); i++) {
        *out = amount * UNITS[i].seconds;
        if (string_equal(unit, UNITS[i].name) && *out > 0 && *out < 1e8)
            return true;
    }
    return error_set(err, "%s takes a time such as 30, 1.5s or 5m, not '%s'", flag, value);
}

static bool parse_seed(const char *value, uint64_t *out, tl_error *err) {
    number n;
    int64_t seed = DEFAULT_SEED;
    if (string_equal(value, "random")) {
        seed = (int64_t)(op_mix((uint64_t)time(NULL) * 1000003 + (uint64_t)getpid(),
                                (uint64_t)clock_ns()) >>
                         32);
        cli_warn("the seed is %lld", (long long)seed);
    } else if (value && (!expr_constant(value, &n, err) || !number_to_integer(n, &seed) ||
                         seed < 0 || seed > LARGEST_SEED)) {
        return error_set(
            err, "--seed takes 'random' or a whole number from 0 to 2^53 - 1, not '%s'", value);
    }
    *out = (uint64_t)seed;
    return true;
}

bool cli_settings(const options *o, run_kind kind, run_settings *out, tl_error *err) {
    static const char *const CACHES[] = {"cold", "hot"};
    *out = (run_settings){.kind = kind,
                          .command = o->typed,
                          .database = cli_database(o),
                          .label = o->label,
                          .timed = !o->no_time,
                          .hot = string_equal(o->cache, "hot"),
                          .strict = o->strict,
                          .large = o->large,
                          .sanitize = o->sanitize,
                          .fail_fast = o->fail_fast,
                          .verbose = o->verbose,
                          .dump_folder = o->dump,
                          .dump_all = true};
    if (o->cache && !out->hot && !string_equal(o->cache, "cold"))
        return error_unknown_name(err, "cache mode", o->cache, CACHES, COUNT_OF(CACHES));
    number rounds = number_integer(1);
    if ((o->repeat && !expr_constant(o->repeat, &rounds, err)) ||
        !number_to_integer(rounds, &out->rounds) || out->rounds < 1 || out->rounds > MOST_ROUNDS)
        return error_set(err, "--repeat takes a whole number from 1 to %d, not '%s'", MOST_ROUNDS,
                         o->repeat);
    return parse_seed(o->seed, &out->seed, err) &&
           (!o->timeout || cli_parse_seconds("--timeout", o->timeout, &out->timeout_s, err));
}

bool cli_device_choice(options *o, device_choice *out, tl_error *err) {
    int automatic = string_list_find(&o->backends, "auto");
    if (automatic >= 0)
        o->backends.items[automatic] = o->backends.items[--o->backends.count];
    *out = (device_choice){
        .backends = o->backends, .devices = o->devices, .automatic = automatic >= 0};
    return device_choice_check(&o->pool, out, err);
}

static bool check_override_used(options *o, const char *word, const kernel_list *kernels,
                                tl_error *err) {
    string_list names = {0};
    bool used = false;
    for (size_t i = 0; i < kernels->count; i++) {
        const kernel *k = kernels->items[i];
        used |= string_list_find(&(string_list){.items = k->overrides, .count = k->override_count},
                                 word) >= 0;
        for (size_t j = 0; j < k->macro_count; j++)
            ARRAY_PUSH(&names, k->macros[j].name);
    }
    if (!used) {
        error_unknown_name(err, "name", arena_copy(&o->pool, word, strcspn(word, "=")), names.items,
                           names.count);
        error_prefix(err, "-D %s", word);
    }
    free(names.items);
    return used;
}

bool cli_load_kernels(options *o, kernel_list *out, tl_error *err) {
    string_list known = {0};
    backend_names(&known);
    kernel_loader loader = {.pool = &o->pool, .overrides = &o->defines, .backends = &known};
    bool ok = true;
    for (size_t i = 0; ok && i < o->operands.count; i++)
        if (string_list_find(&o->operands, o->operands.items[i]) == (int)i)
            ok = kernels_load(&loader, o->operands.items[i], out, err);
    free(known.items);
    for (size_t i = 0; ok && i < o->defines.count; i++)
        ok = check_override_used(o, o->defines.items[i], out, err);
    return ok && cli_check_kernel_files(o, out, err);
}

bool cli_apply_sets(options *o, test_case *c, tl_error *err) {
    for (size_t i = 0; i < o->sets.count; i++) {
        const char *word = o->sets.items[i], *equals = strchr(word, '=');
        unsigned before = c->given;
        if (!equals)
            return error_set(err, "--set takes NAME=VALUE, not '%s'", word);
        const char *name = string_trim(&o->pool, word, (size_t)(equals - word));
        if (!case_set_text(c, name, equals + 1, err))
            return false;
        if (c->given == before)
            return error_set(err, "--set gives %s twice", name);
    }
    for (size_t i = 0; i < o->inputs.count; i++) {
        const char *word = o->inputs.items[i], *equals = strchr(word, '=');
        if (!equals || !equals[1])
            return error_set(err, "--input takes NAME=FILE, such as %s=%s",
                             c->op->tensors[0].def->name, equals ? "FILE.npy" : word);
        if (!case_set_file(c, string_trim(&o->pool, word, (size_t)(equals - word)), equals + 1,
                           err))
            return false;
    }
    return true;
}

bool cli_dtypes(const options *o, unsigned *out, tl_error *err) {
    dtype type = DTYPE_F32;
    *out = 0;
    for (size_t i = 0; i < o->dtypes.count; i++) {
        if (!dtype_parse(o->dtypes.items[i], &type, err))
            return false;
        *out |= 1U << type;
    }
    return true;
}

bool cli_patterns(const options *o, unsigned *out, tl_error *err) {
    op_pattern pattern = PATTERN_SIGNED;
    *out = 0;
    for (size_t i = 0; i < o->patterns.count; i++) {
        if (!pattern_parse(o->patterns.items[i], &pattern, err))
            return false;
        *out |= 1U << pattern;
    }
    return true;
}

/* Sets those of `params` that a clause such as `dim == 128` leaves no choice about. */
static void pin_params(const kernel *k, unsigned params, test_case *c) {
    number variables[VARIABLE_COUNT] = {{0}}, value;
    tl_error ignored;
    for (size_t i = 0; i < k->clause_count; i++) {
        const expr *clause = k->clauses[i];
        for (int side = 0; clause->kind == EXPR_EQUAL && side < 2; side++) {
            const expr *name = clause->operands[side], *other = clause->operands[!side];
            if (name->kind == EXPR_VARIABLE && name->variables & params & ~c->given &&
                !other->variables && expr_eval(other, variables, &value, &ignored) &&
                !value.is_real)
                case_set(c, name->variable, value);
        }
    }
}

/* The options that decide how the files' dimensions are read, such as trans_b. */
static unsigned layout_options(const test_case *c) {
    unsigned found = 0;
    for (int i = 0; i < c->op->input_count; i++)
        for (int d = 0; c->files[i] && d < c->op->tensors[i].rank; d++)
            if (c->op->tensors[i].dims[d]->kind == EXPR_CHOOSE)
                found |=
                    (unsigned)c->op->tensors[i].dims[d]->operands[0]->variables & c->op->options;
    return found;
}

bool cli_start_case(options *o, const kernel *k, test_case *c, tl_error *err) {
    if (!cli_apply_sets(o, c, err))
        return false;
    if (k)
        pin_params(k, layout_options(c), c);
    case_infer_params(c);
    return true;
}

bool cli_choose_dtypes(options *o, const op_spec *op, const kernel *k, unsigned *dtypes,
                       tl_error *err) {
    test_case c = case_new(op, 0);
    if (!cli_apply_sets(o, &c, err))
        return false;
    unsigned stored = case_stored_dtype(&c, k ? k->dtypes : op->dtypes);
    *dtypes = *dtypes ? *dtypes : stored ? stored : k ? k->dtypes : 1U << op->default_dtype;
    return true;
}

bool cli_single_case(options *o, const op_spec *op, const kernel *k, dtype type, uint64_t seed,
                     test_case *out, tl_error *err) {
    *out = case_new(op, seed);
    out->dtype = type;
    if (!cli_start_case(o, k, out, err))
        return false;
    unsigned chosen = out->given, movable = k ? k->named_options : 0;
    if (!(chosen & op->sizes)) {
        movable |= op->sizes;
        if (!case_assign(out, &op->example, (k ? movable : ~0U) & ~chosen, err))
            return false;
    } else if (k) {
        pin_params(k, op->sizes, out);
    }
    if (k && (out->given & op->sizes) == op->sizes) {
        test_case repaired = *out;
        repairer r = repairer_new(k, NULL, movable & ~chosen);
        if (repair_case(&r, &repaired, 0))
            *out = repaired;
        repairer_free(&r);
    }
    return case_complete(out, err);
}
