/* Fitting the header's arguments and the op's outputs to an entry point. */
#include "backends/shared/futhark/parts.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    char text[200];
} type_name;

/* As Futhark would write it: "[3][4]f32". */
static type_name name_type(dtype element, int rank, const int64_t *dims) {
    type_name name;
    text all = {0};
    for (int d = 0; d < rank; d++)
        text_printf(&all, "[%" PRId64 "]", dims[d]);
    text_append(&all, DTYPES[element].name);
    string_copy(name.text, sizeof(name.text), text_string(&all));
    text_free(&all);
    return name;
}

static type_name name_shape(const tlbench_shape *shape) {
    return name_type((dtype)shape->dtype, shape->rank, shape->dims);
}

/* A float that Futhark lacks, such as bf16, is passed as its bits. */
static bool holds(dtype element, dtype stored) {
    int bits = DTYPES[stored].bits;
    bool is_foreign = DTYPES[stored].is_float && dtype_of_ieee_float(bits) != stored;
    return element == stored ||
           (is_foreign && bits >= 8 && element == dtype_of_integer(bits, false));
}

/* The tensor's dimensions for an array of this rank, with the first ones joined. */
static bool join_dims(const tlbench_shape *shape, int rank, int64_t *dims) {
    int joined = shape->rank - rank;
    if (rank < 1 || joined < 0)
        return false;
    memcpy(dims, shape->dims + joined, (size_t)rank * sizeof(*dims));
    for (int d = 0; d < joined; d++)
        dims[0] *= shape->dims[d];
    return true;
}

static bool is_dense(const tlbench_shape *shape, const int64_t *strides) {
    int64_t step = 1;
    bool is_in_order = true;
    for (int d = shape->rank; d-- > 0; step *= shape->dims[d])
        is_in_order &= shape->dims[d] == 1 || strides[d] == step;
    return is_in_order || !step;
}

/* An integer goes into any type that holds it, and a real into any float. */
static bool fit_scalar(dtype wanted, dtype given, tlbench_arg arg, adapter_value *out) {
    if (DTYPES[wanted].is_float) {
        dtype_store(wanted, out, 0, 1,
                    &(double){DTYPES[given].is_float ? arg.real : (double)arg.integer});
        return true;
    }
    dtype_set_bits(wanted, out, 0, (uint64_t)arg.integer);
    return !DTYPES[given].is_float &&
           (wanted == given || ((double)arg.integer >= dtype_least(wanted) &&
                                (double)arg.integer <= dtype_largest(wanted)));
}

static bool fit_param(const futhark_entry *entry, const tlbench_call *call, size_t index,
                      adapter_value *value, int64_t *dims, tl_error *err) {
    const futhark_port *port = &entry->params.items[index];
    const tlbench_shape *shape = &call->shapes[index];
    dtype given = (dtype)shape->dtype;
    if (shape->rank ? holds(port->element, given) && join_dims(shape, port->rank, dims)
                    : !port->rank && fit_scalar(port->element, given, call->args[index], value))
        return true;
    if (!shape->rank && !port->rank && !DTYPES[given].is_float)
        return error_set_kind(err, ERROR_MISMATCH,
                              "%s: the parameter %s of %s has the type %s, which cannot hold "
                              "%" PRId64,
                              entry->where, port->name, entry->name, port->type,
                              call->args[index].integer);
    return error_set_kind(
        err, ERROR_MISMATCH, "%s: the parameter %s of %s has the type %s, but argument %zu is %s",
        entry->where, port->name, entry->name, port->type, index + 1, name_shape(shape).text);
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

bool futhark_fit_call(const futhark_entry *entry, const tlbench_call *call, futhark_args *out,
                      tl_error *err) {
    size_t passed = 0;
    while (passed < call->arg_count && call->shapes[passed].rank >= 0)
        passed++;
    size_t outputs = call->arg_count - passed - 1;
    if (passed != entry->params.count)
        return error_set_kind(err, ERROR_MISMATCH, "%s: %s has %zu parameter%s, but args has %zu",
                              entry->where, entry->name, entry->params.count,
                              plural(entry->params.count), passed);
    if (outputs != entry->results.count)
        return error_set_kind(err, ERROR_MISMATCH,
                              "%s: %s returns %zu value%s, but the op has %zu output%s",
                              entry->where, entry->name, entry->results.count,
                              plural(entry->results.count), outputs, plural(outputs));
    for (size_t i = 0; i < call->arg_count; i++)
        if (!is_dense(&call->shapes[i], call->strides[i]))
            return error_set_kind(err, ERROR_MISMATCH,
                                  "%s: Futhark's arrays have no strides, so the header must name "
                                  "none",
                                  entry->where);
    for (size_t i = 0; i < passed; i++)
        if (!fit_param(entry, call, i, &out->values[i], out->dims[i], err))
            return false;
    return true;
}

bool futhark_fit_result(const futhark_entry *entry, size_t index, const int64_t *dims,
                        const tlbench_shape *output, tl_error *err) {
    const futhark_port *port = &entry->results.items[index];
    int64_t wanted[TLBENCH_MAX_RANK];
    bool fits =
        holds(port->element, (dtype)output->dtype) &&
        join_dims(output, MAX(port->rank, 1), wanted) &&
        (port->rank ? !memcmp(dims, wanted, (size_t)port->rank * sizeof(*dims)) : wanted[0] == 1);
    return fits ||
           error_set_kind(err, ERROR_MISMATCH, "%s: result %zu of %s is %s, but its output is %s",
                          entry->where, index + 1, entry->name,
                          name_type(port->element, port->rank, dims).text, name_shape(output).text);
}

bool futhark_blame_sizes(const futhark_entry *entry, const tlbench_call *call, tl_error *err) {
    text all = {0};
    for (size_t i = 0; i < entry->params.count; i++) {
        const futhark_port *port = &entry->params.items[i];
        int64_t dims[TLBENCH_MAX_RANK];
        if (join_dims(&call->shapes[i], port->rank, dims))
            text_printf(&all, ", %s: %s", port->name,
                        name_type(port->element, port->rank, dims).text);
        else if (port->element == DTYPE_I64)
            text_printf(&all, ", %s = %" PRId64, port->name, call->args[i].integer);
    }
    error_record(err, ERROR_MISMATCH, "%s: the sizes in the type of %s do not fit its arguments%s",
                 entry->where, entry->name, text_string(&all));
    text_free(&all);
    return false;
}
