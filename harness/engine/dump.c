#include "harness/engine/dump.h"

#include "base/file.h"
#include "harness/load/npy.h"

#include <ctype.h>
#include <string.h>

static char *folder_for(arena *pool, const run_settings *settings, const test_case *c,
                        const kernel *k, const runner *on) {
    digest sum = case_digest(c);
    digest_add_string(&sum, k->name);
    text name = {0};
    text_printf(&name, "%.60s-%s-%s-%s-", k->builtin ? k->name : path_name(k->name), on->id,
                DTYPES[c->dtype].name, PATTERN_NAMES[c->pattern]);
    case_format_params(c, ",", &name);
    char *plain = arena_format(pool, "%.220s-%.6s", text_finish(&name, pool), digest_hex(sum).hex);
    for (char *letter = plain; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) || strchr(".,=-", *letter) ? *letter : '_';
    return path_join(pool, settings->dump_folder, plain);
}

static bool is_input_of(const test_case *c, const char *path) {
    FOR_EACH_TENSOR (i, c->op->inputs)
        if (c->files[i] && path_is_same(c->files[i]->path, path))
            return true;
    return false;
}

/* Only an earlier dump may be replaced, and only if no case reads it. `all` may be NULL. */
static bool check_file(const char *path, const test_case *c, const plan *all, tl_error *err) {
    if (!file_exists(path))
        return true;
    bool is_input = is_input_of(c, path);
    for (size_t i = 0; all && i < all->items.count; i++)
        is_input |= is_input_of(&all->items.items[i]->c, path);
    if (is_input)
        return error_set(err, "--dump would overwrite %s, which is an input", path);
    return npy_is_ours(path) ||
           error_set(err, "--dump would overwrite %s, which tlbench did not write", path);
}

static bool check_folder(const char *folder, const test_case *c, const plan *all, tl_error *err) {
    static const char *const ENDINGS[] = {".npy", ".expected.npy", ".actual.npy", ".strides.npy"};
    arena pool = {0};
    bool ok = true;
    for (int i = 0; ok && i < c->op->tensor_count; i++)
        for (size_t j = 0; ok && j < COUNT_OF(ENDINGS); j++)
            ok = check_file(
                arena_format(&pool, "%s/%s%s", folder, c->op->tensors[i].def->name, ENDINGS[j]), c,
                all, err);
    arena_free(&pool);
    return ok;
}

bool dump_check(const plan *p, tl_error *err) {
    arena pool = {0};
    bool ok = true;
    for (size_t i = 0; ok && p->settings->dump_folder && i < p->items.count; i++) {
        const plan_item *item = p->items.items[i];
        for (const task *t = item->tasks.items; ok && t < item->tasks.items + item->tasks.count;
             t++)
            ok = check_folder(folder_for(&pool, p->settings, &item->c, t->k, t->on), &item->c, p,
                              err);
    }
    arena_free(&pool);
    return ok;
}

/* As f64, unless that would lose bits. */
static bool write_expected(arena *pool, const char *path, const tensor_shape *shape,
                           const expected_tensor *e, tl_error *err) {
    if (!e->bits)
        return npy_write(path, shape, DTYPE_F64, e->value, err);
    void *integers = arena_alloc(pool, shape->bytes, 1);
    dtype_store_exactly(shape->dtype, integers, shape->count, e->value, e->bits);
    return npy_write(path, shape, shape->dtype, integers, err);
}

static bool write_tensor(arena *pool, const trial *t, const input_set *set, int tensor,
                         const char *folder, tl_error *err) {
    const tensor_shape *shape = &set->c.tensors[tensor];
    const tensor_shape list = {.rank = 1, .dims = {shape->rank}, .count = shape->rank};
    const char *stem = path_join(pool, folder, set->c.op->tensors[tensor].def->name);
    size_t offset = shape->role == ROLE_ADDED_TO
                        ? starting_values_offset(&set->c) + shape->output_offset
                        : shape->input_offset;
    if (shape->is_strided && !npy_write(arena_format(pool, "%s.strides.npy", stem), &list,
                                        DTYPE_I64, shape->strides, err))
        return false;
    if (shape->role != ROLE_WRITTEN && !npy_write(arena_format(pool, "%s.npy", stem), shape,
                                                  shape->dtype, set->memory.data + offset, err))
        return false;
    return shape->role == ROLE_READ ||
           (write_expected(pool, arena_format(pool, "%s.expected.npy", stem), shape,
                           &set->reference.tensors[tensor], err) &&
            (!t->has_output ||
             npy_write(arena_format(pool, "%s.actual.npy", stem), shape, shape->dtype,
                       t->on->outputs.data + shape->output_offset, err)));
}

static bool write_tensors(arena *pool, trial *t, const char *folder, tl_error *err) {
    const test_case *c = t->r.c;
    workload *w = trial_workload(t, t->inputs);
    const input_set *inputs = workload_inputs(w, t->inputs, err);
    bool ok = inputs && workload_expected(w, t->inputs, err) &&
              check_folder(folder, c, NULL, err) && folder_create(folder, 0777, err);
    for (int i = 0; ok && i < c->op->tensor_count; i++)
        ok = inputs->c.tensors[i].role == ROLE_LEFT_OUT ||
             write_tensor(pool, t, inputs, i, folder, err);
    return ok;
}

void trial_dump(trial *t) {
    if (!t->setup || t->simulation.ran_ends)
        return;
    if (t->r.status == STATUS_PASS && t->inputs != SET_INPUTS) { /* show the case's own */
        launch_request again = trial_request(t, SET_INPUTS, POISON_NAN);
        launch_report report;
        if (trial_launch(t, &again, &report))
            trial_judge(t, &again, &report);
    }
    arena pool = {0};
    tl_error err;
    const char *folder = folder_for(&pool, t->settings, t->r.c, t->r.k, t->on);
    if (write_tensors(&pool, t, folder, &err)) {
        text_separate(&t->r.detail, "\n");
        text_printf(&t->r.detail, "tensors: %s", folder);
    } else {
        result_warn(&t->r, "not dumped: %s", err.message);
    }
    arena_free(&pool);
}
