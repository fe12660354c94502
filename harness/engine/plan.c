#include "harness/engine/plan.h"

#include "base/host.h"
#include "base/version.h"
#include "harness/engine/fit.h"
#include "harness/judge/expected.h"
#include "harness/load/earlier.h"

#include <stdlib.h>

/* A suite's case beyond this cost counts as large even if it does not say so. */
static const double MOST_CPU_COST = 5e10;
enum { FIT_ON_GPU = 1 << 30, FIT_ON_CPU = 128 << 20 };

plan plan_new(const run_settings *settings) {
    return (plan){.settings = settings,
                  .host_memory = host_available_memory() / 10 * 9,
                  .scratch = xmalloc(sizeof(bound_kernel))};
}

void plan_free(plan *p) {
    for (size_t i = 0; i < p->items.count; i++)
        free(p->items.items[i]->tasks.items);
    free(p->items.items);
    free(p->index);
    free(p->scratch);
    arena_free(&p->pool);
}

digest plan_digest(const plan *p) {
    const run_settings *s = p->settings;
    const double figures[] = {s->timeout_s, s->timed, s->hot,       (double)s->rounds,
                              s->strict,    s->large, s->fail_fast, (double)s->shard.number};
    digest sum = s->shard.set;
    digest_add_string(&sum, TLBENCH_VERSION);
    digest_add_string(&sum, s->label);
    if (s->counts)
        digest_add_string(&sum, "counts");
    digest_add(&sum, figures, sizeof(figures));
    for (size_t i = 0; i < p->items.count; i++) {
        const plan_item *item = p->items.items[i];
        digest_add(&sum, &item->key, sizeof(item->key));
        if (item->c.op->own)
            digest_add(&sum, &item->c.op->own->binary, sizeof(digest));
        for (const task *t = item->tasks.items; t < item->tasks.items + item->tasks.count; t++) {
            const char *const names[] = {t->k->name, t->on->id, t->on->info.name,
                                         t->on->info.driver};
            digest_add(&sum, &t->k->hash, sizeof(t->k->hash));
            digest_add(&sum, &t->k->source.surroundings, sizeof(digest));
            for (size_t j = 0; j < COUNT_OF(names); j++)
                digest_add_string(&sum, names[j]);
        }
    }
    return sum;
}

static bool has_unhashed_code(const kernel *k) {
    bool found = !k->source.cacheable || LANGUAGES[k->source.language].loads_unhashed_code;
    for (size_t i = 0; language_is_host(k->source.language) && i < k->source.option_count; i++) {
        const char *option = k->source.options[i];
        found |= (string_starts_with(option, "-l") && !string_equal(option, "-lm")) ||
                 string_starts_with(option, "-Wl,") || option[0] != '-';
    }
    return found && !k->builtin;
}

const char *plan_find_unhashed_code(const plan *p) {
    for (size_t i = 0; i < p->items.count; i++) {
        const plan_item *item = p->items.items[i];
        if (item->c.op->own && !item->c.op->own->cacheable)
            return item->c.op->own->source;
        for (size_t j = 0; j < item->tasks.count; j++)
            if (has_unhashed_code(item->tasks.items[j].k))
                return item->tasks.items[j].k->name;
    }
    return NULL;
}

static plan_item **index_entry(const plan *p, digest key) {
    size_t at = key.low % p->index_size;
    while (p->index[at] && !digest_equal(p->index[at]->key, key))
        at = (at + 1) % p->index_size;
    return &p->index[at];
}

static plan_item *item_for(plan *p, const test_case *c, const input_pins *pins) {
    if (2 * p->items.count >= p->index_size) {
        free(p->index);
        p->index_size = 4 * p->items.count + 64;
        p->index = xcalloc(p->index_size, sizeof(plan_item *));
        for (size_t i = 0; i < p->items.count; i++)
            *index_entry(p, p->items.items[i]->key) = p->items.items[i];
    }
    digest key = case_digest(c);
    digest_add(&key, pins, sizeof(*pins));
    if (c->op->own) /* a built-in op may have the same name and sizes */
        digest_add_string(&key, "own");
    plan_item **found = index_entry(p, key);
    if (!*found) {
        *found = arena_alloc(&p->pool, 1, sizeof(plan_item));
        **found = (plan_item){
            .c = *c, .pins = *pins, .key = key, .host_bytes = c->input_bytes + expected_bytes(c)};
        ARRAY_PUSH(&p->items, *found);
    }
    return *found;
}

static bool fits_host(const plan *p, plan_item *item, const task *t, tl_error *err) {
    size_t bytes = item->c.output_bytes + (t->on->info.on_cpu ? t->device_bytes : 0);
    for (size_t i = 0; i < item->tasks.count; i++)
        if (item->tasks.items[i].on == t->on && !item->tasks.items[i].skip)
            bytes = 0; /* a runner's kernels take turns */
    if (item->host_bytes + bytes > p->host_memory)
        return error_set_kind(err, ERROR_UNSUPPORTED, "beyond the host's %.1f GiB of free memory",
                              (double)p->host_memory / (1 << 30));
    item->host_bytes += bytes;
    return true;
}

static bool suits_device(const plan *p, const test_case *c, const runner *on, tl_error *err) {
    bool large = c->options.large || (p->spares_cpu && case_cost(c) > MOST_CPU_COST);
    return !large || !on->info.on_cpu || p->settings->large ||
           error_set_kind(err, ERROR_UNSUPPORTED,
                          "too large for a device that runs on the CPU (--large runs it anyway)");
}

