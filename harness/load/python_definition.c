/* python/op_description.py has checked the description's form; op_spec_parse checks what it says.
 */
#include "harness/load/python_op.h"

static const char *text_of(arena *pool, const json_t *object, const char *key) {
    const char *value = json_string_value(json_object_get(object, key));
    return value ? arena_string(pool, value) : NULL;
}

static bool check_count(const json_t *list, const char *what, size_t most, tl_error *err) {
    return json_array_size(list) <= most ||
           error_set(err, "it has more than the limit of %zu %s", most, what);
}

static bool read_params(arena *pool, const json_t *list, op_param *out, tl_error *err) {
    static const char *const KINDS[] = {[OP_SIZE] = "size",
                                        [OP_OPTION] = "option",
                                        [OP_REAL_OPTION] = "real",
                                        [OP_DERIVED] = "derived"};
    for (size_t i = 0; i < MIN(json_array_size(list), OP_MAX_PARAMS); i++) {
        const json_t *param = json_array_get(list, i);
        out[i] = (op_param){.name = text_of(pool, param, "name"),
                            .value = text_of(pool, param, "value"),
                            .model_sizes = text_of(pool, param, "model_sizes"),
                            .trials = text_of(pool, param, "trials")};
        for (size_t kind = 0; kind < COUNT_OF(KINDS); kind++)
            if (string_equal(KINDS[kind], json_get_text(param, "kind")))
                out[i].kind = (op_param_kind)kind;
    }
    return check_count(list, "parameters", OP_MAX_PARAMS, err);
}

static bool read_tensors(arena *pool, const json_t *description, const char *key, op_tensor *out,
                         tl_error *err) {
    const json_t *list = json_object_get(description, key);
    for (size_t i = 0; i < MIN(json_array_size(list), OP_MAX_TENSORS); i++) {
        const json_t *tensor = json_array_get(list, i);
        out[i] = (op_tensor){.name = text_of(pool, tensor, "name"),
                             .shape = text_of(pool, tensor, "shape"),
                             .role = json_get_flag(tensor, "weight") ? OP_WEIGHT : OP_DATA,
                             .dtype = text_of(pool, tensor, "dtype"),
                             .optional = json_get_flag(tensor, "optional"),
                             .ties = json_get_flag(tensor, "ties"),
                             .structure = text_of(pool, tensor, "structure")};
    }
    return check_count(list, key, OP_MAX_TENSORS, err);
}

static bool read_ranges(arena *pool, const json_t *list, op_range *out, tl_error *err) {
    for (size_t i = 0; i < MIN(json_array_size(list), OP_MAX_TENSORS); i++) {
        const json_t *range = json_array_get(list, i);
        out[i] = (op_range){text_of(pool, range, "input"), text_of(pool, range, "low"),
                            text_of(pool, range, "high")};
    }
    return check_count(list, "ranges", OP_MAX_TENSORS, err);
}

static bool read_patterns(const json_t *description, const char *key, unsigned *out,
                          tl_error *err) {
    const json_t *list = json_object_get(description, key);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        op_pattern pattern = PATTERN_SIGNED;
        if (!pattern_parse(name ? name : "", &pattern, err))
            return false;
        *out |= 1U << pattern;
    }
    return true;
}

static op_tolerance tolerance_of(const json_t *description, const char *key) {
    const json_t *limits = json_object_get(description, key);
    return (op_tolerance){json_number_value(json_object_get(limits, "correlation")),
                          json_number_value(json_object_get(limits, "error"))};
}

static bool read_output_tolerances(arena *pool, json_t *map, op_output_tolerance *out) {
    for (void *at = json_object_iter(map); at; at = json_object_iter_next(map, at))
        *out++ = (op_output_tolerance){arena_string(pool, json_object_iter_key(at)),
                                       tolerance_of(map, json_object_iter_key(at))};
    return true;
}

bool python_definition_read(arena *pool, const json_t *description, op_definition *def,
                            tl_error *err) {
    *def = (op_definition){
        .name = text_of(pool, description, "name"),
        .summary = text_of(pool, description, "summary"),
        .dtypes = text_of(pool, description, "dtypes"),
        .require = text_of(pool, description, "require"),
        .flops = text_of(pool, description, "flops"),
        .bytes = text_of(pool, description, "bytes"),
        .terms = text_of(pool, description, "terms"),
        .edge_cases = text_of(pool, description, "edge_cases"),
        .example = text_of(pool, description, "example"),
        .tolerance = tolerance_of(description, "tolerance"),
        .half_tolerance = tolerance_of(description, "half_tolerance"),
        .roundoffs = json_number_value(json_object_get(description, "roundoffs")),
    };
    return read_params(pool, json_object_get(description, "params"), def->params, err) &&
           read_tensors(pool, description, "inputs", def->inputs, err) &&
           read_tensors(pool, description, "outputs", def->outputs, err) &&
           read_output_tolerances(pool, json_object_get(description, "output_tolerances"),
                                  def->output_tolerances) &&
           read_ranges(pool, json_object_get(description, "ranges"), def->ranges, err) &&
           read_patterns(description, "patterns", &def->patterns, err) &&
           read_patterns(description, "advisory_patterns", &def->advisory_patterns, err);
}
