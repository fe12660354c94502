#include "harness/run/dump.h"

#include "base/file.h"
#include "harness/spec/npy.h"

#include <ctype.h>
#include <string.h>

static char *folder_for(arena *pool, const trial *t) {
    const test_case *c = t->r.c;
    digest sum = case_digest(c);
    digest_add_string(&sum, t->r.k->name);
    text name = {0};
    text_printf(&name, "%.60s-%s-%s-%s-", t->r.k->builtin ? t->r.k->name : path_name(t->r.k->name),
                t->l->id, DTYPES[c->dtype].name, PATTERN_NAMES[c->pattern]);
    case_format_params(c, ",", &name);
    char *plain = arena_format(pool, "%.220s-%.6s", text_finish(&name, pool), digest_hex(sum).hex);
    for (char *letter = plain; *letter; letter++)
        *letter = isalnum((unsigned char)*letter) || strchr(".,=-", *letter) ? *letter : '_';
    return path_join(pool, t->settings->dump_folder, plain);
}

static bool write_tensors(arena *pool, trial *t, const char *folder, tl_error *err) {
    const test_case *c = t->r.c;
    const input_set *inputs = workload_inputs(t->w, t->inputs, err);
    const expected *reference = inputs ? workload_expected(t->w, t->inputs, err) : NULL;
    bool ok = reference && folder_create(folder, 0777, err);
    for (int i = 0; ok && i < c->op->tensor_count; i++) {
        const tensor_shape *shape = &c->tensors[i];
        const char *stem = path_join(pool, folder, c->op->tensors[i].def->name);
        if (i < c->op->input_count)
            ok = npy_write(arena_format(pool, "%s.npy", stem), shape, shape->dtype,
                           inputs->memory.data + shape->offset, err);
        else
            ok = npy_write(arena_format(pool, "%s.expected.npy", stem), shape, DTYPE_F64,
                           reference->tensors[i].value, err) &&
                 (!t->has_output ||
                  npy_write(arena_format(pool, "%s.actual.npy", stem), shape, shape->dtype,
                            t->l->outputs.data + shape->offset, err));
    }
    return ok;
}

void trial_dump(trial *t) {
    if (!t->setup)
        return;
    if (t->r.status == STATUS_PASS && t->inputs != REGION_INPUTS) { /* show the case's own */
        launch_request again = trial_request(t, REGION_INPUTS, POISON_NAN);
        launch_report report;
        if (trial_launch(t, &again, &report))
            trial_judge(t, &again, &report);
    }
    arena pool = {0};
    tl_error err;
    const char *folder = folder_for(&pool, t);
    if (write_tensors(&pool, t, folder, &err)) {
        text_separate(&t->r.detail, "\n");
        text_printf(&t->r.detail, "tensors: %s", folder);
    } else {
        result_warn(&t->r, "not dumped: %s", err.message);
    }
    arena_free(&pool);
}
