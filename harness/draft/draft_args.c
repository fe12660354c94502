#include "harness/draft/draft_args.h"

#include "harness/load/header_args.h"

#include <string.h>

static const char *cast_for(const formal *f, const char *value, const op_spec *op) {
    int param = op_param_index(op, value);
    bool is_real =
        strpbrk(value, ".(") || (param >= 0 && op->params[param].def->kind == OP_REAL_OPTION);
    if (f->kind == FORMAL_SHARED)
        return "shared";
    if (f->kind != FORMAL_SCALAR || !f->has_type || f->is_lane || f->type == DTYPE_I32 ||
        !header_has_cast(f->type))
        return NULL;
    return f->type == DTYPE_F32 && is_real ? NULL : DTYPES[f->type].name;
}

static int count_brackets(const char *opens) {
    int count = 0;
    for (; opens && *opens; opens++)
        count += *opens == '(';
    return count;
}

static void append_value(const matching *m, size_t index, text *out) {
    const formal *f = &m->sig->params.items[index];
    const char *value = m->args[index].value, *cast = cast_for(f, value, m->op);
    text_separate(out, ", ");
    text_append(out, f->opens ? f->opens : "");
    if (f->is_map)
        text_printf(out, "tensor_map(%s, box=[TODO_inner, TODO_outer], swizzle=TODO_bytes)", value);
    else if (cast)
        text_printf(out, "%s(%s)", cast, value);
    else
        text_append(out, value);
    for (int i = 0; i < f->closes; i++)
        text_append(out, ")");
}

guess draft_arg(const matching *m, size_t *next) {
    text value = {0};
    const char *doubt = NULL;
    int depth = 0;
    do {
        const formal *f = &m->sig->params.items[*next];
        guess own = m->args[*next];
        append_value(m, (*next)++, &value);
        depth += count_brackets(f->opens) - f->closes;
        if (f->is_map)
            doubt = "copy them from its cuTensorMapEncodeTiled";
        else if (!doubt || string_starts_with(own.value, "TODO_"))
            doubt = own.doubt;
    } while (depth > 0 && *next < m->sig->params.count);
    return (guess){text_finish(&value, m->file->pool), doubt};
}

guess draft_types(const matching *m, dtype of_case) {
    text pairs = {0};
    for (int t = 0; t < m->op->tensor_count; t++) {
        const formal *f = m->takers[t] < 0 ? NULL : &m->sig->params.items[m->takers[t]];
        dtype usual = tensor_type(m->op, &(tensor_types){0}, of_case, t);
        if (!f || !f->has_type || f->type == usual)
            continue;
        /* A float4 may well carry halves. */
        bool is_carrier = strstr(f->declaration, "float4") || strstr(f->declaration, "float2");
        bool are_floats = DTYPES[f->type].is_float && DTYPES[usual].is_float && !is_carrier;
        if (are_floats || (f->type == DTYPE_I64 && usual == DTYPE_I32)) {
            text_separate(&pairs, ", ");
            text_printf(&pairs, "%s: %s", m->op->tensors[t].def->name, DTYPES[f->type].name);
        }
    }
    const char *list = text_finish(&pairs, m->file->pool);
    return (guess){*list ? arena_format(m->file->pool, "{%s}", list) : NULL, NULL};
}
