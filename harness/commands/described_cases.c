#include "harness/commands/described_cases.h"

#include "harness/cases/repair.h"
#include "harness/load/input_files.h"
#include "harness/model/case_files.h"
#include "harness/model/case_strides.h"

#include <ctype.h>

bool described_check_sets(const case_request *wanted, tl_error *err) {
    if ((uint64_t)wanted->dtypes >> DTYPE_COUNT)
        return error_set(err, "the set of dtypes has an unknown member");
    return !((uint64_t)wanted->patterns >> PATTERN_COUNT) ||
           error_set(err, "the set of patterns has an unknown member");
}

bool described_apply(const case_request *wanted, test_case *c, tl_error *err) {
    for (size_t i = 0; i < wanted->params.count; i++) {
        const named_value *param = &wanted->params.items[i];
        unsigned before = c->given;
        stride_id id = {0};
        bool is_stride = stride_is_meant(param->name);
        if (is_stride && !stride_parse(c->op, param->name, &id, err))
            return false;
        bool was_given = is_stride && c->stride_rules[id.tensor][id.dim].given;
        if (!param->value)
            return error_set(err, "--set takes NAME=VALUE, not '%s'%s", param->name,
                             isdigit((unsigned char)*param->name)
                                 ? "; a list needs brackets, as in 'n=[1024,4096]'"
                                 : "");
        if (!case_set_text(c, param->name, param->value, err))
            return false;
        if (is_stride ? was_given : c->given == before)
            return error_set(err, "--set gives %s twice", param->name);
    }
    for (size_t i = 0; i < wanted->inputs.count; i++) {
        const named_value *input = &wanted->inputs.items[i];
        if (!input->value || !*input->value)
            return error_set(err, "--input takes NAME=FILE, such as %s=%s",
                             c->op->tensors[0].def->name, input->value ? "FILE.npy" : input->name);
        if (!case_set_file(c, input->name, input->value, err))
            return false;
    }
    return true;
}

/* Sets those of `params` that a clause such as `dim == 128` leaves no choice about. */
static void pin_params(const kernel *k, unsigned params, test_case *c) {
    number variables[VARIABLE_COUNT] = {{0}}, value;
    tl_error ignored;
    for (size_t i = 0; i < k->clause_count; i++) {
        const expr *clause = k->clauses[i];
        for (int side = 0; clause->kind == EXPR_EQUAL && side < 2; side++) {
            const expr *name = clause->operands[side], *other = clause->operands[!side];
            if (name->kind == EXPR_VARIABLE && name->variables & params & ~c->given &&
                !other->variables && expr_eval(other, variables, &value, &ignored) &&
                !value.is_real)
                case_set(c, name->variable, value);
        }
    }
}

/* The options that decide how the files' dimensions are read, such as trans_b. */
static unsigned layout_options(const test_case *c) {
    unsigned found = 0;
    FOR_EACH_TENSOR (i, c->op->inputs)
        for (int d = 0; c->files[i] && d < c->op->tensors[i].rank; d++)
            if (c->op->tensors[i].dims[d]->kind == EXPR_CHOOSE)
                found |=
                    (unsigned)c->op->tensors[i].dims[d]->operands[0]->variables & c->op->options;
    return found;
}

static bool start_case(const case_request *wanted, const kernel *k, test_case *c, tl_error *err) {
    c->types = k ? k->types : c->types;
    if (!described_apply(wanted, c, err))
        return false;
    if (k)
        pin_params(k, layout_options(c), c);
    case_infer_params(c);
    return true;
}

bool described_dtypes(const case_request *wanted, const op_spec *op, const kernel *k,
                      unsigned *dtypes, tl_error *err) {
    test_case c = case_new(op, 0);
    c.types = k ? k->types : c.types;
    if (!described_apply(wanted, &c, err))
        return false;
    unsigned stored = case_stored_dtype(&c, k ? k->dtypes : op->dtypes);
    *dtypes = *dtypes ? *dtypes : stored ? stored : k ? k->dtypes : 1U << op->default_dtype;
    return true;
}

bool described_case(const case_request *wanted, const op_spec *op, const kernel *k, dtype type,
                    uint64_t seed, test_case *out, tl_error *err) {
    *out = case_new(op, seed);
    out->dtype = type;
    if (!start_case(wanted, k, out, err))
        return false;
    unsigned chosen = out->given, movable = k ? k->named_options : 0;
    if (!(chosen & op->sizes)) {
        movable |= op->sizes;
        if (!case_assign(out, &op->example, (k ? movable : ~0U) & ~chosen, err))
            return false;
    } else if (k) {
        pin_params(k, op->sizes, out);
    }
    if (k && (out->given & op->sizes) == op->sizes) {
        test_case repaired = *out;
        repairer r = repairer_new(k, NULL, movable & ~chosen);
        if (repair_case(&r, &repaired, 0))
            *out = repaired;
        repairer_free(&r);
    }
    return case_complete(out, err);
}

bool described_fixed_part(const case_request *wanted, const kernel *k, uint64_t seed,
                          test_case *out, unsigned *dtypes, tl_error *err) {
    *out = case_new(k->op, seed);
    *dtypes = k->dtypes & wanted->dtypes;
    if (!start_case(wanted, k, out, err) || !described_dtypes(wanted, k->op, k, dtypes, err))
        return false;
    bool is_whole = (out->given & k->op->sizes) == k->op->sizes &&
                    (case_has_files(out) || !(k->named_options & ~out->given));
    test_case whole = *out;
    for (unsigned left = is_whole ? *dtypes : 0; left; left &= left - 1) {
        whole.dtype = (dtype)__builtin_ctz(left);
        if (!case_complete(&whole, err))
            return false;
    }
    return true;
}

bool described_suit(const sweep_points *points, const kernel_list *kernels, tl_error *err) {
    const case_request *wanted = &points->items[0].cases;
    if (!kernels->count)
        return error_set(err, "say which kernel to check; see `tlbench check --help`");
    if (!described_check_sets(wanted, err))
        return false;
    if (wanted->inputs.count && wanted->patterns & OP_PATTERN(EXACT))
        return error_set(err,
                         "the pattern 'exact' draws every input, so it cannot go with --input");
    for (size_t i = 0; i < kernels->count; i++) {
        const kernel *k = kernels->items[i];
        test_case fixed;
        unsigned dtypes = 0;
        if (wanted->dtypes && !(k->dtypes & wanted->dtypes))
            return error_set(err, "the header of %s does not list the dtype %s", k->name,
                             DTYPES[__builtin_ctz(wanted->dtypes)].name);
        FOR_EACH (point, *points)
            if (!described_fixed_part(&point.cases, k, 0, &fixed, &dtypes, err))
                return sweep_point_blame(&point, err);
    }
    return true;
}
