#include "harness/model/job.h"

#include "harness/model/bind_args.h"
#include "harness/model/bind_buffers.h"
#include "harness/model/bind_build.h"
#include "harness/model/device_variables.h"

#include <string.h>

static bool bind_stage(const kernel_stage *stage, const number *variables, job_stage *out,
                       tl_error *err) {
    out->counts_threads = stage->counts_threads;
    for (int d = 0; d < 3; d++) {
        out->grid[d] = 1;
        out->local[d] = stage->local[0] != NULL;
        if ((stage->grid[d] &&
             !expr_eval_integer(stage->grid[d], variables, 0, &out->grid[d], err)) ||
            (stage->local[d] &&
             !expr_eval_integer(stage->local[d], variables, 0, &out->local[d], err)))
            return false;
        out->threads[d] = stage->counts_threads ? out->grid[d] : 0;
    }
    bool is_launched = out->grid[0] && out->grid[1] && out->grid[2];
    for (int d = 0; d < 3 && stage->local[d]; d++) {
        if (is_launched && !out->local[d])
            return error_set(err, "%s: local is 0 in '%s'; rule such cases out with require",
                             stage->local[d]->where, stage->local[d]->source);
        out->local[d] = MAX(out->local[d], 1);
    }
    return !stage->shared || expr_eval_integer(stage->shared, variables, 0, &out->shared, err);
}

static uint64_t pointer_args_of(const kernel_stage *stage) {
    uint64_t found = 0;
    for (size_t i = 0; i < MIN(stage->arg_count, 64); i++) {
        const kernel_arg *arg = &stage->args[i];
        bool is_pointer =
            arg->by_pointer || arg->kind == HEADER_ARG_BUFFER || arg->kind == HEADER_ARG_NULL;
        found |= (uint64_t)is_pointer << i;
    }
    return found;
}

bool kernel_bind(arena *pool, const kernel *k, const test_case *c, const device_info *device,
                 bound_kernel *out, tl_error *err) {
    number variables[VARIABLE_COUNT];
    build_spec shared;
    kernel_variables(k, c, device, variables);
    memset(&out->job, 0, offsetof(job, stages) + k->stage_count * sizeof(job_stage));
    out->job.stage_count = k->stage_count;
    if (!bind_buffers(k, c, device, variables, &out->job, err) ||
        !bind_build(pool, k, c->dtype, variables, &shared, err))
        return false;
    if (variables[VARIABLE_SUBGROUP_SIZE].integer != device->subgroup_size) {
        shared.subgroup_size = (uint32_t)variables[VARIABLE_SUBGROUP_SIZE].integer;
        digest_add(&shared.key, &shared.subgroup_size, sizeof(shared.subgroup_size));
    }
    for (size_t i = 0; i < k->stage_count; i++) {
        build_spec *build = &out->builds[i];
        *build = shared;
        out->job.stages[i].on_host = language_is_host(k->source.language);
        if (!bind_stage(&k->stages[i], variables, &out->job.stages[i], err) ||
            !bind_args(k, &k->stages[i], variables, &out->job, &out->job.stages[i], err) ||
            !bind_entry(pool, &k->stages[i], variables, c->dtype, build, err))
            return false;
        for (int d = 0; d < 3 && LANGUAGES[k->source.language].compiles_local_in; d++)
            build->local[d] = (uint32_t)MIN(out->job.stages[i].local[d], UINT32_MAX);
        digest_add(&build->key, build->local, sizeof(build->local));
        if (k->source.language == LANGUAGE_METAL) {
            build->pointer_args = pointer_args_of(&k->stages[i]);
            digest_add(&build->key, &build->pointer_args, sizeof(build->pointer_args));
        }
    }
    return true;
}
