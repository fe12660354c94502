#include "harness/commands/answers.h"

#include "harness/commands/described_cases.h"
#include "harness/commands/named_kernels.h"
#include "harness/load/own_op.h"
#include "harness/load/problem.h"

static bool check_flags(const kernel_request *wanted, tl_error *err) {
    const problem_request *problem = &wanted->problem;
    if (!problem->path)
        return (!problem->workloads && !problem->precision) ||
               error_set(err, "%s goes with --problem",
                         problem->workloads ? "--workloads" : "--precision");
    FOR_EACH (word, wanted->overrides)
        if (!string_starts_with(word, TRITON_ARCH "="))
            return error_set(err, "-D does not go with --problem, for an answer has no header");
    return true;
}

static bool load_answers(execution *e, const kernel_request *wanted, answer_request answer,
                         tl_error *err) {
    const char *reference = wanted->problem.path;
    string_list paths =
        wanted->files.count ? wanted->files : (string_list){.items = &reference, .count = 1};
    answer.overrides = &wanted->overrides;
    for (size_t i = 0; i < paths.count; i++) {
        answer.path = paths.items[i];
        if (string_list_find(&paths, answer.path) != (int)i)
            continue;
        const kernel *k = answer_load(&e->out->pool, &answer, err);
        if (!k)
            return false;
        ARRAY_PUSH(&e->named, k);
    }
    return destinations_check_kernels(&e->out->places, &e->named, err);
}

bool answers_or_kernels_load(execution *e, const kernel_request *wanted, const case_request *cases,
                             tl_error *err) {
    const problem_request *problem = &wanted->problem;
    arena *pool = &e->out->pool;
    if (!check_flags(wanted, err))
        return false;
    if (!problem->path)
        return named_kernels_load(pool, wanted, &e->out->places, &e->named, err);
    destinations_add_input(pool, &e->out->places, problem->workloads);
    const op_spec *op = own_op_load_problem(problem->path, problem->workloads, err);
    if (!op || !described_check_sets(cases, err))
        return false;
    dtype unused = DTYPE_F32;
    for (unsigned left = cases->dtypes; left; left &= left - 1)
        if (!op_parse_dtype(op, DTYPES[__builtin_ctz(left)].name, &unused, err))
            return false;
    const char *uncovered = problem_facts_of(pool, op).uncovered;
    if (*uncovered)
        ARRAY_PUSH(&e->settings.uncovered, uncovered);
    /* An answer is written for one device, and may crash on tensors that lie elsewhere. */
    e->choice.automatic |= !e->choice.backends.count && !e->choice.devices.count;
    unsigned dtypes = cases->dtypes ? cases->dtypes : 1U << op->default_dtype;
    return load_answers(
        e, wanted, (answer_request){op, .precision = problem->precision, .dtypes = dtypes}, err);
}

bool answers_add_baseline(execution *e, kernel_list *kernels, tl_error *err) {
    const kernel *first = e->named.items[0];
    const answer_request wanted = {first->op, first->op->own->source, .dtypes = first->dtypes};
    FOR_EACH (k, e->named)
        if (string_equal(k->name, wanted.path))
            return true;
    kernel *reference = answer_load(&e->out->pool, &wanted, err);
    if (reference) {
        reference->baseline = true;
        ARRAY_PUSH(kernels, reference);
    }
    return reference;
}
