#include "harness/draft/draft.h"

#include "base/file.h"
#include "harness/draft/draft_args.h"
#include "harness/draft/starter.h"

#include <stdlib.h>
#include <string.h>

static const signature *choose_kernel(const draft_request *r, const signature_file *file,
                                      tl_error *err) {
    const signature *chosen = NULL;
    string_list names = {0};
    text all = {0};
    size_t candidates = 0;
    for (const signature *s = file->kernels.items; s < file->kernels.items + file->kernels.count;
         s++) {
        const char *full = arena_format(file->pool, "%s%s", s->scope, s->name);
        if (string_list_find(&names, full) >= 0)
            continue; /* an overload, or another branch of an #if */
        ARRAY_PUSH(&names, full);
        text_separate(&all, ", ");
        text_append(&all, full);
        if (r->entry ? string_equal(r->entry, s->name) || string_equal(r->entry, full)
                     : r->op && match_op(s->name) == r->op)
            chosen = s, candidates++;
    }
    if (!r->entry && names.count == 1)
        chosen = file->kernels.items, candidates = 1;
    if (!names.count)
        error_set(err,
                  "found no kernel; one that a macro declares needs its header written by hand");
    else if (r->entry && !candidates)
        error_unknown_name(err, "kernel", r->entry, names.items, names.count);
    else if (candidates != 1)
        error_set(err, "say which kernel with --entry: %s", all.data);
    free(names.items);
    text_free(&all);
    return candidates == 1 ? chosen : NULL;
}

/* `line`, and in a comment what it is for and what is in doubt. */
static void write_line(text *out, const char *line, const char *subject, const char *doubt) {
    enum { COMMENT_COLUMN = 28 };
    text comment = {0};
    if (doubt)
        text_printf(&comment, "%s: %s", strstr(line, "TODO_") ? "TODO" : "CHECK", doubt);
    int room =
        DRAFT_WIDTH - (int)(MAX(strlen(line), COMMENT_COLUMN) + comment.length + strlen(" #  ()"));
    if (subject && room > 0)
        text_printf(&comment, doubt ? " (%s)" : "%s",
                    subject + strlen(subject) - MIN(strlen(subject), (size_t)room));
    if (comment.length)
        text_printf(out, "%-*s # %s\n", COMMENT_COLUMN, line, comment.data);
    else
        text_printf(out, "%s\n", line);
    text_free(&comment);
}

static void write_key(const matching *m, const char *key, guess g, text *out) {
    if (g.value)
        write_line(out, arena_format(m->file->pool, "%s: %s", key, g.value), NULL, g.doubt);
}

static guess guess_dtype(const matching *m, unsigned given) {
    const op_spec *op = m->op;
    text names = {0};
    dtypes_format(given, &names);
    if (given)
        return (guess){arena_format(m->file->pool, given & (given - 1) ? "[%s]" : "%s",
                                    text_finish(&names, m->file->pool)),
                       NULL};
    text_free(&names);
    for (int t = 0; t < op->tensor_count; t++) {
        const formal *f = m->takers[t] < 0 ? NULL : &m->sig->params.items[m->takers[t]];
        if (f && f->has_type && !op->tensors[t].has_own_dtype && op->dtypes >> f->type & 1)
            return (guess){DTYPES[f->type].name, NULL};
    }
    return (guess){DTYPES[op->default_dtype].name,
                   op->dtypes & (op->dtypes - 1) ? "the signature does not tell" : NULL};
}

/* A template's constants become names of the header, so that -D can change them. */
static void write_entry(const matching *m, text *out) {
    const formal_list *params = &m->sig->template_params;
    text entry = {0}, lets = {0};
    const char *doubt = NULL;
    text_printf(&entry, "%s%s", m->sig->scope, m->sig->name);
    for (size_t i = 0; i < params->count; i++) {
        const formal *f = &params->items[i];
        guess g = m->template_args[i];
        bool is_named = f->kind == FORMAL_CONSTANT && op_variable_index(m->op, f->name) < 0 &&
                        op_tensor_index(m->op, f->name) < 0 && !string_equal(g.value, "true") &&
                        !string_equal(g.value, "false");
        text_printf(&entry, "%s%s", i ? ", " : "<", is_named ? f->name : g.value);
        if (is_named)
            write_key(m, arena_format(m->file->pool, "  %s", f->name), g, &lets);
        else if (g.doubt)
            doubt = g.doubt;
    }
    text_append(&entry, params->count ? ">" : "");
    if (m->file->language != LANGUAGE_GLSL)
        write_key(m, "entry", (guess){entry.data, doubt}, out);
    if (lets.length)
        text_printf(out, "let:\n%s", lets.data);
    text_free(&entry);
    text_free(&lets);
}

