#include "harness/engine/simulation_budget.h"

enum { STEPS_A_SECOND = 20000000, USUAL_SECONDS = 10 };

const char BEYOND_BUDGET[] = "beyond the simulator's budget, which --thorough and --timeout raise";

uint64_t steps_of_timeout(const run_settings *settings) {
    return (uint64_t)ceil(settings->timeout_s * STEPS_A_SECOND);
}

uint64_t steps_allowed(const run_settings *settings, const step_allowance *allowance) {
    if (allowance->most_steps)
        return allowance->most_steps;
    return settings->timeout_s > 0 ? steps_of_timeout(settings) : USUAL_SECONDS * STEPS_A_SECOND;
}

double steps_if_serial(const test_case *c) {
    double steps = c->flops;
    for (int i = 0; i < c->op->tensor_count; i++)
        steps = MAX(steps, (double)c->tensors[i].count);
    return steps;
}

/* A large tile may be spent on each element, and every subgroup may do all the work again. */
double steps_that_suffice(const test_case *c, double threads) {
    enum { LEAST = 1 << 24, PER_ELEMENT = 4096, PER_THREAD = 256 };
    return LEAST + (c->flops + (double)c->elements) * (PER_ELEMENT + threads) +
           PER_THREAD * threads;
}
