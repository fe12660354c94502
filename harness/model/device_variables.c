#include "harness/model/device_variables.h"

#include <string.h>

/* A case that is still being made has no strides, so clauses about them have no say. */
static bool accepts_subgroup_size(const kernel *k, const number *variables) {
    for (size_t i = 0; i < k->clause_count; i++) {
        const expr *clause = k->clauses[i];
        number holds;
        tl_error told_on_admission;
        if (clause->variables >> VARIABLE_SUBGROUP_SIZE & 1 &&
            !(clause->variables & STRIDE_VARIABLES) &&
            (!expr_eval(clause, variables, &holds, &told_on_admission) || number_value(holds) == 0))
            return false;
    }
    return true;
}

static void choose_subgroup_size(const kernel *k, const device_info *device, number *variables) {
    for (uint64_t left = (uint64_t)device->subgroup_sizes; !accepts_subgroup_size(k, variables);) {
        if (!left) {
            variables[VARIABLE_SUBGROUP_SIZE] = number_integer(device->subgroup_size);
            return;
        }
        int64_t largest = (int64_t)1 << (63 - __builtin_clzll(left));
        variables[VARIABLE_SUBGROUP_SIZE] = number_integer(largest);
        left -= (uint64_t)largest;
    }
}

void kernel_set_device(const kernel *k, const device_info *device, number *variables) {
    variables_set_device(variables, device);
    if (device->max_unfixed_local && k->source.language == LANGUAGE_OPENCL &&
        !strstr(k->source.text, "reqd_work_group_size"))
        variables[VARIABLE_MAX_LOCAL] = number_integer(device->max_unfixed_local);
    if (LANGUAGES[k->source.language].most_shared)
        variables[VARIABLE_MAX_SHARED] = number_integer(LANGUAGES[k->source.language].most_shared);
    if (device->subgroup_sizes &&
        (!device->is_simulated || language_has_narrow_subgroups(k->source.language)))
        choose_subgroup_size(k, device, variables);
}

void kernel_variables(const kernel *k, const test_case *c, const device_info *device,
                      number *variables) {
    case_variables(c, NULL, variables);
    if (device)
        kernel_set_device(k, device, variables);
}