static void write_args(const matching *m, text *out) {
    text_append(out, m->sig->params.count ? "args:\n" : "args: []\n");
    for (size_t next = 0; next < m->sig->params.count;) {
        const char *declaration = m->sig->params.items[next].declaration;
        guess arg = draft_arg(m, &next);
        write_line(out, arena_format(m->file->pool, "  - %s", arg.value), declaration, arg.doubt);
    }
}

static void write_dtypes(const matching *m, unsigned given, text *out) {
    guess names = guess_dtype(m, given);
    dtype only = DTYPE_F32;
    tl_error is_a_list;
    write_key(m, "dtype", names, out);
    if (dtype_parse(names.value, &only, &is_a_list))
        write_key(m, "types", draft_types(m, only), out);
}

static void write_buffers(const matching *m, text *out) {
    const op_spec *op = m->op;
    const char *output = op->tensors[op->output_order[0]].def->name;
    arena *pool = m->file->pool;
    text fills = {0};
    if (m->overwritten >= 0)
        write_key(
            m, "inplace",
            (guess){arena_format(pool, "{%s: %s}", output, op->tensors[m->overwritten].def->name),
                    "no parameter is left for the output"},
            out);
    else if (m->reads_output)
        write_key(m, "zero", (guess){output, "it seems to read its output"}, out);
    FOR_EACH_TENSOR (t, op->inputs) {
        const char *name = op->tensors[t].def->name;
        if (m->takers[t] < 0 && m->optional >> t & 1)
            write_key(m, arena_format(pool, "  %s", name),
                      (guess){string_equal(name, "w") ? "1" : "0",
                              "no parameter takes it, so it is pinned and goes untested"},
                      &fills);
        else if (m->takers[t] < 0 && !op->tensors[t].def->extra)
            text_printf(out, "# CHECK: no parameter takes the input %s\n", name);
    }
    if (fills.length)
        text_printf(out, "fill:\n%s", fills.data);
    text_free(&fills);
}

static bool has_dynamic_shared(const matching *m) {
    const token *first = m->file->code.items;
    for (const token *at = first; at < m->sig->body_end; at++) {
        bool visible = at > m->sig->body || !at->depth;
        if (visible &&
            (token_is(at, "HIP_DYNAMIC_SHARED") ||
             (token_is(at, "extern") && token_is(tokens_seek(at, "__shared__ ; {"), "__shared__"))))
            return true;
    }
    return false;
}

static bool write_draft(const draft_request *r, matching *m, text *out, tl_error *err) {
    const char *clue = match_op(m->sig->name) ? m->sig->name : path_name(r->path);
    m->op = r->op ? r->op : match_op(clue);
    if (!m->op)
        return error_set(err,
                         "cannot tell the op of %s from its name: write `tlbench new OP --from "
                         "...`, with one of `tlbench list ops`",
                         m->sig->name);
    if (r->dtypes & ~m->op->dtypes)
        return error_set(err, "%s has no dtype %s", m->op->name,
                         DTYPES[__builtin_ctz(r->dtypes & ~m->op->dtypes)].name);
    match_params(m);
    match_launch(m);
    write_key(m, "op", (guess){m->op->name, r->op ? NULL : "from the name"}, out);
    write_dtypes(m, r->dtypes, out);
    write_entry(m, out);
    write_args(m, out);
    write_key(m, m->counts_threads ? "global" : "groups", m->grid, out);
    write_key(m, "local", m->local, out);
    if (has_dynamic_shared(m))
        write_key(m, "shared", (guess){"TODO_bytes", "how much dynamic shared memory?"}, out);
    write_buffers(m, out);
    return true;
}

bool draft_header(const draft_request *request, text *out, tl_error *err) {
    arena pool = {0};
    signature_file file;
    signatures_read(&pool, request->language, request->path, request->contents, &file);
    matching m = {.file = &file, .sig = choose_kernel(request, &file, err)};
    bool ok =
        (m.sig && write_draft(request, &m, out, err)) || error_prefix(err, "%s", request->path);
    signatures_free(&file);
    arena_free(&pool);
    return ok;
}
