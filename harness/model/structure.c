#include "harness/model/structure.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *form;
    structure_kind kind;
    size_t least_args, most_args;
} FORMS[] = {
    {"permutation", "permutation", STRUCTURE_DISTINCT_IN_ROW, 0, 0},
    {"distinct", "distinct(low, high)", STRUCTURE_DISTINCT, 2, 2},
    {"distinct_in_row", "distinct_in_row(low, high)", STRUCTURE_DISTINCT_IN_ROW, 2, 2},
    {"sorted", "sorted(low, high)", STRUCTURE_SORTED, 2, 2},
    {"lengths", "lengths(low, high)", STRUCTURE_LENGTHS, 2, 2},
    {"split", "split(total) or split(total, least)", STRUCTURE_SPLIT, 1, 2},
    {"offsets", "offsets(total), offsets(total, least) or offsets(INPUT)", STRUCTURE_OFFSETS, 1, 2},
};

/* The row of FORMS, or -1 after an error. */
static int read_call(arena *pool, const char *source, string_list *args, tl_error *err) {
    const char *whole = string_trim(pool, source, strlen(source)), *open = strchrnul(whole, '(');
    const char *name = string_trim(pool, whole, (size_t)(open - whole));
    const char *names[COUNT_OF(FORMS)];
    bool is_closed = *open && string_ends_with(whole, ")");
    const char *inside = is_closed ? string_trim(pool, open + 1, strlen(open) - 2) : "";
    if (*inside)
        string_split(pool, inside, ',', args);
    for (size_t i = 0; i < COUNT_OF(FORMS); i++) {
        names[i] = FORMS[i].name;
        if (!string_equal(name, names[i]))
            continue;
        if ((is_closed || !*open) && args->count >= FORMS[i].least_args &&
            args->count <= FORMS[i].most_args)
            return (int)i;
        error_set(err, "write %s, not '%s'", FORMS[i].form, whole);
        return -1;
    }
    error_unknown_name(err, "structure", name, names, COUNT_OF(names));
    return -1;
}

static const char *row_of(arena *pool, const tensor_spec *t) {
    return arena_format(pool, "(%s)", t->dims[t->rank - 1]->source);
}

static const char *count_of(arena *pool, const tensor_spec *t) {
    text product = {0};
    for (int d = 0; d < t->rank; d++)
        text_printf(&product, "%s(%s)", d ? " * " : "", t->dims[d]->source);
    return text_finish(&product, pool);
}

static bool read_running_sums(arena *pool, const op_spec *op, int tensor, structure_text *out,
                              tl_error *err) {
    const char *own = count_of(pool, &op->tensors[tensor]);
    const char *parts = count_of(pool, &op->tensors[out->summed]);
    out->kind = STRUCTURE_RUNNING_SUMS;
    out->need = arena_format(pool, "%s <= %s + 1", own, parts);
    return out->summed < tensor ||
           error_set(err, "%s must be an earlier input", op->tensors[out->summed].def->name);
}

static void read_ends(arena *pool, const tensor_spec *t, const string_list *args,
                      structure_text *out) {
    const char *row = row_of(pool, t);
    if (!args->count) {
        out->low = "0";
        out->high = arena_format(pool, "%s - 1", row);
    } else if (out->kind == STRUCTURE_SPLIT || out->kind == STRUCTURE_OFFSETS) {
        const char *parts =
            out->kind == STRUCTURE_SPLIT ? row : arena_format(pool, "(%s - 1)", row);
        out->low = args->count > 1 ? args->items[1] : "0";
        out->high = args->items[0];
        out->need =
            arena_format(pool, "%s >= 1 && %s * (%s) <= (%s)", parts, parts, out->low, out->high);
    } else {
        const char *values = out->kind == STRUCTURE_DISTINCT          ? count_of(pool, t)
                             : out->kind == STRUCTURE_DISTINCT_IN_ROW ? row
                                                                      : "1";
        out->low = args->items[0];
        out->high = args->items[1];
        out->need = arena_format(pool, "%s <= (%s) - (%s) + 1", values, out->high, out->low);
    }
}

bool structure_read(arena *pool, const op_spec *op, int tensor, structure_text *out,
                    tl_error *err) {
    const tensor_spec *t = &op->tensors[tensor];
    string_list args = {0};
    int form = read_call(pool, t->def->structure, &args, err);
    bool ok = form >= 0 && (!t->low || error_set(err, "it has a range too; leave that out"));
    if (ok) {
        *out = (structure_text){.kind = FORMS[form].kind, .summed = -1};
        if (out->kind == STRUCTURE_OFFSETS && args.count == 1)
            out->summed = op_tensor_index(op, args.items[0]);
        if (out->summed >= 0)
            ok = read_running_sums(pool, op, tensor, out, err);
        else
            read_ends(pool, t, &args, out);
    }
    free(args.items);
    return ok;
}
