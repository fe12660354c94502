#include "harness/engine/shard.h"

#include "base/json.h"
#include "base/version.h"

#include <inttypes.h>
#include <stdlib.h>

/* What any case costs in builds and timing, in the units of case_cost. */
static const double FIXED_COST = 1e9;

typedef struct {
    size_t index;
    double work;
    bool large;
} portion;

typedef struct {
    double by_class[2], total;
} load;

static int heaviest_first(const void *first, const void *second) {
    const portion *a = first, *b = second;
    if (a->work != b->work)
        return a->work > b->work ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

static bool is_lighter(const load *a, const load *b, bool large) {
    return a->by_class[large] != b->by_class[large] ? a->by_class[large] < b->by_class[large]
                                                    : a->total < b->total;
}

/* Each case, heaviest first, goes to the shard with the least work so far. Large cases are
 * balanced apart from the others, so that the split is also even where they are skipped. */
static int64_t *assign_owners(const run_settings *settings, const case_list *cases) {
    portion *portions = xcalloc(cases->count + 1, sizeof(*portions));
    load *loads = xcalloc((size_t)settings->shard.count, sizeof(*loads));
    int64_t *owners = xcalloc(cases->count + 1, sizeof(*owners));
    for (size_t i = 0; i < cases->count; i++)
        portions[i] = (portion){.index = i,
                                .work = FIXED_COST + case_cost(&cases->items[i]),
                                .large = cases->items[i].options.large && !settings->large};
    qsort(portions, cases->count, sizeof(*portions), heaviest_first);
    for (const portion *p = portions; p < portions + cases->count; p++) {
        load *lightest = loads;
        for (load *on = loads; on < loads + settings->shard.count; on++)
            lightest = is_lighter(on, lightest, p->large) ? on : lightest;
        lightest->by_class[p->large] += p->work;
        lightest->total += p->work;
        owners[p->index] = lightest - loads + 1;
    }
    free(loads);
    free(portions);
    return owners;
}

/* A plan runs a repeated case once, and so must the shards together. */
static void drop_repeats(case_list *cases) {
    json_t *seen = json_object();
    size_t kept = 0;
    for (size_t i = 0; i < cases->count; i++) {
        digest_name key = digest_hex(case_digest(&cases->items[i]));
        if (!json_object_get(seen, key.hex))
            cases->items[kept++] = cases->items[i];
        json_object_set_new(seen, key.hex, json_true());
    }
    cases->count = kept;
    json_decref(seen);
}

static digest identify_set(const run_settings *s, const kernel_list *kernels,
                           const case_list *cases) {
    text terms = {0};
    digest set = {0};
    text_printf(&terms, "%s %" PRId64 " %" PRIu64 " %d %d %" PRId64 " %d %d", TLBENCH_VERSION,
                s->shard.count, s->seed, s->timed, s->hot, s->rounds, s->strict, s->large);
    digest_add_string(&set, terms.data);
    text_free(&terms);
    for (size_t i = 0; i < cases->count; i++)
        digest_add_string(&set, digest_hex(case_digest(&cases->items[i])).hex);
    for (size_t i = 0; i < kernels->count; i++) {
        digest_add_string(&set, kernels->items[i]->name);
        digest_add_string(&set, digest_hex(kernels->items[i]->hash).hex);
    }
    return set;
}

void shard_take(run_settings *settings, const kernel_list *kernels, case_list *cases) {
    shard *part = &settings->shard;
    drop_repeats(cases);
    part->set = identify_set(settings, kernels, cases);
    part->all_cases = cases->count;
    part->cases = 0;
    int64_t *owners = assign_owners(settings, cases);
    for (size_t i = 0; i < cases->count; i++) {
        if (owners[i] == part->number)
            cases->items[part->cases++] = cases->items[i];
    }
    cases->count = part->cases;
    free(owners);
}
