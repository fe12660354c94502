/* Which cases and devices a kernel's header is for, and what it changes about a case. */
#include "harness/model/job.h"

#include "harness/model/case_strides.h"
#include "harness/model/device_variables.h"
#include "harness/model/old_output.h"

#include <string.h>

bool kernel_runs_on(const kernel *k, const device_info *device) {
    static const char *CPU[] = {"cpu"};
    string_list backends = {.items = k->backends, .count = k->backend_count};
    if (!backends.count && PLAIN_HOST_LANGUAGES & LANGUAGE_BIT(k->source.language))
        backends = (string_list){.items = CPU, .count = 1};
    const char *usual = k->source.usual_backend;
    if (!backends.count && usual)
        backends = (string_list){.items = &usual, .count = 1};
    if (device->is_simulated && language_is_host(k->source.language) && !k->source.imports_triton)
        return false;
    return device->languages & LANGUAGE_BIT(k->source.language) &&
           (!backends.count || device->is_simulated ||
            string_list_find(&backends, device->backend) >= 0);
}

/* A user's kernel gets any size that the user asks for. */
static bool admits_sizes(const kernel *k, const test_case *c, tl_error *err) {
    for (unsigned left = k->builtin ? c->op->sizes & ~k->empty_sizes : 0; left; left &= left - 1)
        if (!c->params[__builtin_ctz(left)].integer)
            return error_set_kind(err, ERROR_UNSUPPORTED, "its header does not let %s be 0",
                                  op_variable_name(c->op, __builtin_ctz(left)));
    return true;
}

static bool admits_strides(const kernel *k, const test_case *c, tl_error *err) {
    for (int i = 0; i < c->op->tensor_count; i++) {
        unsigned unnamed = case_changed_strides(c, i) & ~k->named_strides[i];
        if (unnamed && k->buffers[i].role != ROLE_LEFT_OUT)
            return error_set_kind(
                err, ERROR_UNSUPPORTED, "its header does not name %s",
                stride_format(c->op, (stride_id){i, __builtin_ctz(unnamed)}).text);
        if (case_distinct_share(c, i) < 1 && kernel_writes(k, i))
            return error_set_kind(err, ERROR_UNSUPPORTED, "it overwrites %s, which is broadcast",
                                  k->buffers[i].name);
    }
    return true;
}

bool kernel_admits(const kernel *k, const test_case *c, const device_info *device, tl_error *err) {
    if (!(k->dtypes & 1U << c->dtype))
        return error_set_kind(err, ERROR_UNSUPPORTED, "its header does not list the dtype %s",
                              DTYPES[c->dtype].name);
    unsigned unnamed = case_changed_options(c) & ~k->named_options;
    if (unnamed)
        return error_set_kind(err, ERROR_UNSUPPORTED, "its header does not name the option %s",
                              op_variable_name(c->op, __builtin_ctz(unnamed)));
    if (!admits_sizes(k, c, err) || !admits_strides(k, c, err))
        return false;
    number variables[VARIABLE_COUNT], holds;
    kernel_variables(k, c, device, variables);
    for (size_t i = 0; i < k->clause_count; i++) {
        if (!device && k->clauses[i]->variables >> VARIABLE_SUBGROUP_SIZE)
            continue;
        if (!expr_eval(k->clauses[i], variables, &holds, err))
            return false;
        if (number_value(holds) == 0)
            return error_set_kind(err, ERROR_UNSUPPORTED, "requires %s", k->clauses[i]->source);
    }
    unsigned unlike = tensor_types_differ(c->op, &k->types, &c->types, c->dtype);
    return !unlike || error_set_kind(err, ERROR_UNSUPPORTED, "its header gives %s another type",
                                     c->op->tensors[__builtin_ctz(unlike)].def->name);
}

bool kernel_pins(const kernel *k, const test_case *c, input_pins *pins, tl_error *err) {
    number variables[VARIABLE_COUNT], value;
    case_variables(c, NULL, variables);
    memset(pins, 0, sizeof(*pins));
    pins->added_to = kernel_tensors(k, ROLE_ADDED_TO);
    FOR_EACH_TENSOR (i, c->op->outputs)
        pins->added_to |= old_output_factor(c, i) != 0 ? TENSOR_BIT(i) : 0;
    pins->left_out = kernel_tensors(k, ROLE_LEFT_OUT);
    FOR_EACH_TENSOR (i, c->op->inputs) {
        if (!k->buffers[i].fill)
            continue;
        if (!expr_eval(k->buffers[i].fill, variables, &value, err))
            return false;
        pins->pinned |= 1U << i;
        pins->values[i] = number_value(value);
    }
    return true;
}