static bool takes_files(const plan_item *item, tl_error *err) {
    FOR_EACH_TENSOR (i, item->c.op->inputs)
        if (item->c.files[i] && item->pins.pinned >> i & 1)
            return error_set_kind(err, ERROR_UNSUPPORTED,
                                  "the header pins %s with 'fill', so it cannot come from a file",
                                  item->c.op->tensors[i].def->name);
    return true;
}

static bool examine(plan *p, plan_item *item, task *t, tl_error *err) {
    t->skip_cause = CAUSE_REQUIRE;
    if (!kernel_admits(t->k, &item->c, &t->on->info, err) || !takes_files(item, err))
        return false;
    arena pool = {0};
    t->skip_cause = CAUSE_LIMIT;
    bool ok = kernel_bind(&pool, t->k, &item->c, &t->on->info, p->scratch, err);
    arena_free(&pool);
    if (ok && t->on->info.is_simulated)
        t->build = bound_build_digest(p->scratch, &t->on->info);
    t->device_bytes = ok ? job_bytes(&p->scratch->job) : 0;
    if ((ok || err->kind == ERROR_UNSUPPORTED) && !suits_device(p, &item->c, t->on, err)) {
        t->skip_cause = CAUSE_LARGE;
        return false;
    }
    return ok && fit_device(&p->scratch->job, &t->on->info, err) &&
           (t->on->info.is_simulated || fits_host(p, item, t, err));
}

static bool header_fault(const test_case *c, const runner *on, tl_error *err) {
    text shape = {0};
    case_format_params(c, ",", &shape);
    error_set(err, "%s, for %s on %s", err->message, text_string(&shape), on->id);
    text_free(&shape);
    return false;
}

/* A case takes the types of each kernel, unless it has fixed its own or cannot have those. */
static test_case typed_for(const test_case *c, const kernel *k) {
    test_case typed = *c;
    tl_error told_as_a_skip;
    if (c->types.are_fixed || !tensor_types_differ(c->op, &c->types, &k->types, c->dtype))
        return typed;
    typed.types = k->types;
    return case_complete(&typed, &told_as_a_skip) ? typed : *c;
}

bool plan_add(plan *p, const test_case *wanted, const kernel *k, runner *on, tl_error *err) {
    const test_case typed = typed_for(wanted, k), *c = &typed;
    input_pins pins;
    if (!kernel_pins(k, c, &pins, err))
        return header_fault(c, on, err);
    plan_item *item = item_for(p, c, &pins);
    for (size_t i = 0; i < item->tasks.count; i++)
        if (item->tasks.items[i].k == k && item->tasks.items[i].on == on)
            return true;
    task t = {.k = k, .on = on, .allowance = p->allowance};
    if (!examine(p, item, &t, err)) {
        if (err->kind != ERROR_UNSUPPORTED && !k->revision)
            return header_fault(c, on, err);
        if (err->kind != ERROR_UNSUPPORTED)
            t.skip_cause = CAUSE_WAS_UNBUILT;
        t.skip = arena_string(&p->pool, err->message);
    }
    ARRAY_PUSH(&item->tasks, t);
    return true;
}

static size_t largest_tensor(const test_case *c) {
    size_t bytes = 0;
    for (int i = 0; i < c->op->tensor_count; i++)
        bytes = MAX(bytes, c->tensors[i].bytes);
    return bytes;
}

/* Raises the size that `fit` names, bit by bit, while the largest tensor stays in the limit. */
static test_case fit_to_device(test_case c, const device_info *info) {
    int param = __builtin_ctz(c.options.fit);
    size_t limit =
        (size_t)MIN(MIN(info->max_range, info->max_buffer), info->on_cpu ? FIT_ON_CPU : FIT_ON_GPU);
    int64_t size = 0;
    for (int64_t bit = (int64_t)1 << 31; bit; bit /= 2) {
        test_case larger = c;
        tl_error ignored;
        case_set(&larger, param, number_integer(size + bit));
        if (case_complete(&larger, &ignored) && largest_tensor(&larger) <= limit)
            c = larger, size += bit;
    }
    return c;
}

/* A built-in kernel with types of its own is only for the cases that ask for them. */
static bool is_built_for(const kernel *k, const test_case *c) {
    bool may_adapt = !c->types.are_fixed && !k->types.given;
    return k->dtypes & 1U << c->dtype &&
           (may_adapt || !tensor_types_differ(c->op, &c->types, &k->types, c->dtype));
}

/* What runs only for its time to be compared has no business on a device that gives none. An
 * earlier version has counts to compare. */
static bool is_worth_simulating(const plan *p, const kernel *k) {
    return k->revision ? p->settings->counts
                       : settings_concern(p->settings, k) || p->settings->named.builtins.count;
}

bool plan_add_all(plan *p, const test_case *c, const kernel_list *kernels, runner *const *runners,
                  size_t runner_count, tl_error *err) {
    for (size_t i = 0; i < runner_count; i++) {
        for (size_t j = 0; j < kernels->count; j++)
            runners[i]->varies_data |= !kernels->items[j]->builtin;
        test_case sized = c->options.fit ? fit_to_device(*c, &runners[i]->info) : *c;
        for (size_t j = 0; j < kernels->count; j++) {
            const kernel *k = kernels->items[j];
            bool applies = k->op == c->op && kernel_runs_on(k, &runners[i]->info) &&
                           (!k->builtin || is_built_for(k, c)) &&
                           (!runners[i]->info.is_simulated || is_worth_simulating(p, k));
            if (applies && p->substitute)
                k = p->substitute(p->substitutes, k, &sized, &runners[i]->info);
            if (applies && !plan_add(p, &sized, k, runners[i], err))
                return false;
        }
    }
    return true;
}
