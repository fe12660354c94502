#include "harness/spec/case_json.h"

json_t *case_params_json(const test_case *c) {
    json_t *params = json_object();
    for (int i = 0; i < c->op->param_count; i++) {
        number n = c->params[i];
        if ((c->op->sizes | c->op->options) & PARAM_BIT(i))
            json_object_set_new(params, op_slot_name(c->op, i),
                                n.is_real ? json_real(n.real) : json_integer(n.integer));
    }
    return params;
}

json_t *case_options_json(const test_case *c) {
    const case_options *o = &c->options;
    json_t *options = json_object();
    if (o->name)
        json_object_set_new(options, "name", json_text(o->name));
    if (o->large)
        json_object_set_new(options, "large", json_true());
    if (o->unaligned)
        json_object_set_new(options, "unaligned", json_true());
    if (o->launches)
        json_object_set_new(options, "launches", json_integer(o->launches));
    if (o->workers)
        json_object_set_new(options, "workers", json_integer(o->workers));
    if (o->has_error)
        json_object_set_new(options, "error_limit", json_real(o->tolerance.error));
    if (o->has_correlation)
        json_object_set_new(options, "correlation_limit", json_real(o->tolerance.correlation));
    return options;
}

static case_options read_options(const json_t *options) {
    enum { MOST_WORKERS = 16 };
    double error = json_get_number(options, "error_limit");
    double correlation = json_get_number(options, "correlation_limit");
    return (case_options){
        .name = json_string_value(json_object_get(options, "name")),
        .large = json_get_flag(options, "large"),
        .unaligned = json_get_flag(options, "unaligned"),
        .launches = MAX(json_get_integer(options, "launches"), 0),
        .workers = MIN(MAX(json_get_integer(options, "workers"), 0), MOST_WORKERS),
        .has_error = !isnan(error),
        .has_correlation = !isnan(correlation),
        .tolerance = {isnan(correlation) ? 0 : correlation, isnan(error) ? 0 : error}};
}

bool case_from_json(const json_t *stored, test_case *out, tl_error *err) {
    const op_spec *op = op_find(json_get_text(stored, "op"), err);
    if (!op)
        return false;
    *out = case_new(op, (uint64_t)json_get_integer(stored, "seed"));
    out->options = read_options(json_object_get(stored, "case_options"));
    const char *name;
    json_t *value;
    json_object_foreach (json_object_get(stored, "params"), name, value) {
        text digits = {0};
        if (json_is_number(value))
            number_format(json_is_real(value) ? number_real(json_real_value(value))
                                              : number_integer(json_integer_value(value)),
                          &digits);
        bool ok = case_set_text(out, name, text_string(&digits), err);
        text_free(&digits);
        if (!ok)
            return false;
    }
    return op_parse_dtype(op, json_get_text(stored, "dtype"), &out->dtype, err) &&
           pattern_parse(json_get_text(stored, "pattern"), &out->pattern, err) &&
           case_complete(out, err);
}
