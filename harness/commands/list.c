#include "harness/commands/list.h"

#include "backends/backend.h"
#include "harness/engine/device_set.h"
#include "harness/load/kernel_load.h"
#include "harness/load/op_lookup.h"
#include "harness/load/suite.h"
#include "harness/store/store.h"

#include <stdlib.h>

typedef struct {
    const listing_request *request;
    const op_spec *only; /* or NULL */
    arena *pool;
    listing *list;
} gathering;

static listed_op describe_op(const op_spec *op) {
    listed_op listed = {.op = op};
    tl_error ignored;
    for (unsigned left = op->dtypes; left; left &= left - 1) {
        test_case c = case_new(op, 1);
        c.dtype = (dtype)__builtin_ctz(left);
        if (!case_assign(&c, &op->example, ~0U, &ignored) || !case_complete(&c, &ignored))
            continue;
        listed.example_dtypes |= 1U << c.dtype;
        listed.tolerances[c.dtype] = tolerance_for(&c, op->output_order[0], NULL);
    }
    return listed;
}

static bool gather_ops(const gathering *g, tl_error *err) {
    (void)err;
    listing *list = g->list;
    list->count = 1;
    const op_spec *ops = g->only ? g->only : op_catalogue(&list->count);
    list->ops = arena_alloc(g->pool, list->count, sizeof(listed_op));
    for (size_t i = 0; i < list->count; i++)
        list->ops[i] = describe_op(&ops[i]);
    return true;
}

/* A bit for each of BACKENDS that can build the kernel. */
static unsigned backends_of(const kernel *k) {
    unsigned set = 0;
    for (int i = 0; BACKENDS[i]; i++)
        set |= (unsigned)backend_may_run(BACKENDS[i], k) << i;
    return set;
}

static bool gather_kernels(const gathering *g, tl_error *err) {
    kernel_list kernels = {0};
    const kernel_loader loader = {.pool = g->pool};
    bool ok = kernels_load_builtin(&loader, g->only, &kernels, err) &&
              (!g->request->baselines || kernels_load_baselines(&loader, g->only, &kernels, err));
    g->list->count = kernels.count;
    g->list->kernels = arena_alloc(g->pool, kernels.count, sizeof(listed_kernel));
    for (size_t i = 0; ok && i < kernels.count; i++)
        g->list->kernels[i] = (listed_kernel){kernels.items[i], backends_of(kernels.items[i])};
    free(kernels.items);
    return ok;
}

static bool gather_suites(const gathering *g, tl_error *err) {
    string_list names = {0};
    bool ok = true;
    suite_builtin_names(g->pool, &names);
    g->list->suites = arena_alloc(g->pool, names.count, sizeof(listed_suite));
    for (size_t i = 0; ok && i < names.count; i++) {
        suite s = {0};
        size_t cases = 0;
        ok = suite_load(g->pool, names.items[i], 1, &s, err);
        for (size_t j = 0; ok && j < s.cases.count; j++)
            cases += !g->only || s.cases.items[j].op == g->only;
        if (cases)
            g->list->suites[g->list->count++] =
                (listed_suite){names.items[i], s.description, cases};
        suite_free(&s);
    }
    free(names.items);
    return ok;
}

static bool gather_runs(const gathering *g, tl_error *err) {
    if (g->only)
        return error_set(err, "--op does not apply to runs");
    store *db = store_open_for_reading(request_database(&g->request->common), err);
    run_list runs = {0};
    bool ok = db && store_read_runs(db, g->pool, &runs, err);
    store_close(db);
    g->list->runs = runs.items;
    g->list->count = runs.count;
    return ok;
}

static void add_support(const op_spec *op, const kernel_list *kernels, listing *list) {
    unsigned served[DTYPE_COUNT] = {0};
    for (size_t i = 0; i < kernels->count; i++)
        for (dtype type = 0; kernels->items[i]->op == op && type < DTYPE_COUNT; type++)
            served[type] |=
                kernels->items[i]->dtypes >> type & 1 ? backends_of(kernels->items[i]) : 0;
    for (unsigned left = op->dtypes; left;) {
        unsigned backends = served[__builtin_ctz(left)], alike = 0;
        for (dtype type = 0; type < DTYPE_COUNT; type++)
            alike |= served[type] == backends ? left & 1U << type : 0;
        list->support[list->count++] = (listed_support){op, alike, backends};
        left &= ~alike;
    }
}

static bool gather_support(const gathering *g, tl_error *err) {
    kernel_list kernels = {0};
    size_t count = 0;
    const op_spec *ops = op_catalogue(&count);
    bool ok = kernels_load_builtin(&(kernel_loader){.pool = g->pool}, g->only, &kernels, err);
    g->list->support = arena_alloc(g->pool, count * DTYPE_COUNT, sizeof(listed_support));
    for (const op_spec *op = ops; ok && op < ops + count; op++)
        if (!g->only || op == g->only)
            add_support(op, &kernels, g->list);
    free(kernels.items);
    return ok;
}

static bool (*const GATHERERS[LIST_SUBJECT_COUNT])(const gathering *g, tl_error *err) = {
    [LIST_OPS] = gather_ops,   [LIST_KERNELS] = gather_kernels, [LIST_SUITES] = gather_suites,
    [LIST_RUNS] = gather_runs, [LIST_SUPPORT] = gather_support,
};

static void name_backends(arena *pool, listing *list) {
    while (BACKENDS[list->backend_count])
        list->backend_count++;
    list->backends = arena_alloc(pool, list->backend_count, sizeof(const char *));
    for (size_t i = 0; i < list->backend_count; i++)
        list->backends[i] = BACKENDS[i]->name;
}

command_outcome command_list(const listing_request *request) {
    command_outcome out = outcome_new(&request->common);
    gathering g = {.request = request, .pool = &out.pool, .list = &out.list};
    tl_error err;
    out.list = (listing){.subject = request->subject, .is_for_one_op = request->op != NULL};
    name_backends(&out.pool, &out.list);
    destinations_add_input(&out.pool, &out.places, request->op);
    if ((request->subject < LIST_SUBJECT_COUNT || error_set(&err, "there is no such list")) &&
        destinations_check(&out.places, &err) &&
        (!request->op || (g.only = op_find(request->op, &err))) &&
        GATHERERS[request->subject](&g, &err))
        out.kind = OUTCOME_LISTING;
    else
        outcome_fail(&out, EXIT_USAGE, &err);
    return out;
}
